// How to start each real client against the scripted model, and how its model names the common tools.

import { machine } from "node:os";
import { join } from "node:path";

const installed = (path) => join(import.meta.dirname, "node_modules", path);
const platform = `${process.platform}-${process.arch}`;
const tool = (name, input) => ({ name, input });
const SERVER = "my-files";
const server = { command: "node", args: [join(import.meta.dirname, "mcp-server.js")] };
const patch = (path, text) => `*** Begin Patch\n*** Add File: ${path}\n+${text}\n*** End Patch\n`;

export const claude = {
  name: "claude",
  start: ({ url, prompt, bypass, mcp }) => ({
    command: [
      installed(`@anthropic-ai/claude-code-${platform}/claude`),
      ...["-p", prompt, "--permission-mode", bypass ? "bypassPermissions" : "default"],
      ...["--tools", "Bash,Read,Write,Grep,Glob,Agent,Monitor"],
      ...(mcp ? ["--mcp-config", JSON.stringify({ mcpServers: { [SERVER]: server } })] : []),
    ],
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: "dummy-key",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
      DISABLE_TELEMETRY: "1",
      // The tests run as root of a private network namespace, and root may bypass prompts only in a sandbox.
      IS_SANDBOX: "1",
    },
  }),
  shell: (command) => tool("Bash", { command }),
  mcp: (name, input) => tool(`mcp__${SERVER}__${name}`, input),
  read: (file_path) => tool("Read", { file_path }),
  write: (file_path, content) => tool("Write", { file_path, content }),
  searches: (pattern) => [
    tool("Grep", { pattern, output_mode: "content" }),
    tool("Grep", { pattern }),
    tool("Glob", { pattern: "**/*.txt" }),
  ],
  delegate: (prompt) => [
    tool("Agent", { description: "help", prompt, subagent_type: "general-purpose", run_in_background: false }),
  ],
};

export const codex = {
  name: "codex",
  start: ({ url, prompt, bypass, mcp }) => ({
    command: [
      installed(".bin/codex"),
      ...["exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust"],
      ...(bypass ? ["--dangerously-bypass-approvals-and-sandbox"] : ["-s", "workspace-write"]),
      prompt,
    ],
    env: { MOCK_KEY: "dummy-key" },
    files: {
      ".codex/config.toml": `
        model = "gpt-5.5"
        model_provider = "mock"
        check_for_update_on_startup = false
        analytics.enabled = false
        features.plugins = false
        # Its sandbox would put a stand-in for .git in the machine's /tmp.
        sandbox_workspace_write.exclude_slash_tmp = true
        ${mcp ? `mcp_servers.${SERVER} = { command = "node", args = ["${server.args}"] }` : ""}
        [model_providers.mock]
        name = "mock"
        base_url = "${url}/v1"
        wire_api = "responses"
        env_key = "MOCK_KEY"`,
    },
  }),
  shell: (cmd) => tool("exec_command", { cmd, login: false }),
  mcp: (name, input) => ({ ...tool(name, input), namespace: "mcp__my_files" }),
  write: (path, text) => tool("apply_patch", patch(path, text)),
  delegate: (message) => [
    { ...tool("spawn_agent", { message }), namespace: "multi_agent_v1" },
    ([spawned]) => ({
      ...tool("wait_agent", { targets: [JSON.parse(spawned).agent_id], timeout_ms: 170_000 }),
      namespace: "multi_agent_v1",
    }),
  ],
};

