import type { PoolPlan } from "../core/plan.js";
import type { Evidence, Findings } from "../core/result.js";
import { at, mean, sum } from "../util/lists.js";
import { type Pool, pool, type Score, softmax, tidy } from "./mean.js";

const RANK_ONLY = {
  code: "rank-only",
  message: "This score is exp(-entropy). It orders answers, and is no probability until a profile calibrates it.",
};
const FROM_COUNTS = {
  code: "no-logprobs",
  message: "The replies had no log-probabilities, so the entropy comes from counts.",
};

/** The baselines score one answer, which is the greedy one or a given one, each in its own way. */
export function poolBaseline({ evidence, answer = null, rating }: Findings, { kind }: PoolPlan): Score {
  const readings = evidence.map(({ reading }) => reading);
  const pooled = answer === null ? { ...pool(readings), answer, agreed: 0 } : pool(readings, answer);
  if (kind === "likelihood")
    return answer === null ? { ...pooled, confidence: 0 } : byLikelihood(evidence, pooled, rating);
  if (!kind.endsWith("entropy")) return { ...pooled, confidence: rating ?? 0 };
  const samples = answer === null ? [] : evidence.filter(({ reading }) => reading.length > 0);
  const likelihoods = samples.flatMap(({ likelihood }) => likelihood ?? []);
  const isCounted = likelihoods.length < samples.length;
  const perToken = isCounted ? samples.map(() => 0) : likelihoods.map(({ log, tokens }) => log / tokens);
  const entropy =
    kind === "semantic-entropy"
      ? semanticEntropy(samples, perToken)
      : -mean(kind === "entropy" ? likelihoods.map(({ log }) => log) : perToken);
  // Five fluent refusals have little entropy. They must not read as certainty, so they scale the score down.
  const confidence = samples.length === 0 ? 0 : Math.exp(-entropy) * (samples.length / evidence.length);
  return { ...pooled, confidence, scale: "rank", warnings: isCounted ? [RANK_ONLY, FROM_COUNTS] : [RANK_ONLY] };
}

/** A greedy reply that stands alone backs its answer by its own probability. `rating` is that probability beside samples. */
function byLikelihood(evidence: Evidence[], votes: Pool, rating: number | undefined): Score {
  // The samples' agreement moves in coarse steps, and the reply's probability misses other spellings, so each has half.
  if (rating !== undefined) return { ...votes, confidence: tidy(mean([votes.confidence, rating])) };
  const weighted = evidence.map(({ reading, likelihood }) =>
    reading.map(({ answer }) => ({ answer, probability: Math.exp(likelihood?.log ?? 0) })),
  );
  return { ...pool(weighted, votes.answer ?? undefined), unanswered: votes.unanswered };
}

/** Samples weigh by their likelihood per token, as in the method's paper, so that a wordy one doesn't count for less. */
function semanticEntropy(samples: Evidence[], perToken: number[]): number {
  const weights = softmax(perToken);
  const weighted = samples.map(({ reading }, index) => ({ ...at(reading, 0), probability: at(weights, index) }));
  return -sum(pool([weighted]).distribution.map(({ probability: share }) => (share > 0 ? share * Math.log(share) : 0)));
}
