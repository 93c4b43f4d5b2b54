import { at, sum } from "../core/lists.js";
import type { GenerateRequest, Message, Model, Reply } from "../core/model.js";
import { LIKELY_REPLY } from "../core/model.js";

const CHARACTERS_PER_TOKEN = 4;
const TOKENS_PER_MESSAGE = 5;

function promptTokens(messages: Message[]): number {
  return Math.round(sum(messages.map(({ content }) => content.length / CHARACTERS_PER_TOKEN + TOKENS_PER_MESSAGE)));
}

/**
 * Takes a model's place to estimate a run's cost: the real pipeline runs, and nothing is called. Its replies lead to
 * the longest usual path (a full shortlist, every candidate), and its scores mean nothing.
 */
export function dryRunModel({ id, capabilities }: Model): Model {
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

function likelyReply({ [LIKELY_REPLY]: text = "1", logprobs }: GenerateRequest): Reply {
  const alternatives = ["A", "B"].map((letter) => ({ text: letter, logprob: Math.log(0.5) }));
  return { text, tokens: logprobs === undefined ? undefined : [{ ...at(alternatives, 0), alternatives }] };
}
