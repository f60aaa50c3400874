// Asks Assent whether a command may run, then which search results may be shown.
//
// Usage: node dist/agent.js COMMAND [PATH...]

import { homedir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

import { credentials, loadPackageDefinition } from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";

import type { Call } from "./generated/assent/v1/Call.js";
import type { FilterReply__Output as FilterReply } from "./generated/assent/v1/FilterReply.js";
import type { FilterRequest } from "./generated/assent/v1/FilterRequest.js";
import type { Verdict__Output as Verdict } from "./generated/assent/v1/Verdict.js";
import type { ProtoGrpcType } from "./generated/policy.js";

function runtimeDirectory(): string {
  const { ASSENT_RUNTIME_DIR, XDG_RUNTIME_DIR, XDG_STATE_HOME } = process.env;
  return ASSENT_RUNTIME_DIR || join(XDG_RUNTIME_DIR || XDG_STATE_HOME || join(homedir(), ".local/state"), "assent");
}

const proto = join(import.meta.dirname, "../../../../proto/assent/v1/policy.proto");
const api = loadPackageDefinition(loadSync(proto, { enums: String, defaults: true })) as unknown as ProtoGrpcType;
const address = `unix:${join(runtimeDirectory(), "agent/assent.sock")}`;
const assent = new api.assent.v1.PolicyService(address, credentials.createInsecure());
const evaluate = promisify(assent.evaluate.bind(assent)) as (call: Call) => Promise<Verdict>;
const filterResults = promisify(assent.filterResults.bind(assent)) as (request: FilterRequest) => Promise<FilterReply>;

async function mayRun(command: string): Promise<boolean> {
  const call: Call = { tool: "shell.run", command, cwd: process.cwd(), agentPid: process.pid };
  let verdict = await evaluate(call);
  if (verdict.decision === "DECISION_ASK") {
    console.log(`waiting: ${verdict.reason}`);
    verdict = await evaluate({ ...call, wait: true });
  }
  const allowed = verdict.decision === "DECISION_ALLOW";
  console.log(`${allowed ? "allowed" : "denied"}: ${verdict.reason}`);
  return allowed;
}

async function showResults(paths: string[]): Promise<void> {
  const reply = await filterResults({ paths, cwd: process.cwd() });
  const withheld = new Set(reply.withheld);
  for (const path of paths.filter((_, index) => !withheld.has(index))) {
    console.log(path);
  }
  if (reply.countLine) {
    console.log(reply.countLine);
  }
}

const [command = "", ...paths] = process.argv.slice(2);
try {
  if (await mayRun(command)) {
    await showResults(paths);
  } else {
    process.exitCode = 1;
  }
} catch (error) {
  // No verdict is a deny.
  console.error(`error: ${error instanceof Error ? error.message : String(error)}`);
  process.exitCode = 2;
} finally {
  assent.close();
}
