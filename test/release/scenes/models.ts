import { apiAt, wireReply } from "../../support/wire.js";
import { draw, replyTo } from "./script.js";

/** Profiles, traces and cache keys hold a model's address. Only `freeze.ts` listens here: the tests pass a `fetch`. */
export const BASE_URL = "http://127.0.0.1:18417/v1";

const textOf = (part) =>
  typeof part === "string" ? part : [part?.text ?? part?.content ?? part?.output ?? []].flat().map(textOf).join("");

/** What a provider replies, in the API of this path. Only the model "letters" gives log-probabilities. */
export function providerReply(path, body) {
  const prompt = [body.system, body.instructions, body.messages ?? body.input].flat().map(textOf).join("\n").trim();
  const { tokens, ...reply } = replyTo(prompt, `${body.model} ${body.seed}`, { hasTools: body.tools?.length > 0 });
  return wireReply(apiAt(path), body.model === "letters" ? { ...reply, tokens } : reply, body);
}

/** A hosted model that is answered within this process. `sent` gets the path and the body of each request. */
function hosted({ openaiCompatible }, sent, model, api = "chat") {
  const fetch = async (url, { body }) => {
    const { pathname } = new URL(url);
    sent.push(`${pathname} ${body}`);
    return Response.json(providerReply(pathname, JSON.parse(body)));
  };
  return openaiCompatible({ model, api, baseURL: BASE_URL, fetch });
}

/** A model that declares what the embedded one does. `sent` gets each request, with its keys in order. */
function embedded(sent) {
  const each = (answer) => async (requests) =>
    requests.map(({ purpose: _, ...request }) => {
      const entries = Object.entries(request).filter(([, value]) => value !== undefined);
      sent.push(JSON.stringify(entries.sort(([a], [b]) => (a < b ? -1 : 1))));
      return answer(request.messages.map(textOf).join("\n"), request);
    });
  return {
    version: 1,
    id: "embedded",
    capabilities: { logprobs: true, replyStart: true, sharedScoring: true },
    generate: each((prompt, { seed, replyStart = "\0" }) => {
      const reply = replyTo(prompt, seed);
      return { ...reply, text: reply.text.replace(replyStart, "") };
    }),
    score: each((prompt, { continuations }) => ({
      logLikelihoods: continuations.map((text) => -draw(prompt + text, 30) / 10),
    })),
  };
}

const SETUPS = {
  embedded: (_, sent) => ({ model: embedded(sent) }),
  letters: (open) => ({ model: open("letters") }),
  plain: (open) => ({ model: open("plain") }),
  responses: (open) => ({ model: open("letters", "responses") }),
  messages: (open) => ({ model: open("plain", "messages") }),
  panel: (open) => ({ model: open("plain"), panel: [open("second", "messages")] }),
  cascade: (open) => ({ model: open("plain"), escalate: open("dear") }),
};

/** The options of `ask` that name a set-up's models. `wrap` can put a cache around each. */
export function modelsOf(library, setup, sent = [], wrap = (model) => model) {
  const { model, panel, escalate } = SETUPS[setup]((name, api) => hosted(library, sent, name, api), sent);
  return { model: wrap(model), panel: panel?.map((one) => wrap(one)), escalate: escalate && wrap(escalate) };
}
