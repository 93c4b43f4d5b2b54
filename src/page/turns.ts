import { inputError } from "../core/errors.js";
import { answerKey } from "../review/job.js";
import type { OpenReview } from "../review/open.js";
import { differenceAt } from "../review/state.js";
import { fingerprint } from "../util/random.js";
import { ownName } from "./addresses.js";
import { likelyFor, toSettle } from "./answers.js";
import { checkLabel } from "./check-label.js";
import { Handout } from "./handout.js";
import { formFor, showRow } from "./show-row.js";
import type { Action, View } from "./view.js";

/** Asks each person about a row, and takes an answer only for the asking that it was meant for. */
export class Turns {
  readonly handout = new Handout((row) => this.#turnOf(row));
  readonly #ownName = ownName();
  /** Who took each row back. It is theirs while they are there. */
  readonly #undoers = new Map<number, string | undefined>();

  constructor(
    readonly opened: OpenReview,
    readonly team: string[],
  ) {}

  next(reviewer?: string, showing?: number): Pick<View, "row" | "turn" | "settle" | "note"> | undefined {
    const { review, source } = this.opened;
    if (review.progress.phase === "done") this.handout.release(reviewer);
    const index = this.handout.take(reviewer, this.#dueFor(reviewer), showing);
    if (index === undefined) return undefined;
    const [row, settle] = [showRow(source, index, review.state), toSettle(review, index)];
    // A form that began at the model's answer again would lose the corrections that both made.
    const earlier = settle && !row.isBlind ? settle[0]?.answer : row.earlier;
    return {
      row: { ...row, earlier, likely: likelyFor(review, index, row.form.choices) },
      turn: this.#turnOf(index),
      settle,
      note: review.state.undone.get(index)?.note,
    };
  }

  label({ row, answer, turn, note }: Extract<Action, { type: "label" }>, reviewer?: string): void {
    const { review, source } = this.opened;
    const { state } = review;
    const name = reviewer ?? this.#ownName;
    // A page that names its turn has shown the row, if only before a restart.
    const isAsked =
      turn === undefined
        ? this.handout.rowOf(reviewer) === row || (!state.labels.has(row) && review.progress.due.includes(row))
        : turn === this.#turnOf(row);
    if (isAsked) {
      const { form, suggestion } = showRow(source, row, state);
      const given = { reviewer: name, suggested: suggestion !== undefined, note: note?.trim() || undefined };
      review.give(row, checkLabel(answer, form), { by: "person", ...given });
      this.handout.release(reviewer);
      return;
    }
    const all = state.labels.has(row) ? state.log.filter((one) => one.row === row) : [];
    const own = all.findLast((one) => one.reviewer === name);
    if (all.length === 0) throw inputError("That row is not one to read now, so this answer was not saved.");
    if (!own) throw inputError(`${all.at(-1)?.reviewer} answered that row first, so yours was not saved.`);
    // A page that got no reply sends its answer again. Any other must not replace the first in silence.
    if (answerKey(own.answer) !== answerKey(checkLabel(answer, formFor(source, row, state))))
      throw inputError("You had answered that row already, perhaps in another tab. This answer was not saved.");
  }

  undo(rows: number[], reviewer?: string): void {
    this.opened.review.undo(rows);
    for (const row of rows) this.#undoers.set(row, reviewer);
    this.handout.release(reviewer);
  }

  /** It tells nothing of how often the row was answered. */
  #turnOf(row: number): string {
    const { state, parts } = this.opened.review;
    const times = [state.labels.get(row), state.undone.get(row), state.seconds.get(row)?.second].map(
      (one) => one?.time,
    );
    return fingerprint(parts.job.ids[row], parts.source.judgesAnswers && parts.job.answers[row], times);
  }

  /** A repeat is for another of the team. It goes to the same person only when nothing and nobody else is left. */
  #dueFor(reviewer?: string): number[] {
    const { progress, state } = this.opened.review;
    if (this.team.length < 2) return progress.due;
    const others = this.handout.present.filter((name) => name !== reviewer);
    const isOwnRepeat = (row: number) => state.labels.get(row)?.reviewer === reviewer && !differenceAt(state, row);
    const isAnothers = (row: number) => state.undone.has(row) && others.includes(this.#undoers.get(row));
    const due = progress.due.filter((row) => !isOwnRepeat(row) && !isAnothers(row));
    return due.length + others.length === 0 && !progress.target ? progress.due : due;
  }
}
