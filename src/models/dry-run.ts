import { factsOf, withFacts } from "../calls/model-facts.js";
import { estimateInput, estimateTokens } from "../calls/wrap-model.js";
import { type GenerateRequest, LIKELY_REPLY, LIKELY_TOKENS, type Model, type Reply } from "../core/model.js";
import { at } from "../util/lists.js";

/**
 * Takes a model's place to estimate a run's cost: the real pipeline runs, and nothing is called. Its replies lead to
 * the longest usual path (a full shortlist, every candidate), and its scores mean nothing.
 */
export function dryRunModel(model: Model): Model {
  const { id, capabilities, pricing } = model;
  const batched = factsOf(model).firstBatched !== undefined;
  const pretended: Model = {
    version: 1,
    id,
    capabilities,
    pricing,
    generate: async (requests) =>
      requests.map((request) => {
        const outputTokens = request[LIKELY_TOKENS] ?? Math.ceil(request.maxTokens / (request.schema ? 8 : 4));
        return { ...likelyReply(request), usage: { inputTokens: estimateInput(request), outputTokens, batched } };
      }),
    score: async (requests) =>
      requests.map(({ messages, continuations }) => ({
        logLikelihoods: continuations.map(() => -1),
        usage: { inputTokens: estimateTokens(messages) * (capabilities?.sharedScoring ? 1 : continuations.length) },
      })),
  };
  // Its made-up replies must teach nothing about the real model, so it gets facts of its own.
  return withFacts(pretended, { logprobs: factsOf(model).logprobs ?? true, cacheScope: factsOf(model).cacheScope });
}

function likelyReply({ [LIKELY_REPLY]: text = "1", logprobs }: GenerateRequest): Reply {
  const alternatives = ["A", "B"].map((letter) => ({ text: letter, logprob: Math.log(0.5) }));
  return { text, tokens: logprobs === undefined ? undefined : [{ ...at(alternatives, 0), alternatives }] };
}
