import type { StopRule } from "../core/method.js";
import type { PoolPlan } from "../core/plan.js";
import type { Answer } from "../core/question.js";
import type { Chance, Reading, Result } from "../core/result.js";
import { canonicalJson } from "../util/json.js";
import { at, groupBy, maxBy, mean, sum } from "../util/lists.js";

export type Pool = Pick<
  Result,
  "answer" | "confidence" | "agreed" | "unanswered" | "noneOfThese" | "ambiguity" | "distribution"
>;

/** What the pool stage makes of the readings. */
export type Score = Pool & Partial<Pick<Result, "scale" | "fields" | "claims" | "warnings">>;

export function sameAnswer(a: unknown, b: unknown): boolean {
  return a === b || (typeof a === "object" && canonicalJson(a) === canonicalJson(b));
}

/** The answers of these readings or choices, without the one that rejects every candidate. */
export function answersOf(entries: { answer: Answer | null }[]): Answer[] {
  return entries.map(({ answer }) => answer).filter((answer) => answer !== null);
}

export function softmax(logits: number[], temperature = 1): number[] {
  const highest = Math.max(...logits);
  const weights = logits.map((logit) => Math.exp((logit - highest) / temperature));
  const total = sum(weights);
  return weights.map((weight) => weight / total);
}

/** The reading at another softmax temperature. Entries without a log-likelihood keep their weight. */
export function atTemperature(reading: Reading, temperature: number): Reading {
  const scored = reading.filter(({ logLikelihood }) => logLikelihood !== undefined);
  const weight = sum(scored.map(({ probability }) => probability));
  const shares = softmax(
    scored.map(({ logLikelihood = 0 }) => logLikelihood),
    temperature,
  );
  const rescored = scored.map((entry, index) => ({ ...entry, probability: weight * at(shares, index) }));
  return [...rescored, ...reading.filter(({ logLikelihood }) => logLikelihood === undefined)];
}

export function chanceOf(reading: Reading, answer: Answer | null): number {
  return sum(reading.filter((entry) => sameAnswer(entry.answer, answer)).map(({ probability }) => probability));
}

/** Rounds away the last bits, so that equal shares compare equal whatever order they were summed in. */
export function tidy(probability: number): number {
  return Math.min(1, Math.max(0, Math.round(probability * 1e12) / 1e12));
}

/**
 * The mean of the readings. The answer is the one with the most weight (the first seen, in a tie) unless one is given.
 * A reading without an answer keeps its share and backs nothing.
 */
export function pool(readings: Reading[], given?: Answer): Pool {
  const groups = [...groupBy(readings.flat(), ({ answer }) => canonicalJson(answer)).values()];
  const ranked = groups
    .map((group) => ({
      answer: at(group, 0).answer,
      probability: tidy(sum(group.map(({ probability }) => probability)) / readings.length),
    }))
    .sort((a, b) => b.probability - a.probability);
  const winner = given ?? ranked[0]?.answer ?? null;
  const chances = readings.map((reading) => chanceOf(reading, winner));
  const favourites = readings.map((reading) => maxBy(reading, ({ probability }) => probability)?.answer);
  const average = mean(chances);
  return {
    answer: winner,
    confidence: winner === null ? 0 : chanceOf(ranked, winner),
    agreed: winner === null ? 0 : favourites.filter((favourite) => sameAnswer(winner, favourite)).length,
    unanswered: Math.round(tidy(1 - sum(ranked.map(({ probability }) => probability))) * 1e9) / 1e9,
    noneOfThese: chanceOf(ranked, null),
    ambiguity: readings.length === 0 ? 0 : mean(chances.map((chance) => (chance - average) ** 2)),
    distribution: ranked.filter((entry): entry is Chance => entry.answer !== null),
  };
}

/**
 * The mean, with the choices that were read by probability raised to a power. They keep their total weight, so votes, a
 * missing answer and what lies outside a shortlist count as much as before.
 */
function sharpened(readings: Reading[], power: number, given?: Answer): Pool {
  const read = new Set(answersOf(readings.flat().filter(({ logLikelihood }) => logLikelihood !== undefined)));
  const shares = pool(readings).distribution.map((entry) =>
    read.has(entry.answer) && entry.probability > 0 ? { ...entry, logLikelihood: Math.log(entry.probability) } : entry,
  );
  const { answer, confidence, distribution } = pool([atTemperature(shares, 1 / power)], given);
  return { ...pool(readings, answer ?? undefined), confidence, distribution };
}

/** The mean of the readings, as a plan asks for it. */
export function poolAsPlanned(readings: Reading[], { given, ratesRejection, sharpen }: Omit<PoolPlan, "kind">): Pool {
  const pooled = sharpen ? sharpened(readings, sharpen, given) : pool(readings, given);
  return pooled.answer === null && ratesRejection ? { ...pooled, confidence: pooled.noneOfThese } : pooled;
}

export function meetsStop(rule: StopRule, readings: number, confidence: number): boolean {
  return readings >= rule.after && confidence >= rule.confidence;
}

/** Replies up to this long state an answer and little else, so their length says nothing. */
const SHORT_REPLY_TOKENS = 32;
/** Small enough that the longest reply loses under 0.00005, so that length only ever orders equal confidences. */
const PER_LOG_LENGTH = 4e-6;

/** A model reasons longer when it is in doubt, so of two equal confidences, the one with shorter replies ranks higher. */
export function breakTie(confidence: number, variants: { outputTokens?: number }[]): number {
  const lengths = variants.flatMap(({ outputTokens }) => outputTokens ?? []);
  if (lengths.length === 0) return confidence;
  return tidy(
    confidence - PER_LOG_LENGTH * mean(lengths.map((tokens) => Math.log(Math.max(1, tokens / SHORT_REPLY_TOKENS)))),
  );
}

/** Whether a confidence meets a user's threshold. A stated 90% still meets 0.9 after `breakTie`. */
export function meetsThreshold(confidence: number, threshold: number, breaksTies: boolean): boolean {
  const rounded = (value: number) => Math.round(value * 1e4) / 1e4;
  return (breaksTies && rounded(threshold) === threshold ? rounded(confidence) : confidence) >= threshold;
}
