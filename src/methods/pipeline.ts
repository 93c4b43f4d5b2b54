import { sum } from "../core/lists.js";
import type { Method } from "../core/method.js";
import { answersOf, confidenceOf, type Pool, pool } from "../core/pool.js";
import type { Answer, Question } from "../core/question.js";
import type { Evidence, Reading, Result } from "../core/result.js";
import type { Session } from "../core/session.js";
import { Meanings } from "../read/meaning.js";
import { type RoundResult, readRound } from "../read/readers.js";
import { makeVariants } from "../vary/variants.js";
import { askGreedily, checkBaseline, type Pooling, poolBaseline } from "./baselines.js";
import { poolDocuments, toDocument } from "./documents.js";
import { type Proposal, widen } from "./proposal.js";
import { propose } from "./propose.js";
import { stopFor } from "./stopping.js";

interface Readings extends RoundResult {
  planned: number;
}

/** Propose, vary, read and pool: the raw score of one question. `threshold` matters only to a method that may stop. */
export async function runPipeline(
  question: Question,
  method: Method,
  session: Session,
  threshold?: number,
): Promise<Result> {
  checkBaseline(question, method);
  const meanings = new Meanings(question, method.group, session);
  const greedy = await askGreedily(question, method, meanings, session);
  const proposal = await propose(question, method, meanings, session);
  const { evidence, read, planned }: Readings = proposal.settled
    ? { ...proposal.settled, planned: proposal.settled.evidence.length }
    : await readVariants(proposal, method, meanings, session, threshold);
  const {
    answer,
    confidence,
    scale = "raw",
    ...pooled
  } = await poolEvidence({ question, method, evidence, greedy, session });
  warnOfProblems(evidence, session);
  if (read === "vote" && method.pool === "mean" && evidence.length === 1 && confidence === 1) {
    session.warn("one-vote", "One vote always agrees with itself, so this confidence says nothing. Raise -n.");
  }
  return {
    answer,
    confidence,
    scale,
    ...pooled,
    distribution: withAllChoices(pooled.distribution, question.choices.length > 0 ? question : proposal.question),
    stoppedEarly: evidence.length < planned,
    evidence,
    steps: session.steps,
    method: { ...method, n: planned, read },
    model: { id: session.model.id, servedBy: [...session.servedBy].sort() },
    usage: session.usage,
    warnings: session.warnings,
  };
}

async function readVariants(
  proposal: Proposal,
  method: Method,
  meanings: Meanings,
  session: Session,
  threshold?: number,
): Promise<Readings> {
  const { question } = proposal;
  const variants = await makeVariants(question, method, session);
  const stop = stopFor(question, method, threshold);
  const evidence: Evidence[] = [];
  let { read } = method;
  while (evidence.length < variants.length) {
    const offset = evidence.length;
    const round = await readRound({
      question,
      variants: variants.slice(offset, stop && Math.max(stop.after, offset + 1)),
      offset,
      method,
      session,
    });
    if (read !== "vote") read = round.read;
    for (const entry of round.evidence) {
      const reading = await unify(widen(entry.reading, proposal), question, meanings);
      evidence.push({ ...entry, reading, ...(reading.length === 0 && { problem: entry.problem ?? "unreadable" }) });
    }
    const readings = evidence.map(({ reading }) => reading);
    if (stop?.isMet(readings, variants.length)) break;
  }
  return { evidence, read, planned: variants.length };
}

/** Gives answers that mean the same one form, so that they pool together. */
async function unify(reading: Reading, question: Question, meanings: Meanings): Promise<Reading> {
  if (question.choices.length > 0) return reading;
  const unified: Reading = [];
  for (const entry of reading) {
    const said = entry.answer as Answer;
    const answer = question.schema
      ? toDocument(said, question.schema)
      : typeof said === "string"
        ? await meanings.leaderOf(said)
        : said;
    if (answer !== null) unified.push({ ...entry, answer });
  }
  return unified;
}

async function poolEvidence(pooling: Pooling): Promise<Pool & Partial<Pick<Result, "scale" | "fields">>> {
  const { question, method, evidence, session } = pooling;
  if (question.schema) return poolDocuments(evidence, question.schema, question.given, session);
  if (method.pool !== "mean") return poolBaseline(method.pool, pooling);
  const pooled = pool(
    evidence.map(({ reading }) => reading),
    question.given,
  );
  if (pooled.answer === null && pooled.noneOfThese > 0)
    session.warn("none-of-these", "The model rejected all of its own candidates: it doesn't know.");
  return { ...pooled, confidence: confidenceOf(pooled, method.asPublished) };
}

function withAllChoices(distribution: Result["distribution"], question: Question): Result["distribution"] {
  const listed = new Set(distribution.map(({ answer }) => answer));
  const answers = new Set(answersOf(question.choices));
  return [
    ...distribution,
    ...[...answers].filter((answer) => !listed.has(answer)).map((answer) => ({ answer, probability: 0 })),
  ];
}

function warnOfProblems(evidence: Evidence[], session: Session): void {
  const count = (...problems: Evidence["problem"][]) =>
    sum(evidence.map(({ problem }) => (problems.includes(problem) ? 1 : 0)));
  const [cutOff, others] = [count("cut-off"), count("refusal", "unreadable")];
  if (cutOff > 0)
    session.warn(
      "cut-off",
      `${cutOff} of ${evidence.length} replies hit the token limit before they answered. Raise --max-tokens.`,
    );
  if (others > 0)
    session.warn(
      "unanswered",
      `${others} of ${evidence.length} replies gave no answer. They count against the confidence.`,
    );
  if (session.servedBy.size > 1) {
    session.warn(
      "mixed-models",
      `The replies came from more than one model (${[...session.servedBy].join(", ")}). If some were cached, clear the cache.`,
    );
  }
}
