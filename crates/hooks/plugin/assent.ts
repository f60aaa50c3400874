// Assent's plugin for OpenCode. `assent install opencode` writes this file, and `assent uninstall opencode` removes it.

import { execFile } from "node:child_process";
import type { Hooks, PluginInput } from "@opencode-ai/plugin";

const COMMAND: readonly [string, ...string[]] = ["assent", "hook", "opencode"];

/** Prompts about something other than the call itself, which an allow of the call does not answer. */
const OWN_PROMPTS: ReadonlySet<string> = new Set(["external_directory", "doom_loop"]);
/** The tools whose output can hold search results. */
const SEARCHES: ReadonlySet<string> = new Set(["bash", "grep", "glob"]);

interface ToolCall {
  tool: string;
  sessionID: string;
  args: unknown;
}

interface Message {
  event: "before" | "prompt" | "after";
  result?: { output: string; outputPath: string | undefined };
}

interface Reply {
  decision?: "allow" | "deny";
  reason?: string;
  output?: string;
}

/** OpenCode's published types lack these events. */
interface Prompt {
  id: string;
  sessionID: string;
  permission: string;
  tool?: { callID: string };
}
type Announcement =
  | { type: "permission.asked"; properties: Prompt }
  | { type: "permission.replied"; properties: { requestID: string } }
  | { type: "session.idle"; properties: { sessionID: string } };

/** Rejects if the hook cannot run or fails, which blocks the tool. */
function runHook(payload: object, signal?: AbortSignal): Promise<Reply> {
  const [program, ...words] = COMMAND;
  return new Promise<string>((resolve, reject) => {
    const hook = execFile(program, words, { maxBuffer: Number.POSITIVE_INFINITY, signal }, (error, output) =>
      error ? reject(new Error(`Assent's hook failed: ${error.message}`)) : resolve(output),
    );
    hook.stdin?.on("error", reject).end(JSON.stringify(payload));
  }).then((output): Reply => JSON.parse(output || "{}"));
}

export async function Assent({ client, directory }: PluginInput): Promise<Hooks> {
  let servers: string[] = [];
  const agents = new Map<string, string>();
  const running = new Map<string, { call: ToolCall; allowed: boolean }>();
  const relayed = new Map<string, AbortController>();

  function tell({ tool, sessionID, args }: ToolCall, message: Message, signal?: AbortSignal): Promise<Reply> {
    const agent = agents.get(sessionID);
    return runHook({ ...message, tool, args, directory, session: sessionID, agent, servers }, signal);
  }

  /** Answers OpenCode's prompt from a rule or the inbox. Without an answer, the prompt stays for the user. */
  async function relay({ id, sessionID, permission, tool }: Prompt): Promise<void> {
    const current = running.get(tool?.callID ?? "");
    if (!current || OWN_PROMPTS.has(permission)) return;
    const withdrawal = new AbortController();
    relayed.set(id, withdrawal);
    const { decision }: Reply = current.allowed
      ? { decision: "allow" }
      : await tell(current.call, { event: "prompt" }, withdrawal.signal).catch(() => ({}));
    relayed.delete(id);
    if (!decision) return;
    const response = decision === "allow" ? "once" : "reject";
    await client.postSessionIdPermissionsPermissionId({
      path: { id: sessionID, permissionID: id },
      body: { response },
    });
  }

  return {
    async config({ mcp }): Promise<void> {
      servers = Object.keys(mcp ?? {}).map((name) => name.replace(/[^\w-]/g, "_"));
    },

    async "chat.message"({ sessionID }, { message }): Promise<void> {
      agents.set(sessionID, message.agent);
    },

    async "tool.execute.before"({ tool, sessionID, callID }, { args }): Promise<void> {
      const call = { tool, sessionID, args };
      const { decision, reason } = await tell(call, { event: "before" });
      if (decision && decision !== "allow") throw new Error(reason);
      running.set(callID, { call, allowed: decision === "allow" });
    },

    async "tool.execute.after"(call, result): Promise<void> {
      running.delete(call.callID);
      if (!SEARCHES.has(call.tool)) return;
      const shown = { output: result.output, outputPath: result.metadata?.outputPath };
      const { decision, reason, output } = await tell(call, { event: "after", result: shown });
      if (decision) throw new Error(reason);
      result.output = output ?? result.output;
    },

    async event({ event }): Promise<void> {
      const { type, properties } = event as Announcement;
      if (type === "permission.asked") await relay(properties);
      if (type === "permission.replied") relayed.get(properties.requestID)?.abort();
      if (type !== "session.idle") return;
      // A tool that fails has no `after` event.
      for (const [id, { call }] of running) if (call.sessionID === properties.sessionID) running.delete(id);
    },
  };
}
