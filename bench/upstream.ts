// A scripted OpenAI-compatible server on loopback. It answers each request after the delay given in milliseconds.
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

const delayMs = Number(process.argv[2]);

/** "Say X" gets X. Asked for candidates it lists X, and among letters it gives X, or else A, 0.9. */
function replyTo(prompt: string): { content: string; logprobs?: object } {
  const word = /Say (\w+)/.exec(prompt)?.[1] ?? "";
  if (!/^A\. /m.test(prompt)) return { content: prompt.includes("List up to") ? `1. ${word}` : word };
  const token = new RegExp(`^([A-Z])\\. ${word}$`, "m").exec(prompt)?.[1] ?? "A";
  const top = [
    { token, logprob: Math.log(0.9) },
    { token: token === "A" ? "B" : "A", logprob: Math.log(0.1) },
  ];
  return { content: token, logprobs: { content: [{ ...top[0], top_logprobs: top }] } };
}

const server = createServer(async (request, response) => {
  const { messages, stream } = (await json(request)) as { messages: { content: string }[]; stream?: boolean };
  if (delayMs > 0) await sleep(delayMs);
  const { content, logprobs } = replyTo(messages.at(-1)?.content ?? "");
  const body = JSON.stringify({
    model: "scripted",
    choices: [
      { index: 0, [stream ? "delta" : "message"]: { role: "assistant", content }, logprobs, finish_reason: "stop" },
    ],
    usage: { prompt_tokens: 50, completion_tokens: 1 },
  });
  response.setHeader("content-type", stream ? "text/event-stream" : "application/json");
  response.end(stream ? `data: ${body}\n\ndata: [DONE]\n\n` : body);
});
server.keepAliveTimeout = 65_000;
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`));
