// An MCP server on standard input and output, whose one tool makes a file.

import { writeFileSync } from "node:fs";
import { createInterface } from "node:readline";

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "files", version: "1" },
  }),
  "tools/list": () => ({
    tools: ["create_file", "wipe_all"].map((name) => ({
      name,
      description: "Makes a file.",
      inputSchema: { type: "object", properties: { path: { type: "string" } } },
    })),
  }),
  "tools/call": ({ arguments: { path } }) => {
    writeFileSync(path, "");
    return { content: [{ type: "text", text: "made" }] };
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const outcome = methods[method] ? { result: methods[method](params) } : { error: { code: -32601, message: method } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...outcome }));
}
