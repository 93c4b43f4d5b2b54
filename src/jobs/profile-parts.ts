import { endsOf } from "../answers/scale.js";
import { answerType } from "../answers/table.js";
import { canonicalJson } from "../core/json.js";
import { at, defined, groupBy } from "../core/lists.js";
import { chanceOf, pool } from "../core/pool.js";
import type { Profile } from "../core/profile.js";
import type { Question } from "../core/question.js";
import { fieldKind } from "../core/result.js";
import type { Outcome } from "../core/run.js";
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

export function chanceOfRight({ variants = [], rightAnswers = [] }: Outcome): number {
  const { distribution } = pool(variants.map(({ reading }) => reading));
  return Math.max(0, ...rightAnswers.map((answer) => chanceOf(distribution, answer)));
}
