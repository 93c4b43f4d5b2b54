import { at, range, sum } from "../core/lists.js";
import type { GenerateRequest, Message, Model, Reply } from "../core/model.js";

const CHARACTERS_PER_TOKEN = 4;
const TOKENS_PER_MESSAGE = 5;

function promptTokens(messages: Message[]): number {
  return Math.round(sum(messages.map(({ content }) => content.length / CHARACTERS_PER_TOKEN + TOKENS_PER_MESSAGE)));
}

/**
 * Takes a model's place to estimate a run's cost: the real pipeline runs, and nothing is called. Its replies lead to
 * the longest usual path (a full shortlist, every candidate), and its scores mean nothing.
 */
export function standIn({ id, capabilities }: Model): Model {
  return {
    version: 1,
    id,
    capabilities,
    generate: async (requests) =>
      requests.map((request) => {
        const outputTokens = Math.ceil(request.maxTokens / (request.schema ? 8 : 4));
        return { ...likelyReply(request), usage: { inputTokens: promptTokens(request.messages), outputTokens } };
      }),
    score: async (requests) =>
      requests.map(({ messages, continuations }) => ({
        logLikelihoods: continuations.map(() => -1),
        usage: { inputTokens: promptTokens(messages) * (capabilities?.sharedScoring ? 1 : continuations.length) },
      })),
  };
}

function likelyReply({ messages, logprobs, schema, replyStart = "" }: GenerateRequest): Reply {
  const prompt = at(messages, messages.length - 1).content;
  const alternatives = ["A", "B"].map((text) => ({ text, logprob: Math.log(0.5) }));
  const tokens = logprobs === undefined ? undefined : [{ ...at(alternatives, 0), alternatives }];
  const toRewrite = /new text only\.\n\nText: ([\s\S]*)$/.exec(prompt)?.[1];
  const candidates = Number(/List up to (\d+) possible answers/.exec(prompt)?.[1]);
  if (schema) return { text: "{}" };
  if (toRewrite) return { text: toRewrite };
  if (candidates)
    return {
      text: range(candidates)
        .map((index) => `${index + 1}. ${index}`)
        .join("\n")
        .slice(replyStart.length),
    };
  if (prompt.includes('"Confidence: N%"')) return { text: "50%" };
  return { text: /^A\. /m.test(prompt) ? "A" : (/^Options:\n- (.*)/m.exec(prompt)?.[1] ?? "1"), tokens };
}
