import { HowsureError, inputError } from "../core/errors.js";
import { display } from "../core/json.js";
import { at, mean, sum } from "../core/lists.js";
import type { Method } from "../core/method.js";
import { chanceOf, type Pool, pool, softmax } from "../core/pool.js";
import type { Answer, Question } from "../core/question.js";
import type { Evidence, Result } from "../core/result.js";
import { type Session, startingWith } from "../core/session.js";
import { afterThinking } from "../core/thinking.js";
import type { Meanings } from "../read/meaning.js";
import { readRound } from "../read/readers.js";
import { makeVariants } from "../vary/variants.js";

export interface Pooling {
  question: Question;
  method: Method;
  evidence: Evidence[];
  /** From `askGreedily`. */
  greedy: Answer | null | undefined;
  session: Session;
}

type Score = (answer: Answer, pooling: Pooling) => number | Promise<number>;

const SCORES: Record<Exclude<Method["pool"], "mean">, Score> = {
  entropy: (_, pooling) => Math.exp(mean(likelihoods(pooling).map(({ log }) => log))) * answeredShare(pooling),
  "normalized-entropy": (_, pooling) =>
    Math.exp(mean(likelihoods(pooling).map(({ log, tokens }) => log / tokens))) * answeredShare(pooling),
  "semantic-entropy": (_, pooling) => Math.exp(-semanticEntropy(pooling)) * answeredShare(pooling),
  "p-true": chanceOfTrue,
  stated: statedConfidence,
};

export function checkBaseline({ given }: Question, method: Method): void {
  if (given !== undefined && method.pool.endsWith("entropy")) {
    throw inputError(
      `${method.name} scores the question and ignores the answer, so it can't rate a given one. Use auto, p-true or a vote method.`,
    );
  }
}

/** The baselines score the greedy answer, or a given one, each in its own way. */
export async function poolBaseline(kind: keyof typeof SCORES, pooling: Pooling): Promise<Pool & Pick<Result, "scale">> {
  const readings = pooling.evidence.map(({ reading }) => reading);
  const scale = kind.endsWith("entropy") ? "rank" : "raw";
  if (scale === "rank")
    pooling.session.warn(
      "rank-only",
      "This score is exp(-entropy). It orders answers, and is no probability until a profile calibrates it.",
    );
  const { question, greedy = readings[0]?.[0]?.answer ?? null } = pooling;
  const answer = question.given ?? greedy;
  if (answer === null) return { ...pool(readings), answer, confidence: 0, agreed: 0, scale };
  const hasNothingToScore = scale === "rank" && answeredShare(pooling) === 0;
  return { ...pool(readings, answer), confidence: hasNothingToScore ? 0 : await SCORES[kind](answer, pooling), scale };
}

/**
 * The answer that a baseline scores, unless one is given or the samples are greedy themselves. Call it before they are
 * read: a group goes by its first member, and a judge's mistake must not swap this answer for a sample's.
 */
export async function askGreedily(
  question: Question,
  method: Method,
  meanings: Meanings,
  session: Session,
): Promise<Answer | null | undefined> {
  if (method.pool === "mean" || question.given !== undefined || method.temperature === 0) return undefined;
  const greedy: Method = { ...method, n: 1, vary: [], temperature: 0, pool: "mean" };
  const variants = await makeVariants(question, greedy, session);
  const { messages, reply, reading } = at(
    (await readRound({ question, variants, offset: 0, method: greedy, session })).evidence,
    0,
  );
  session.steps.push({ purpose: "greedy answer", messages, reply: reply ?? "" });
  const answer = reading[0]?.answer ?? null;
  return question.type === "text" && typeof answer === "string" ? meanings.leaderOf(answer) : answer;
}

function answered({ evidence }: Pooling): Evidence[] {
  return evidence.filter(({ reading }) => reading.length > 0);
}

/** Five fluent refusals have little entropy. They must not read as certainty, so they scale the score down. */
function answeredShare(pooling: Pooling): number {
  return answered(pooling).length / pooling.evidence.length;
}

