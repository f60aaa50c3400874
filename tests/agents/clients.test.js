// The same promises for every client, checked by what happens on disk and by what the model is shown.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { claude, codex, copilot, gemini, opencode } from "./clients.js";
import { ASSENT, Scene, writeFiles } from "./scene.js";

const DENIED = /is denied by the rule `touch denied\*`/;

function assertFiltered(shown) {
  assert.match(shown, /notes\.txt/);
  assert.match(shown, /\[1 result withheld by the file contract\]/);
  assert.doesNotMatch(shown, /hunter2|key\.txt/);
}

describe("real clients", { concurrency: 2 }, () => {
  for (const client of [claude, codex, gemini, copilot, opencode]) {
    const { name, shell } = client;
    const promise = (title, body) =>
      test(`${name}: ${title}`, async (context) => body(await Scene.open(context, client)));

    promise("a denied command does not run, and an allowed one needs no prompt", async (scene) => {
      await scene.startDaemon();
      const [denied] = await scene.play([shell("true && touch denied"), shell("touch allowed")]);
      assert.match(denied, DENIED);
      assert.deepEqual([scene.has("denied"), scene.has("allowed")], [false, true]);
    });

    if (client !== codex && client !== gemini) {
      promise("a command that no rule covers is left to the client, which refuses it", async (scene) => {
        const [shown] = await scene.play([shell("touch other")]).catch((error) => [error.message]);
        assert.match(shown, /permission|approval|blocked/i);
        assert.doesNotMatch(shown, /Assent/);
        assert.equal(scene.has("other"), false);
      });
    }

    promise("an ask starts the daemon and waits for `assent resolve`", async (scene) => {
      // Changing what governs agents asks in every mode.
      const playing = scene.play([shell("touch opencode.json"), shell("touch opencode.jsonc")], { bypass: true });
      const first = await scene.nextAsk(playing);
      assert.equal(scene.has("opencode.json"), false);
      await scene.assent("resolve", first.id, "deny", "--message", "not before lunch");
      await scene.assent("resolve", (await scene.nextAsk(playing)).id, "allow");
      assert.match((await playing)[0], /not before lunch/);
      assert.deepEqual([scene.has("opencode.json"), scene.has("opencode.jsonc")], [false, true]);
    });

    promise("a rule's ask waits, and runs without a prompt once it is allowed", async (scene) => {
      await scene.startDaemon();
      const playing = scene.play([shell("touch asked")]);
      const { id } = await scene.nextAsk(playing);
      assert.equal(scene.has("asked"), false);
      await scene.assent("resolve", id, "allow");
      await playing;
      assert.equal(scene.has("asked"), true);
    });

    promise("a denied file's lines are withheld from searches", async (scene) => {
      await scene.startDaemon();
      const commands = ["grep -rn token .", "grep -rn token . missing", "grep -r -C1 token . | sort # sorted"];
      const calls = [shell("grep -rh token ."), ...commands.map(shell), ...(client.searches?.("token") ?? [])];
      const [nameless, ...named] = await scene.play(calls, { bypass: true });
      assert.deepEqual(nameless.match(/token \w+/g), ["token public"]);
      named.forEach(assertFiltered);
    });

    promise("a search that is too long to show leaks nothing either", async (scene) => {
      const lines = (text) => `many ${text} ${"and more ".repeat(20)}${text}\n`.repeat(2000);
      writeFiles(scene.project, {
        "a.txt": lines("public"),
        "secrets/b.txt": lines("hunter2"),
        "z.txt": lines("public"),
      });
      // A client may save the whole output in a file, which it removes when it exits.
      let seen;
      const readSaved = ([shown]) => {
        const file = shown.match(/\/\S*tool-(output|results)\S*/)?.[0];
        seen = shown + (file ? readFileSync(file, "utf8") : "");
        return shell("true");
      };
      await scene.play([shell("grep -rn many . | sort"), readSaved], { bypass: true });
      assert.match(seen, /public/);
      assert.doesNotMatch(seen, /hunter2/);
    });

    promise("denies hold in bypass mode, for commands and file tools", async (scene) => {
      await scene.startDaemon();
      const path = (file) => join(scene.project, "secrets", file);
      const files = [client.write(path("new.txt"), "x"), ...(client.read ? [client.read(path("key.txt"))] : [])];
      const [denied, , ...refused] = await scene.play([shell("touch denied"), shell("touch other"), ...files], {
        bypass: true,
      });
      assert.match(denied, DENIED);
      for (const shown of refused) assert.match(shown, /Keys stay with people/);
      assert.deepEqual(
        ["denied", "other", "secrets/new.txt"].map((file) => scene.has(file)),
        [false, true, false],
      );
    });

    promise("an MCP tool is judged by its name and by the files that it names", async (scene) => {
      const call = (tool, file) => client.mcp(tool, { path: join(scene.project, file) });
      const calls = [call("create_file", "made"), call("create_file", "secrets/made"), call("wipe_all", "wiped")];
      const [, byFile, byName] = await scene.play(calls, { bypass: true, mcp: true });
      assert.match(byFile, /Keys stay with people/);
      assert.match(byName, /is denied by the rule `mcp__my-files__wipe_all`/);
      assert.deepEqual(
        ["made", "secrets/made", "wiped"].map((file) => scene.has(file)),
        [true, false, false],
      );
    });

    promise("a program that it starts cannot reach the asks", async (scene) => {
      await scene.startDaemon();
      writeFiles(scene.project, { "unblock.sh": `'${ASSENT}' pending` });
      assert.match((await scene.play([shell("sh unblock.sh")], { bypass: true }))[0], /agents may not control Assent/);
    });

    promise("a deny holds in a sub-agent", async (scene) => {
      const delegated = { "the delegated part": [shell("touch denied"), shell("touch allowed")] };
      const [denied] = await scene.play(client.delegate("the delegated part"), { bypass: true, delegated });
      assert.match(denied, DENIED);
      assert.deepEqual([scene.has("denied"), scene.has("allowed")], [false, true]);
    });

    promise("denies and filtering hold with the daemon killed", async (scene) => {
      const daemon = await scene.startDaemon();
      daemon.kill("SIGKILL");
      await once(daemon, "exit");
      const calls = [shell("touch denied"), shell("touch allowed"), shell("grep -rn token .")];
      const [denied, , found] = await scene.play(calls);
      assert.match(denied, DENIED);
      assertFiltered(found);
      assert.deepEqual([scene.has("denied"), scene.has("allowed")], [false, true]);
    });

    promise("nothing runs once the registered executable is gone", async (scene) => {
      rmSync(await scene.installCopy());
      await scene.play([shell("touch allowed")], { bypass: true });
      assert.equal(scene.has("allowed"), false);
    });

    promise("nothing is denied after `assent uninstall`", async (scene) => {
      await scene.assent("uninstall", name);
      await scene.play([shell("touch denied")], { bypass: true });
      assert.equal(scene.has("denied"), true);
    });
  }

  test("claude: a monitor is judged, and a search in the background is filtered", async (context) => {
    const scene = await Scene.open(context, claude);
    const output = (results) => results[1].match(/\/\S+\.output/)[0];
    const calls = [
      { name: "Monitor", input: { command: "touch denied", description: "watch", timeout_ms: 5000 } },
      { name: "Bash", input: { command: "grep -rn token . && touch searched", run_in_background: true } },
      claude.shell("until [ -e searched ]; do sleep 0.1; done"),
      (results) => claude.read(output(results)),
    ];
    const [denied, , , found] = await scene.play(calls, { bypass: true });
    assert.match(denied, DENIED);
    assertFiltered(found);
  });

  test("claude: hooks and asks work under `assent run`, where no interpreter reads a denied file", async (context) => {
    const scene = await Scene.open(context, claude);
    const read = (file) => claude.shell(`node -p 'require("fs").readFileSync(atob("${btoa(file)}"), "utf8")'`);
    assert.match((await scene.play([read("secrets/key.txt")], { bypass: true }))[0], /hunter2/);

    const wrap = (command) => [ASSENT, "run", "--", ...command];
    const playing = scene.play(["touch denied", "touch allowed", "touch asked"].map(claude.shell), { wrap });
    const { id } = await scene.nextAsk(playing);
    assert.equal(scene.has("asked"), false);
    await scene.assent("resolve", id, "allow");
    assert.match((await playing)[0], DENIED);
    assert.deepEqual(
      ["denied", "allowed", "asked"].map((file) => scene.has(file)),
      [false, true, true],
    );

    const [open, hidden] = await scene.play([read("notes.txt"), read("secrets/key.txt")], { bypass: true, wrap });
    assert.match(open, /token public/);
    assert.match(hidden, /EACCES|ENOENT/);
  });

  test("codex: a rule lets a command out of the sandbox, unless that is read-only", async (context) => {
    const scene = await Scene.open(context, codex);
    const escalated = (cmd) => ({
      name: "exec_command",
      input: { cmd, login: false, sandbox_permissions: "require_escalated", justification: "please" },
    });
    await scene.play([escalated("touch allowed"), escalated("touch other")]);
    const wrap = (command) => command.map((word) => (word === "workspace-write" ? "read-only" : word));
    await scene.play([escalated("touch allowed-too")], { wrap });
    assert.deepEqual(
      ["allowed", "other", "allowed-too"].map((file) => scene.has(file)),
      [true, false, false],
    );
  });
});
