import { allFinished } from "../core/async.js";
import { HowsureError, inputError, quote } from "../core/errors.js";
import { LETTERS } from "../core/limits.js";
import { at, sum } from "../core/lists.js";
import type { CustomReader, Method } from "../core/method.js";
import type { GenerateRequest, Model, Reply } from "../core/model.js";
import { atTemperature, sameAnswer } from "../core/pool.js";
import type { Question, Variant } from "../core/question.js";
import type { Evidence, Reading } from "../core/result.js";
import { type Session, startingWith } from "../core/session.js";
import { readVote } from "./extract.js";
import { logprobsProblem, readLetters } from "./letter-chances.js";

/** Some of a question's variants, to be read together. */
export interface Round {
  question: Question;
  variants: Variant[];
  /** How many variants came before these. */
  offset: number;
  method: Method;
  session: Session;
  /** Keeps these samples apart from other rounds of the same question. */
  purpose?: string;
}

export interface RoundResult {
  evidence: Evidence[];
  /** The reader that really ran. */
  read: Method["read"];
}

const REPLY_START = "Answer:";
const ALTERNATIVES = 20;
const MAX_TOKENS = { letter: 16, short: 64, reasoned: 1024, json: 2048 };
const ANSWER_LINE_DONE = String.raw`^\W*answer\W*:[ *]*[^\s*].*\n`;

export async function readRound(round: Round): Promise<RoundResult> {
  const { read } = round.method;
  if (typeof read === "function") return { evidence: await readCustom(round, read), read };
  if (read === "text") return { evidence: await readTexts(round), read };
  if (read === "vote") return { evidence: await readVotes(round), read };
  return readByLetters(round);
}

function evidenceOf({ question, choices, messages }: Variant, reply: string | null) {
  return { question, choices: choices.map(({ label }) => label), messages, reply };
}

function voteRequest(
  { question, offset, method, session, purpose = "vote" }: Round,
  variant: Variant,
  index: number,
): GenerateRequest {
  const sampling = {
    messages: variant.messages,
    temperature: method.temperature,
    ...session.sample(purpose, offset + index),
  };
  if (question.schema)
    return { ...sampling, maxTokens: method.maxTokens ?? MAX_TOKENS.json, schema: question.schema.json };
  if (method.reasoning) {
    return {
      ...sampling,
      maxTokens: method.maxTokens ?? MAX_TOKENS.reasoned,
      completeWhen: `\\n${ANSWER_LINE_DONE.slice(1)}`,
    };
  }
  return {
    ...sampling,
    ...startingWith(session.model, REPLY_START),
    maxTokens: method.maxTokens ?? MAX_TOKENS.short,
    completeWhen:
      variant.lettered && variant.choices.length > 0 ? `^answer: [A-Z][.)]|${ANSWER_LINE_DONE}` : ANSWER_LINE_DONE,
  };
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
  const log = sum(tokens.map(({ logprob }) => logprob));
  // All zeros is what a server reports when it doesn't compute them.
  return Number.isFinite(log) && log < 0 ? { likelihood: { log, tokens: tokens.length } } : {};
}

function letterRequest(
  { offset, method, session, purpose = "vote" }: Round,
  variant: Variant,
  index: number,
): GenerateRequest {
  const { messages, choices } = variant;
  const { capabilities } = session.model;
  if (capabilities?.replyStart && capabilities.logprobs) {
    const watchTokens = choices.map((_, position) => ` ${LETTERS[position]}`);
    return {
      messages,
      replyStart: REPLY_START,
      temperature: 0,
      maxTokens: 1,
      sample: 0,
      logprobs: ALTERNATIVES,
      watchTokens,
    };
  }
  // A whole sampled reply, so that it still counts as a vote if it comes back without log-probabilities.
  return {
    messages,
    ...startingWith(session.model, REPLY_START),
    temperature: method.temperature,
    maxTokens: method.maxTokens ?? MAX_TOKENS.letter,
    ...session.sample(purpose, offset + index),
    ...(capabilities?.logprobs !== false && { logprobs: ALTERNATIVES }),
  };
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

function readCustom({ variants, offset, session }: Round, reader: CustomReader): Promise<Evidence[]> {
  // The reader's calls go through the session too, so that they are counted.
  const model: Model = {
    version: 1,
    id: session.model.id,
    capabilities: session.model.capabilities,
    generate: (requests) => session.generate(requests),
    score: (requests) => session.score(requests),
  };
  return allFinished(
    variants.map(async (variant, index) => {
      const { reply, ...shown } = evidenceOf(variant, null);
      const read = await reader({ ...shown, index: offset + index }, { model, signal: session.options.signal });
      const chances = Array.isArray(read) ? read : read === null ? [] : [{ answer: read, probability: 1 }];
      const reading = checkReading(chances, variant);
      return { ...shown, reply, reading, ...(reading.length === 0 && { problem: "unreadable" as const }) };
    }),
  );
}

function checkReading(reading: Reading, { choices }: Variant): Reading {
  const probabilities = reading.map(({ probability }) => probability);
  if (!probabilities.every((probability) => probability >= 0) || sum(probabilities) > 1 + 1e-6) {
    throw inputError(
      `A reader returned the probabilities ${probabilities.join(", ")}. They must be at least 0 and sum to at most 1.`,
    );
  }
  return reading
    .filter(({ probability }) => probability > 0)
    .map(({ answer, probability }) => {
      const choice = choices.find((one) => one.label === answer || sameAnswer(one.answer, answer));
      if (answer === undefined || Number.isNaN(answer) || (choices.length > 0 && !choice)) {
        throw inputError(
          `A reader returned ${quote(answer)}, which is not an answer to this question. Return null for none.`,
        );
      }
      return { answer: choice ? choice.answer : answer, probability };
    });
}