function likelihoods(pooling: Pooling): { log: number; tokens: number }[] {
  return answered(pooling).map(({ likelihood }) => {
    if (likelihood) return likelihood;
    throw new HowsureError(
      "unsupported",
      `${pooling.session.model.id} returned no log-probabilities, which ${pooling.method.name} needs. Use semantic-entropy or a vote method.`,
    );
  });
}

function semanticEntropy(pooling: Pooling): number {
  const samples = answered(pooling);
  const hasLikelihoods = samples.every(({ likelihood }) => likelihood);
  if (!hasLikelihoods)
    pooling.session.warn("no-logprobs", "The replies had no log-probabilities, so the entropy comes from counts.");
  // Length-normalised, as in the method's paper, so that a wordy sample doesn't count for less.
  const weights = softmax(
    samples.map(({ likelihood }) => (hasLikelihoods && likelihood ? likelihood.log / likelihood.tokens : 0)),
  );
  const weighted = samples.map(({ reading }, index) => ({ ...at(reading, 0), probability: at(weights, index) }));
  return -sum(
    pool([weighted]).distribution.map(({ probability }) => (probability > 0 ? probability * Math.log(probability) : 0)),
  );
}

function showQuestion({ text, choices }: Question): string {
  return [`Question: ${text}`, ...choices.map(({ label }) => `- ${label}`)].join("\n");
}

function showAnswer(answer: Answer | null, { choices }: Question): string {
  return choices.find((choice) => choice.answer === answer)?.label ?? display(answer);
}

async function chanceOfTrue(answer: Answer, pooling: Pooling): Promise<number> {
  const { question, method, session } = pooling;
  const samples = answered(pooling).map(({ reading }) => showAnswer(at(reading, 0).answer, question));
  const text = `${showQuestion(question)}\nSome first thoughts: ${samples.join("; ")}\nProposed answer: ${showAnswer(answer, question)}\nIs the proposed answer true?`;
  const choices = [
    { label: "True", answer: true },
    { label: "False", answer: false },
  ];
  const check: Question = { ...question, type: "boolean", text, choices, examples: [] };
  const single: Method = {
    ...method,
    n: 1,
    vary: [],
    read: "letters",
    pool: "mean",
    maxTokens: undefined,
    templates: ["{question}\n{choices}"],
  };
  const variants = await makeVariants(check, single, session);
  const { messages, reply, reading } = at(
    (await readRound({ question: check, variants, offset: 0, method: single, session })).evidence,
    0,
  );
  session.steps.push({ purpose: "p-true", messages, reply: reply ?? "" });
  if (reading.length === 0) throw unreadable("true or false", reply);
  return chanceOf(reading, true);
}

async function statedConfidence(answer: Answer, { question, session }: Pooling): Promise<number> {
  const content = [
    question.instruction,
    question.context && `Context:\n${question.context}`,
    `${showQuestion(question)}\nProposed answer: ${showAnswer(answer, question)}`,
    'How likely is it that the proposed answer is right? Reply with only a percentage, in the form "Confidence: N%".',
  ];
  const messages = [...question.history, { role: "user" as const, content: content.filter(Boolean).join("\n\n") }];
  const request = {
    messages,
    ...startingWith(session.model, "Confidence:"),
    temperature: 0,
    maxTokens: 32,
    sample: 0,
    completeWhen: "%",
  };
  const { text } = at(await session.consult("stated confidence", [request]), 0);
  // Only a percentage counts: a bare 1 or 9.5 could be on any scale.
  const percentages = [...(afterThinking(text) ?? "").matchAll(/(?<![\d.,–-])(\d{1,3}(?:\.\d+)?) ?%/g)].map((match) =>
    Number(match[1]),
  );
  const isHedged = /\b(?:not|never|less than|more than)\b|n['’]t\b/i.test(
    (afterThinking(text) ?? "").split("%")[0] ?? "",
  );
  if (isHedged || new Set(percentages).size !== 1 || at(percentages, 0) > 100) throw unreadable("a percentage", text);
  return at(percentages, 0) / 100;
}

/** With an answer in hand, any number here would be made up, 0 included. */
function unreadable(expected: string, reply: string | null): HowsureError {
  return new HowsureError(
    "call-failed",
    `The model was asked for ${expected} and replied ${JSON.stringify(reply?.slice(0, 80))}. Use another method.`,
  );
}