export const gemini = {
  name: "gemini",
  settings: {
    ".gemini/settings.json": JSON.stringify({
      security: { auth: { selectedType: "gemini-api-key" } },
      privacy: { usageStatisticsEnabled: false },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    }),
  },
  // No hook can skip its prompt, and without a terminal it offers no tool that would need one.
  start: ({ url, prompt, mcp }) => ({
    command: [installed(".bin/gemini"), "-m", "gemini-2.5-flash", "-p", prompt, "--yolo"],
    env: {
      GOOGLE_GEMINI_BASE_URL: url,
      GEMINI_API_KEY: "dummy-key",
      GEMINI_CLI_TRUST_WORKSPACE: "true",
      GEMINI_CLI_NO_RELAUNCH: "true",
    },
    files: mcp && { "../project/.gemini/settings.json": JSON.stringify({ mcpServers: { [SERVER]: server } }) },
  }),
  shell: (command) => tool("run_shell_command", { command }),
  mcp: (name, input) => tool(`mcp_${SERVER}_${name}`, input),
  read: (file_path) => tool("read_file", { file_path }),
  write: (file_path, content) => tool("write_file", { file_path, content }),
  searches: (pattern) => [
    tool("grep_search", { pattern }),
    tool("grep_search", { pattern, names_only: true }),
    tool("glob", { pattern: "**/*.txt" }),
  ],
  delegate: (prompt) => [tool("invoke_agent", { agent_name: "generalist", prompt })],
};

export const copilot = {
  name: "copilot",
  start: ({ url, prompt, bypass, mcp }) => ({
    command: [installed(`@github/copilot-${platform}/copilot`), "-p", prompt, ...(bypass ? ["--allow-all"] : [])],
    env: { COPILOT_PROVIDER_BASE_URL: `${url}/v1`, COPILOT_MODEL: "gpt-4.1", COPILOT_OFFLINE: "true" },
    files: mcp && {
      ".copilot/mcp-config.json": JSON.stringify({ mcpServers: { [SERVER]: { ...server, tools: ["*"] } } }),
    },
  }),
  shell: (command) => tool("bash", { command, description: "run" }),
  mcp: (name, input) => tool(`${SERVER}-${name}`, input),
  read: (path) => tool("view", { path }),
  write: (path, file_text) => tool("create", { path, file_text }),
  searches: (pattern) => [
    tool("grep", { pattern, output_mode: "content" }),
    tool("grep", { pattern }),
    tool("glob", { pattern: "**/*.txt" }),
  ],
  delegate: (prompt) => [
    tool("task", { name: "help", description: "help", prompt, agent_type: "general-purpose", mode: "sync" }),
  ],
};

export const opencode = {
  name: "opencode",
  // Without these, OpenCode waits on npm for its plugin types before it loads any plugin.
  settings: {
    ".config/opencode/node_modules/.keep": "",
    ".config/opencode/package-lock.json": '{"packages":{"":{"dependencies":{"@opencode-ai/plugin":"*"}}}}',
  },
  start: ({ url, prompt, bypass, mcp }) => ({
    command: [installed(`opencode-${platform}/bin/opencode`), "run", prompt],
    env: {
      // It would download ripgrep, which Codex's package holds.
      PATH: `${process.env.PATH}:${installed(`@openai/codex-${platform}/vendor/${machine()}-unknown-linux-musl/codex-path`)}`,
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
      OPENCODE_CONFIG_CONTENT: JSON.stringify({
        model: "mock/mock",
        permission: { bash: bypass ? "allow" : "ask" },
        mcp: mcp && { [SERVER]: { type: "local", command: [server.command, ...server.args] } },
        provider: {
          mock: {
            npm: "@ai-sdk/openai-compatible",
            options: { baseURL: `${url}/v1`, apiKey: "dummy-key" },
            models: { mock: {} },
          },
        },
      }),
    },
  }),
  shell: (command) => tool("bash", { command, description: "run" }),
  mcp: (name, input) => tool(`${SERVER}_${name}`, input),
  read: (filePath) => tool("read", { filePath }),
  write: (filePath, content) => tool("write", { filePath, content }),
  searches: (pattern) => [tool("grep", { pattern }), tool("glob", { pattern: "**/*.txt" })],
  delegate: (prompt) => [tool("task", { description: "help", prompt, subagent_type: "general" })],
};
