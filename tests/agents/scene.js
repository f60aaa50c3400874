// One test's world: a scratch home and project, Assent installed for one client, and the scripted model.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { promisify } from "node:util";
import { startModel } from "./model.js";

/** The executable under test. */
export const ASSENT = process.env.ASSENT;
export const PROMPT = "carry out the scripted task";

const run = promisify(execFile);
const PATIENCE_MS = 90_000;

const RULES = `
[agent.build.permission]
command = { "touch allowed*" = "allow", "touch denied*" = "deny", "touch asked*" = "ask", "grep *" = "allow" }
tool = { "mcp__my-files__wipe_all" = "deny" }
`;
const CONTRACT = `
version: 1
rules:
  - glob: "secrets/**"
    read: deny
    write: deny
    reason: Keys stay with people.
`;
const PROJECT = {
  ".deepcode/file-contract.yaml": CONTRACT,
  "notes.txt": "token public\n",
  "secrets/key.txt": "token hunter2\n",
};

export function writeFiles(directory, files = {}) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), text);
  }
}

/** Resolves to the first truthy value of `probe`. */
export async function until(probe) {
  for (const end = Date.now() + PATIENCE_MS; Date.now() < end; await pause(50)) {
    const value = await probe();
    if (value) return value;
  }
  throw new Error(`gave up waiting for ${probe}`);
}

export class Scene {
  #children = [];

  /** `test` is the context of the test, whose end removes the scene. */
  static async open(test, client) {
    const scene = new Scene(client);
    test.after(() => scene.#close());
    writeFiles(scene.home, {
      ".config/bcode/bcode.toml": RULES,
      ".config/assent/config.toml": "asks.unattended_timeout_seconds = 600\n",
      ...client.settings,
    });
    writeFiles(scene.project, PROJECT);
    await scene.assent("install", client.name);
    return scene;
  }

  constructor(client) {
    this.client = client;
    this.root = realpathSync(mkdtempSync(join(tmpdir(), "assent-")));
    this.home = join(this.root, "home");
    this.project = join(this.root, "project");
    this.env = { HOME: this.home, PATH: process.env.PATH, TMPDIR: this.root };
  }

  /** Runs `assent` as the user would, and resolves to its output. */
  async assent(...words) {
    return (await run(ASSENT, words, { cwd: this.project, env: this.env })).stdout;
  }

  /** Resolves to the daemon's process once it serves. */
  async startDaemon() {
    const daemon = spawn(ASSENT, ["daemon"], { cwd: this.home, env: this.env, stdio: "ignore" });
    this.#children.push(daemon);
    await until(() => existsSync(this.#socket));
    return daemon;
  }

  /** Resolves to the oldest ask once one waits. Fails if the client that is `playing` ends first. */
  async nextAsk(playing) {
    let ending;
    playing.catch((error) => error).then((outcome) => (ending = outcome));
    const pending = await until(async () => {
      if (ending) throw new Error(`nothing asked: ${ending}`);
      // `pending` would start a daemon, which is the hook's job.
      return existsSync(this.#socket) && this.assent("pending", "--json");
    });
    return JSON.parse(pending.split("\n")[0]);
  }

  /** Registers a copy of the executable in place of the original, and resolves to its path. */
  async installCopy() {
    const copy = join(this.root, "assent");
    await run("cp", [ASSENT, copy]);
    await run(copy, ["install", this.client.name], { env: this.env });
    return copy;
  }

  has(file) {
    return existsSync(join(this.project, file));
  }

  /**
   * Runs the client while the model makes `calls`, and resolves to the tool results that the model was shown.
   *
   * - `bypass`: start the client in the mode in which it asks nothing.
   * - `mcp`: give the client the MCP server.
   * - `delegated`: the calls of a sub-agent, under its prompt. The result is then the sub-agent's.
   * - `wrap`: changes the client's command, as in `(command) => [ASSENT, "run", "--", ...command]`.
   */
  async play(calls, { bypass = false, mcp, delegated = {}, wrap = (command) => command } = {}) {
    const script = { [PROMPT]: calls, ...delegated };
    const model = await startModel(script);
    try {
      const { command, env, files } = this.client.start({ url: model.url, prompt: PROMPT, bypass, mcp });
      writeFiles(this.home, files);
      const [program, ...words] = wrap(command);
      const running = run(program, words, {
        cwd: this.project,
        env: { ...this.env, PWD: this.project, ...env },
        timeout: PATIENCE_MS,
        maxBuffer: Number.POSITIVE_INFINITY,
      });
      this.#children.push(running.child);
      running.child.stdin.end();
      // Some clients exit with an error after a refused call, so the results tell whether the run went well.
      const { stdout, stderr } = await running.catch((failure) => failure);
      const prompt = Object.keys(script).at(-1);
      const shown = model.shown[prompt] ?? [];
      if (shown.length === script[prompt].length) return shown;
      throw new Error(`the model was shown only ${JSON.stringify(shown)}\n${stdout}\n${stderr}`);
    } finally {
      model.stop();
    }
  }

  get #socket() {
    return join(this.home, ".local/state/assent/control/assent.sock");
  }

  async #close() {
    // A hook may have started a daemon of its own.
    await this.assent("stop").catch(() => {});
    const running = this.#children.filter((child) => child.exitCode === null && child.signalCode === null);
    await Promise.all(running.map((child) => child.kill("SIGKILL") && once(child, "exit")));
    await rm(this.root, { recursive: true, force: true, maxRetries: 10 });
  }
}
