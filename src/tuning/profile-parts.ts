import { endsOf } from "../answers/scale.js";
import { answerType } from "../answers/table.js";
import { inputError, option } from "../core/errors.js";
import { canonicalJson, display } from "../core/json.js";
import type { LabelledRow } from "../core/labelled.js";
import { at, defined, groupBy } from "../core/lists.js";
import type { Method } from "../core/method.js";
import type { Plan } from "../core/plan.js";
import type { Question } from "../core/question.js";
import { fieldKind } from "../core/result.js";
import { chanceOf, poolAsPlanned } from "../pool/mean.js";
import type { Conditions, Profile } from "../profiles/format.js";
import { withMethod } from "../rater/conditions.js";
import { type Outcome, poolingOf } from "../records/run.js";
import { independentRows, questionIdentity } from "../stats/independent.js";
import type { Scored } from "../stats/levels.js";

export function sharedTask(questions: Question[]): Profile["task"] {
  const shared = <T>(read: (question: Question) => T) =>
    new Set(questions.map((question) => canonicalJson(read(question) ?? null))).size === 1
      ? read(at(questions, 0))
      : undefined;
  const { type } = at(questions, 0);
  return defined({
    type,
    choices:
      answerType({ type }).needs === "choices"
        ? shared(({ choices }) =>
            choices.map(({ answer, description }) => defined({ label: String(answer), description })),
          )
        : undefined,
    scale: type === "scale" ? shared(({ choices }) => endsOf(choices)) : undefined,
    instruction: shared(({ instruction }) => instruction),
    system: shared(({ history }) => history.find(({ role }) => role === "system")?.content),
    schema: shared(({ schema }) => schema?.json),
  });
}

/** One row for each answer that has the field. The items of one list aren't independent, so they count as one. */
export function fieldRows(outcomes: Outcome[]): Map<string, Scored[]> {
  const perAnswer = outcomes.flatMap(({ fields = {} }) =>
    [...groupBy(Object.entries(fields), ([path]) => fieldKind(path))].map(([kind, entries]) => ({
      kind,
      confidence: Math.min(...entries.map(([, { confidence }]) => confidence)),
      correct: entries.every(([, { correct }]) => correct),
    })),
  );
  return groupBy(perAnswer, ({ kind }) => kind);
}

export function chanceOfRight(outcome: Outcome): number {
  const { variants = [], rightAnswers = [] } = outcome;
  const { distribution } = poolAsPlanned(
    variants.map(({ reading }) => reading),
    poolingOf(outcome),
  );
  return Math.max(0, ...rightAnswers.map((answer) => chanceOf(distribution, answer)));
}

/** A method and its conditions as a profile holds them. It lists its templates, to show which prompts were certified. */
export function asSaved(ran: Method, plan: Plan, conditions: Conditions): { method: Method; pins: Conditions } {
  const method = { ...ran, templates: ran.templates ?? plan.vary.templates };
  return { method, pins: withMethod(conditions, method) };
}

/** The rows that count as separate evidence. `groupBy` is the key that names a row's group. */
export function separateRows<T extends LabelledRow>(
  rows: T[],
  { groupBy: key, seed }: { groupBy?: string; seed?: number },
) {
  const groupOf = (row: T) => (key === undefined ? undefined : display(Object(row)[key] ?? "") || undefined);
  if (key !== undefined && rows.every((row) => groupOf(row) === undefined))
    throw inputError(`No row has a value for ${option("groupBy")}.`);
  const separate = independentRows<T>(rows, { identityOf: questionIdentity, groupOf, seed });
  const passages = separate.rows.flatMap(({ context, sharedContext }) =>
    context === sharedContext ? [] : (context ?? []),
  );
  const distinct = new Set(passages).size;
  if (key === undefined && distinct > 1 && distinct < passages.length) {
    const fix = `If new rows will have other passages, name their column with ${option("groupBy")}, or the bound is too hopeful.`;
    separate.warnings.push({
      code: "shared-passages",
      message: `${passages.length} rows share ${distinct} passages. ${fix}`,
    });
  }
  return separate;
}
