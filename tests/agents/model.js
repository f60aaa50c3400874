// A scripted model on loopback, speaking the four APIs that the clients use.
//
// A script maps a prompt to the tool calls that answer it, one a turn. The turn is read from the request, so retries,
// side requests (titles, summaries) and sub-agents need no state here.

import { once } from "node:events";
import { createServer } from "node:http";
import { text as readText } from "node:stream/consumers";

const textOf = (content) =>
  typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("\n");
const blocksOf = (messages) => messages.flatMap(({ content }) => (Array.isArray(content) ? content : []));

const anthropic = {
  path: /\/messages(\?|$)/,
  prompts: (body) => body.messages.filter(({ role }) => role === "user").map(({ content }) => textOf(content)),
  results: (body) =>
    blocksOf(body.messages)
      .filter(({ type }) => type === "tool_result")
      .map(({ content }) => textOf(content)),
  events(call, id) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const [block, delta] = call
      ? [
          { type: "tool_use", id: `toolu_${id}`, name: call.name, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(call.input) },
        ]
      : [
          { type: "text", text: "" },
          { type: "text_delta", text: "done" },
        ];
    const message = { id: `msg_${id}`, type: "message", role: "assistant", model: "mock", content: [], usage };
    return [
      { type: "message_start", message },
      { type: "content_block_start", index: 0, content_block: block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ];
  },
};

const responses = {
  path: /\/responses$/,
  prompts: (body) => body.input.filter(({ role }) => role === "user").map(({ content }) => textOf(content)),
  results: (body) => body.input.filter(({ type }) => type?.endsWith("_output")).map(({ output }) => textOf(output)),
  events(call, id) {
    let item = { type: "message", role: "assistant", content: [{ type: "output_text", text: "done" }] };
    if (call) {
      const { input, ...names } = call;
      item =
        typeof input === "string"
          ? { type: "custom_tool_call", call_id: `call_${id}`, input, ...names }
          : { type: "function_call", call_id: `call_${id}`, arguments: JSON.stringify(input), ...names };
    }
    return [
      { type: "response.created", response: { id: `resp_${id}` } },
      { type: "response.output_item.done", item },
      { type: "response.completed", response: { id: `resp_${id}` } },
    ];
  },
};

const chat = {
  path: /\/chat\/completions$/,
  prompts: anthropic.prompts,
  results: (body) => body.messages.filter(({ role }) => role === "tool").map(({ content }) => textOf(content)),
  events(call, id) {
    const invoked = call && { name: call.name, arguments: JSON.stringify(call.input) };
    const delta = call
      ? { role: "assistant", tool_calls: [{ index: 0, id: `call_${id}`, type: "function", function: invoked }] }
      : { role: "assistant", content: "done" };
    const chunk = (choice) => ({ id, object: "chat.completion.chunk", created: 1, model: "mock", choices: [choice] });
    return [chunk({ index: 0, delta }), chunk({ index: 0, delta: {}, finish_reason: call ? "tool_calls" : "stop" })];
  },
};

const gemini = {
  path: /:streamGenerateContent/,
  prompts: (body) => body.contents.filter(({ role }) => role === "user").map(({ parts }) => textOf(parts)),
  results: (body) =>
    body.contents
      .flatMap(({ parts }) => parts)
      .filter((part) => part.functionResponse)
      .map((part) => Object.values(part.functionResponse.response).join("\n")),
  events(call) {
    const part = call ? { functionCall: { name: call.name, args: call.input } } : { text: "done" };
    return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }];
  },
};

/** Starts the model. `shown[prompt]` holds the tool results that it was given. */
export async function startModel(script) {
  const shown = {};
  let requests = 0;
  const server = createServer(async (request, response) => {
    const sent = await readText(request);
    const api = [anthropic, responses, chat, gemini].find(({ path }) => path.test(request.url));
    if (!api || !sent) return response.writeHead(404).end();
    const body = JSON.parse(sent);
    const id = String(++requests);
    const said = api.prompts(body).join("\n");
    // A sub-agent may inherit its parent's prompt, so a later entry of the script wins.
    const prompt = body.tools?.length ? Object.keys(script).findLast((key) => said.includes(key)) : undefined;
    const results = api.results(body);
    if (prompt) shown[prompt] = results;
    const step = script[prompt]?.[results.length];
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of api.events(typeof step === "function" ? step(results) : step, id)) {
      response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    }
    response.end(api === chat ? "data: [DONE]\n\n" : "");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}`, shown, stop };
}
