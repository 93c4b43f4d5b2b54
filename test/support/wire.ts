import { completion } from "./server.js";

export const APIS = ["chat", "responses", "messages"];
export const apiAt = (url) => APIS.find((api) => url.includes(`/${api}`));

/** A request of any API as one list of parts, each with the role of its message. */
export function partsOf({ system, messages, input = messages }) {
  return [...(system ? [{ role: "system", content: system }] : []), ...input].flatMap(({ role, content }) =>
    typeof content === "string" ? { role, text: content } : content.map((part) => ({ role, ...part })),
  );
}

export const wholePrompt = (body) =>
  partsOf(body)
    .map(({ text = "" }) => text)
    .join("");

/** A reply of the `Model` contract in one API's form. `input` includes the tokens that were `read` or `written`. */
export function wireReply(api, reply, body = {}, { input = 10, read = 0, written = 0, output = 2 } = {}) {
  const { text, tokens, toolCalls = [] } = typeof reply === "string" ? { text: reply } : reply;
  const cache = { cached_tokens: read, cache_write_tokens: written };
  const chat = completion({ text, tokens }, { logprobs: body.top_logprobs });
  const head = { id: "reply-1", model: "served-1" };
  if (api === "chat") {
    const calls = toolCalls.map((call) => ({ id: "call-1", type: "function", function: call }));
    if (calls.length > 0) chat.choices[0].message.tool_calls = calls;
    return { ...chat, usage: { prompt_tokens: input, completion_tokens: output, prompt_tokens_details: cache } };
  }
  if (api === "responses") {
    const content = [{ type: "output_text", text, annotations: [], logprobs: chat.choices[0].logprobs?.content }];
    const calls = toolCalls.map((call) => ({ type: "function_call", id: "item-2", call_id: "call-1", ...call }));
    const items = [{ type: "message", id: "item-1", role: "assistant", content }, ...calls];
    const usage = { input_tokens: input, output_tokens: output, input_tokens_details: cache };
    return { ...head, created_at: 1, status: "completed", output: items, usage };
  }
  const calls = toolCalls.map(({ name, arguments: json }) => ({
    type: "tool_use",
    id: "call-1",
    name,
    input: JSON.parse(json),
  }));
  const counts = { cache_read_input_tokens: read, cache_creation_input_tokens: written, output_tokens: output };
  return {
    ...head,
    type: "message",
    content: [{ type: "text", text }, ...calls],
    stop_reason: calls.length > 0 ? "tool_use" : "end_turn",
    usage: { input_tokens: input - read - written, ...counts },
  };
}
