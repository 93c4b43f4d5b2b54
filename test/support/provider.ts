import { setImmediate as tick } from "node:timers/promises";
import { serve } from "./serve-for-test.js";
import { refusing } from "./server.js";
import { apiAt, partsOf, wholePrompt, wireReply } from "./wire.js";

/** A server that answers in all three APIs. `script(prompt, body)` gives a reply of the `Model` contract. */
export const serveApis = (script) =>
  serve((body, { request }) => ({ json: wireReply(apiAt(request.url), script(wholePrompt(body), body), body) }));

const FEWEST_CACHED = 1024;
const tokensIn = (text) => Math.ceil(text.length / 4);

/** Where a request's prompt can be cached, in characters. */
function breakpointsOf(body, api, rules) {
  const whole = wholePrompt(body).length;
  if (rules === "automatic") return Array.from({ length: whole / 512 }, (_, step) => (step + 1) * 512);
  let end = 0;
  const marked = partsOf(body).flatMap((part) => {
    end += (part.text ?? "").length;
    return part[api === "messages" ? "cache_control" : "prompt_cache_breakpoint"] ? end : [];
  });
  return api === "messages" || body.prompt_cache_options?.mode === "explicit" ? marked : [...marked, whole];
}

/**
 * A server that bills in input tokens by the published rules. A prefix of 1,024 tokens or more is kept at each breakpoint,
 * and can be read only after the reply. A write costs 1.25, a read 0.1 and a token of output 5. By the "automatic" rules of
 * OpenAI's earlier models, there is a breakpoint every 128 tokens, writes cost 1, and the newer fields are refused.
 */
export async function serveBilling(script, rules = "explicit") {
  const kept = new Set();
  const bills = [];
  const server = await serve(async (body, { request, raw }) => {
    if (rules === "automatic" && raw.includes("prompt_cache_"))
      return refusing(400, "Unknown parameter: 'prompt_cache_options'.");
    const [api, prompt] = [apiAt(request.url), wholePrompt(body)];
    const ends = breakpointsOf(body, api, rules);
    if (rules === "explicit" && ends.length > 4) return refusing(400, "At most 4 breakpoints.");
    const prefixes = ends.map((end) => prompt.slice(0, end)).filter((prefix) => tokensIn(prefix) >= FEWEST_CACHED);
    const read = tokensIn(prefixes.findLast((prefix) => kept.has(prefix)) ?? "");
    const written = rules === "automatic" ? 0 : tokensIn(prefixes.at(-1) ?? "") - read;
    const reply = script(prompt, body);
    const [input, output] = [tokensIn(prompt), tokensIn(reply.text ?? reply)];
    bills.push({ input, read, written, output, cost: input - 0.9 * read + 0.25 * written + 5 * output });
    // Requests that were sent together all arrive before any is answered.
    for (let turn = 0; turn < 50; turn++) await tick();
    for (const prefix of prefixes) kept.add(prefix);
    return { json: wireReply(api, reply, body, { input, read, written, output }) };
  });
  return { ...server, bills };
}
