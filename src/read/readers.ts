import { HowsureError } from "../core/errors.js";
import { at, sum } from "../core/lists.js";
import type { Method } from "../core/method.js";
import type { Reply } from "../core/model.js";
import { atTemperature } from "../core/pool.js";
import type { Evidence } from "../core/result.js";
import { readCustom } from "./custom-reader.js";
import { readVote } from "./extract.js";
import { logprobsProblem, readLetters } from "./letter-chances.js";
import { letterRequest, REPLY_START, voteRequest } from "./requests.js";
import { evidenceOf, type Round } from "./round.js";

export interface RoundResult {
  evidence: Evidence[];
  /** The reader that really ran. */
  read: Method["read"];
}

export async function readRound(round: Round): Promise<RoundResult> {
  const { read } = round.method;
  if (typeof read === "function") return { evidence: await readCustom(round, read), read };
  if (read === "text") return { evidence: await readTexts(round), read };
  if (read === "vote") return { evidence: await readVotes(round), read };
  return readByLetters(round);
}

async function readVotes(round: Round): Promise<Evidence[]> {
  const { question, variants, method, session } = round;
  const wish = method.pool.endsWith("entropy") ? { logprobs: 0 } : {};
  const requests = variants.map((variant, index) => ({ ...voteRequest(round, variant, index), ...wish }));
  const replies = await session.generate(requests);
  return replies.map((reply, index) => {
    const variant = at(variants, index);
    const shown = (at(requests, index).replyStart ?? "") + reply.text;
    return { ...evidenceOf(variant, shown), ...readVote(reply, question, variant, method), ...likelihoodOf(reply) };
  });
}

function likelihoodOf({ tokens = [] }: Reply): Pick<Evidence, "likelihood"> {
  const log = sum(tokens.map(({ logprob }) => logprob ?? -Infinity));
  // All zeros is what a server reports when it doesn't compute them.
  return Number.isFinite(log) && log < 0 ? { likelihood: { log, tokens: tokens.length } } : {};
}

async function readByLetters(round: Round): Promise<RoundResult> {
  const { question, variants, method, session } = round;
  const cannotRead = (reason: string) =>
    new HowsureError(
      "unsupported",
      `${session.model.id} ${reason}, and the letters reader needs them. Use --read vote, or the method auto.`,
    );
  if (method.read === "letters" && session.model.capabilities?.logprobs === false)
    throw cannotRead("has no log-probabilities");

  const requests = variants.map((variant, index) => letterRequest(round, variant, index));
  const replies = await session.generate(requests);
  const problem = replies.map(logprobsProblem).find(Boolean);
  if (problem && method.read === "letters") throw cannotRead(problem);
  if (problem && requests.some(({ temperature, maxTokens }) => temperature === 0 && maxTokens === 1)) {
    throw cannotRead(`${problem}, though it declares them`);
  }
  if (problem) session.warn("no-logprobs", `${session.model.id} ${problem}, so the replies were counted as votes.`);
  const evidence = replies.map((reply, index) => {
    const variant = at(variants, index);
    const read = problem
      ? readVote(reply, question, variant, { reasoning: false })
      : readLetters(reply, variant, method.softmaxTemperature);
    return { ...evidenceOf(variant, (at(requests, index).replyStart ?? "") + reply.text), ...read };
  });
  return { evidence, read: problem ? "vote" : "letters" };
}

/** `skipBelow` lets the model skip choices that are hopeless, which only a shortlist can afford. */
export async function readTexts({ variants, method, session }: Round, skipBelow?: number): Promise<Evidence[]> {
  const results = await session.score(
    variants.map(({ messages, choices }) => ({
      messages,
      replyStart: REPLY_START,
      continuations: choices.map(({ label }) => ` ${label}`),
      end: !method.asPublished,
      skipBelow,
    })),
  );
  return results.map(({ logLikelihoods }, index) => {
    const variant = at(variants, index);
    const scored = variant.choices.flatMap(({ answer }, position) => {
      const logLikelihood = logLikelihoods[position] ?? -Infinity;
      return Number.isFinite(logLikelihood) ? [{ answer, logLikelihood }] : [];
    });
    const even = scored.map((entry) => ({ ...entry, probability: 1 / scored.length }));
    const reading = atTemperature(even, method.softmaxTemperature);
    return { ...evidenceOf(variant, null), reading, ...(reading.length === 0 && { problem: "unreadable" as const }) };
  });
}
