import { answerType } from "../answers/table.js";
import type { Session } from "../calls/session.js";
import { countedPart } from "../compare/counted.js";
import { judgingModel } from "../compare/meaning.js";
import { advice, inputError, option } from "../core/errors.js";
import type { PoolPlan } from "../core/plan.js";
import type { Question } from "../core/question.js";
import { type Evidence, type Findings, type Result, UNASKED } from "../core/result.js";
import { poolBaseline } from "../pool/baselines.js";
import { poolClaims } from "../pool/claims.js";
import { answersOf, breakTie, pool, poolAsPlanned, type Score, sameAnswer } from "../pool/mean.js";
import { checkSourced } from "../pool/sources.js";
import { nextRound } from "../pool/stopping.js";
import { answersToWrite } from "../read/long-answers.js";
import { readVariants } from "../read/read.js";
import { unitBehind } from "../read/units.js";
import { select } from "../select/select.js";
import type { Json } from "../util/json.js";
import { mean } from "../util/lists.js";
import { makeVariants } from "../vary/variants.js";
import type { Prepared } from "./prepare.js";

/** Select, vary, read and pool: the raw score of one question. */
export async function runPipeline(prepared: Prepared): Promise<Result> {
  const { question, method, plan, session } = prepared;
  if (session.members.length === 0) return asGiven(prepared);
  checkSourced(question, plan.pool);
  const { findings, score, planned, shown } = await scoreAnswer(prepared);
  const { answer, confidence, scale = "raw", warnings = [], ...pooled } = score;
  const { evidence, read } = findings;
  const panel = session.members.slice(1).map((model) => session.used(model));
  for (const { code, message } of warnings) session.warn(code, message);
  warnOfProblems(evidence, session);
  const isPlainVote = (plan.read.reader !== "whole" && read === "vote") || evidence[0]?.stated === "missing";
  if (isPlainVote && plan.pool.kind === "mean" && evidence.length === 1 && confidence === 1) {
    const fix = `Raise ${advice("`n`", "-n")}.`;
    session.warn("one-vote", `One vote always agrees with itself, so this confidence says nothing. ${fix}`);
  }
  const unit = answer === null ? undefined : unitBehind(answer, evidence, question);
  return {
    answer,
    ...(unit && { unit }),
    confidence: breakTie(confidence, evidence),
    scale,
    ...pooled,
    // The doubt that a reply states backs no answer, but that reply did give one.
    ...(read === "stated" && { unanswered: mean(evidence.map(({ reading }) => +(reading.length === 0))) }),
    distribution: pooled.fields
      ? pooled.distribution
      : withAllChoices(pooled.distribution, question.choices.length > 0 ? question : shown),
    ...answerType(question).extras?.(pooled.distribution),
    stoppedEarly: evidence.length < planned,
    evidence,
    steps: session.ledger.steps,
    method: { ...method, n: planned, read },
    // A given answer that is checked against its context rests on the judge alone.
    model: {
      ...session.used(findings.checked && planned === 0 ? judgingModel(session) : session.model),
      ...(panel.length > 0 && { panel }),
    },
    usage: session.ledger.usage,
    warnings: session.ledger.warnings,
  };
}

async function scoreAnswer({ question, plan, session }: Prepared) {
  const selection = await select(question, plan.select, session);
  const vary = question.type === "long" ? answersToWrite(selection, plan.vary) : plan.vary;
  const variants = selection.settled || vary.n === 0 ? [] : await makeVariants(selection.question, vary, session);
  const { same = sameAnswer } = answerType(question);
  const agree = (a: Json, b: Json) => same(countedPart(a, question.fields), countedPart(b, question.fields));
  const more = (evidence: Evidence[]) => nextRound(evidence, variants.length, plan, agree);
  const findings = selection.settled ?? (await readVariants(selection, variants, plan.read, session, more));
  const score = await poolFindings(findings, question, plan.pool);
  return { findings, score, planned: variants.length || findings.evidence.length, shown: selection.question };
}

/** The pool stage. It calls no model, so a saved run can be pooled again. */
export function poolFindings(findings: Findings, question: Question, plan: PoolPlan): Score | Promise<Score> {
  if (findings.checked) return poolClaims(findings);
  if (plan.kind !== "mean") return poolBaseline(findings, plan);
  const readings = findings.evidence.map(({ reading }) => reading);
  const byParts = answerType(question).pool;
  if (byParts) return byParts(readings, question, plan);
  const pooled = poolAsPlanned(readings, plan);
  const warning = { code: "none-of-these", message: "The model rejected all of its own candidates: it doesn't know." };
  return pooled.answer === null && pooled.noneOfThese > 0 ? { ...pooled, warnings: [warning] } : pooled;
}

function withAllChoices(distribution: Result["distribution"], { choices }: Question): Result["distribution"] {
  const listed = new Set(distribution.map(({ answer }) => answer));
  const unlisted = [...new Set(answersOf(choices))].filter((answer) => !listed.has(answer));
  return [...distribution, ...unlisted.map((answer) => ({ answer, probability: 0 }))];
}

function warnOfProblems(evidence: Evidence[], session: Session): void {
  const warn = (code: string, problems: Evidence["problem"][], what: string) => {
    const count = evidence.filter(({ problem }) => problems.includes(problem)).length;
    if (count > 0) session.warn(code, `${count} of ${evidence.length} replies ${what}`);
  };
  warn("cut-off", ["cut-off"], `hit the token limit before they answered. Raise ${option("maxTokens")}.`);
  warn("unanswered", ["refusal", "unreadable"], "gave no answer. They count against the confidence.");
  for (const { servedBy } of session.members.map((model) => session.used(model))) {
    if (servedBy.length < 2) continue;
    const cause = `The replies came from more than one model (${servedBy.join(", ")}).`;
    session.warn("mixed-models", `${cause} If some were cached, clear the cache.`);
  }
}

/** With no model, a row's own answer and confidence are all that there is. Without a confidence, it starts at one half. */
function asGiven({ input, method, plan, session }: Prepared): Result {
  const { given } = plan.pool;
  if (given === undefined) {
    const where = advice("Give it as `answer`", "Give it with --answer or --answer-column");
    throw inputError(`With no ${option("model")}, each row needs its own answer. ${where}.`);
  }
  const { confidence = 0.5 } = input;
  if (confidence === null) session.warn("blank-confidence", "Its confidence is empty, so it counts as 0.");
  else if (!(typeof confidence === "number" && confidence >= 0 && confidence <= 1))
    throw inputError("Its confidence is not a number from 0 to 1, or a percentage with its % sign.");
  const { usage, warnings } = session.ledger;
  return {
    ...pool([], given),
    confidence: confidence ?? 0,
    scale: input.confidence === undefined ? "rank" : "raw",
    unanswered: 0,
    stoppedEarly: false,
    evidence: [],
    steps: [],
    method: { ...method, n: 1 },
    model: { id: UNASKED, servedBy: [] },
    usage,
    warnings,
  };
}
