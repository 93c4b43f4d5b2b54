import { counted, percent, someOf } from "../util/format.js";
import { at, defined } from "../util/lists.js";
import { type Agreement, agreementOf, agreementText, differenceText } from "./agreement.js";
import { type Correction, commonestCorrections } from "./corrections.js";
import { learnedAnswers } from "./finished.js";
import { answerKey } from "./job.js";
import type { Review } from "./review.js";
import { skippedRows } from "./state.js";
import type { Goal } from "./targets/table.js";
import type { Figures, Finding } from "./targets/target.js";

/** What a review came to. */
export interface Outcome extends Partial<Goal>, Figures {
  /** Whether the goal is met. It is false until the check and the reading are complete, and after too many skips or slips. */
  certified: boolean;
  total: number;
  /** The rows that got a label, and those of them whose answer it changed. */
  read: number;
  corrected: number;
  skipped: number;
  /** The unread rows that took a likelier label than the model's. */
  learned: number;
  /** The names of those whose answers count as right. */
  reviewers: string[];
  /** Present if people were asked about some rows twice. */
  repeats?: Agreement;
  /** Where the answers are labels: the commonest ways in which they were corrected. */
  corrections: Correction[];
  /** What was said along the way, such as that a target needs nearly every row. */
  notices: string[];
  /** The same in words. */
  summary: string;
}

export function noticesOf({ parts, state }: Review): string[] {
  return parts.targets.flatMap((target) => target.notices?.(state) ?? []);
}

export function outcomeOf(review: Review): Outcome {
  const { state, parts, progress } = review;
  const { job, goal, targets, source } = parts;
  const labels = [...state.labels].filter(([, { key }]) => key !== null);
  const changed = labels.filter(([row, { key }]) => key !== job.answers[row]);
  const counts = {
    total: job.ids.length,
    read: labels.length,
    corrected: changed.length,
    skipped: skippedRows(state).length,
    learned: new Set([...learnedAnswers(review).keys(), ...learnedEarlier(review)]).size,
    reviewers: [...new Set(labels.flatMap(([, { reviewer }]) => reviewer ?? []))],
  };
  const certified = goal !== undefined && progress.isMet === true;
  // A row that was taken back, or is to come again, holds up every target.
  const isHeldUp = progress.phase !== "done";
  const findings = targets.map(
    (target) => target.finding?.(state, isHeldUp ? { phase: "finish", due: [] } : target.progress(state)) ?? {},
  );
  const whose = job.model
    ? modelText(labels.filter(([, { by }]) => by === "person").length)
    : counts.reviewers.length > 0 && `The answers of ${someOf(counts.reviewers)} count as right.`;
  const repeats = agreementOf(review);
  const verdict =
    repeats && progress.isShort && !isHeldUp
      ? ["Nothing is certified, because people's slips count against the goal.", differenceText(repeats)]
      : verdictOf(findings, goal, counts.read === counts.total && repeats?.agreed === repeats?.asked);
  const sentences = [
    ...verdict,
    workText(
      counts,
      job.answers.some((answer) => answer !== null),
    ),
    certified && whose,
    certified && repeats && agreementText(repeats, goal),
  ];
  const nameOf = (key: string) => source.form.choices?.find(({ value }) => answerKey(value) === key)?.label ?? key;
  const corrected = changed.flatMap(([row, { key }]) => {
    const from = job.classes && job.answers[row];
    return from && key ? { from: nameOf(from), to: nameOf(key), example: at(job.texts, row) } : [];
  });
  return {
    certified,
    ...goal,
    ...counts,
    ...(repeats && { repeats }),
    notices: noticesOf(review),
    corrections: commonestCorrections(corrected),
    summary: sentences.filter(Boolean).join(" "),
    ...figuresOf(findings),
  };
}

function verdictOf(findings: Finding[], goal: Goal | undefined, isAllRead: boolean): (string | undefined)[] {
  const refusals = [...new Set(findings.flatMap(({ refusal }) => refusal ?? []))];
  if (!goal || refusals.length > 0) return refusals;
  const absent = Object.entries(figuresOf(findings).found ?? {}).flatMap(([label, count]) => (count ? [] : label));
  if (isAllRead)
    return ["Every row has a label, so nothing is left to chance.", ...absent.map((label) => `None is ${label}.`)];
  const claims = findings.map(({ claim }) => claim).join(", and ");
  return [`With ${percent(goal.certainty, 3)} certainty, ${claims}.`, ...findings.map(({ caveat }) => caveat)];
}

/** The last target's shares rest on the most labels. */
function figuresOf(findings: Finding[]): Figures {
  const { shares = [], groups, differences } = findings.findLast((one) => one.shares) ?? {};
  const found = findings.some((one) => one.found) ? Object.assign({}, ...findings.map((one) => one.found)) : undefined;
  return defined({ shares, groups, differences, found });
}

/** The unread rows that keep what was learned from another reviewer. */
function learnedEarlier({ state, parts }: Review): number[] {
  return parts.source.items.flatMap(({ carried }, row) =>
    carried?.answeredBy === "learned" && !state.labels.has(row) ? row : [],
  );
}

/** The model is not asked about a row that a person has labelled, and might well differ there. */
function modelText(byPeople: number): string {
  const caveat = "That is agreement with a model, and doesn't show that the rows are right.";
  return byPeople > 0 ? `${caveat} On ${counted(byPeople, "row")}, a person's label counts in its place.` : caveat;
}

function workText(counts: Pick<Outcome, "read" | "corrected" | "skipped" | "learned">, hasAnswers: boolean): string {
  const { read, corrected, skipped, learned } = counts;
  const were = (count: number) => counted(count, "was", "were");
  const fixed = hasAnswers ? `${skipped > 0 ? "," : " and"} ${were(corrected)} corrected` : "";
  const rest = skipped > 0 ? `${fixed} and ${were(skipped)} skipped` : fixed;
  const taught = learned > 0 ? ` ${counted(learned, "unread row")} took a learned answer.` : "";
  return `${counted(read, "row was", "rows were")} read${rest}.${taught}`;
}
