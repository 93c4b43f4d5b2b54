import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { byLeaning } from "./models.js";

/** A reply of the `Model` contract in OpenAI's form, with log-probabilities only if the request asked. */
export function completion(reply, body = {}, model = "served-1") {
  const { text: content, tokens, finish = "stop" } = typeof reply === "string" ? { text: reply } : reply;
  const wire = ({ text: token, logprob }) => ({ token, logprob, bytes: null });
  const logprobs =
    body.logprobs && tokens
      ? { content: tokens.map((one) => ({ ...wire(one), top_logprobs: one.alternatives.map(wire) })) }
      : null;
  return {
    id: "chatcmpl-1",
    object: "chat.completion",
    created: 1,
    model,
    choices: [{ index: 0, message: { role: "assistant", content }, finish_reason: finish, logprobs }],
    usage: { prompt_tokens: 10, completion_tokens: 2, total_tokens: 12, prompt_tokens_details: { cached_tokens: 4 } },
  };
}

/** The last message's text, which comes in parts when it is long enough to be marked for a prompt cache. */
export const promptOf = (body) =>
  [body.messages.at(-1).content]
    .flat()
    .map((part) => (typeof part === "string" ? part : (part?.text ?? "")))
    .join("");
export const leaning = (body) => completion(byLeaning(promptOf(body)), body);
export const refusing = (status, message, extra = {}, headers = {}) => ({
  status,
  headers,
  json: { error: { message, ...extra } },
});

/**
 * A server on loopback. `script(body, {request, response})` returns the JSON to send, or `{status, headers, json}`,
 * or nothing if it handled the response itself.
 */
export async function startServer(script) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const raw = await text(request).catch(() => undefined);
    if (raw === undefined) return;
    const body = raw && !request.headers["content-type"]?.startsWith("multipart/") ? JSON.parse(raw) : {};
    requests.push({ body, raw, headers: request.headers, url: request.url });
    const reply = await script(body, { request, response, raw });
    if (reply === undefined) return;
    response.writeHead(reply.status ?? 200, { "content-type": "application/json", ...reply.headers });
    response.end(JSON.stringify(reply.json ?? reply));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${server.address().port}/v1`;
  return {
    url,
    requests,
    flags: ["--model", "test", "--base-url", url],
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
