import { EventEmitter } from "node:events";
import { basename } from "node:path";
import { inputError, messageOf } from "../core/errors.js";
import type { Attachment } from "../core/model.js";
import { warningOf } from "../review/agreement.js";
import { expectationOf } from "../review/expect.js";
import { answerKey } from "../review/job.js";
import type { OpenReview } from "../review/open.js";
import { noticesOf, type Outcome, outcomeOf } from "../review/outcome.js";
import { canRelabel, checkRelabel, type Relabel } from "../review/relabel.js";
import { differenceAt, type Label, skippedRows } from "../review/state.js";
import { createSerialQueue } from "../util/async.js";
import { fingerprint } from "../util/random.js";
import { ownName } from "./addresses.js";
import { answersOf, likelyFor, toSettle } from "./answers.js";
import { checkLabel } from "./check-label.js";
import { Handout } from "./handout.js";
import type { Desk } from "./server.js";
import { formFor, showRow } from "./show-row.js";
import type { Action, Decision, View } from "./view.js";

const RECENT = 5;

/**
 * People at the review of a file: one alone, or a team. It emits "written" when the
 * finished output is in place, and "stop".
 */
export class Session extends EventEmitter implements Desk {
  readonly #inTurn = createSerialQueue();
  readonly #ownName = ownName();
  readonly #handout = new Handout((row) => this.#turnOf(row));
  /** Those of a team who have stopped for now. */
  readonly #resting = new Set<string | undefined>();
  /** Who took each row back. It is theirs while they are there. */
  readonly #undoers = new Map<number, string | undefined>();
  #isWritten = false;
  #isStopped = false;
  #problem?: string;

  constructor(
    readonly opened: OpenReview,
    readonly team: string[] = [],
  ) {
    super();
  }

  get isFinished(): boolean {
    return this.#isWritten && this.opened.review.progress.phase === "done";
  }

  get outcome(): Outcome {
    return outcomeOf(this.opened.review);
  }

  get warnings(): string[] {
    const { review } = this.opened;
    return [warningOf(review) ?? [], review.progress.phase === "done" ? [] : noticesOf(review)].flat();
  }

  async ready(): Promise<void> {
    await this.opened.review.ready();
    await this.#inTurn(async () => {
      if (this.opened.review.progress.phase === "done" && !this.#isWritten && !this.#problem) await this.#write();
    });
  }

  act(action: Action, reviewer?: string): Promise<void> {
    return this.#inTurn(async () => {
      const { review } = this.opened;
      if (action.type === "stop") return this.#leave(reviewer);
      if (this.#isStopped) throw inputError("The review was stopped, so that was not saved.");
      this.#resting.delete(reviewer);
      if (action.type === "label") this.#label(action, reviewer);
      else if (action.type === "relabel") this.#relabel(action);
      else if (action.type === "write") review.retry();
      else this.#undo(action.type === "undo" ? [action.row] : skippedRows(review.state).toReversed(), reviewer);
      this.#isWritten &&= this.opened.review.progress.phase === "done" && !["label", "relabel"].includes(action.type);
      this.#problem = undefined;
    });
  }

  view(reviewer?: string, showing?: number): View {
    const { review, source, output, store } = this.opened;
    const { state, progress } = review;
    const isStopped = this.#isStopped || this.#resting.has(reviewer);
    if (progress.phase === "done" && !isStopped) this.#handout.release(reviewer);
    const next = isStopped ? undefined : this.#handout.take(reviewer, this.#dueFor(reviewer), showing);
    return {
      name: basename(source.name),
      output,
      reviewer,
      others: this.#handout.present.flatMap((name) => (name === reviewer ? [] : (name ?? []))),
      goal: review.parts.goal ?? source.queue?.kind ?? "flagged",
      guesses: source.guesses,
      expectation: progress.phase === "learn" || progress.phase === "check" ? expectationOf(review) : undefined,
      phase: progress.phase,
      total: source.items.length,
      labelled: state.labels.size,
      skipped: skippedRows(state).length,
      left: review.rowsLeft,
      ...(next !== undefined && this.#asking(next)),
      isWaiting: next === undefined && progress.due.length > 0,
      labels: canRelabel(source) ? formFor(source, 0, state).choices : undefined,
      warnings: this.warnings,
      status: review.parts.targets.flatMap((target) => target.status?.(state) ?? []),
      recent: this.answers("", RECENT, reviewer),
      outcome: this.#isWritten ? this.outcome : undefined,
      isStale: Boolean(review.parts.goal) && !this.#isWritten && store.entries.some(({ type }) => type === "output"),
      problem: this.#problem ?? review.problem,
      isStopped,
    };
  }

  /** Answers from before there was this team are everyone's to change. */
  answers(search: string, count: number, reviewer?: string): Decision[] {
    const isOwn = (label: Label) => label.reviewer === reviewer || !this.team.includes(label.reviewer ?? "");
    return answersOf(this.opened.review, isOwn, count, search);
  }

  file(row: number, position: number): Attachment | undefined {
    const { source } = this.opened;
    const name = source.items[row]?.files?.[position];
    return name === undefined ? undefined : source.attachment(name);
  }

  /** Ends it for everyone. */
  stop(): Promise<void> {
    return this.#inTurn(() => this.#stop());
  }

  #asking(index: number): Pick<View, "row" | "turn" | "settle" | "note"> {
    const { review, source } = this.opened;
    const row = showRow(source, index, review.state);
    return {
      row: { ...row, likely: likelyFor(review, index, row.form.choices) },
      turn: this.#turnOf(index),
      settle: toSettle(review, index),
      note: review.state.undone.get(index)?.note,
    };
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
    const others = this.#handout.present.filter((name) => name !== reviewer);
    const isOwnRepeat = (row: number) => state.labels.get(row)?.reviewer === reviewer && !differenceAt(state, row);
    const isAnothers = (row: number) => state.undone.has(row) && others.includes(this.#undoers.get(row));
    const due = progress.due.filter((row) => !isOwnRepeat(row) && !isAnothers(row));
    return due.length + others.length === 0 && !progress.target ? progress.due : due;
  }

  #label({ row, answer, turn, note }: Extract<Action, { type: "label" }>, reviewer?: string): void {
    const { review, source } = this.opened;
    const { state } = review;
    const name = reviewer ?? this.#ownName;
    // A page that names its turn has shown the row, if only before a restart.
    const isAsked =
      turn === undefined
        ? this.#handout.rowOf(reviewer) === row || (!state.labels.has(row) && review.progress.due.includes(row))
        : turn === this.#turnOf(row);
    if (isAsked) {
      const { form, suggestion } = showRow(source, row, state);
      const given = { reviewer: name, suggested: suggestion !== undefined, note: note?.trim() || undefined };
      review.give(row, checkLabel(answer, form), { by: "person", ...given });
      this.#handout.release(reviewer);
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

  #relabel(asked: Relabel): void {
    const { review, source } = this.opened;
    const offered = formFor(source, 0, review.state).choices?.map(({ label }) => label) ?? [];
    this.opened.relabel(checkRelabel(review, offered, asked));
  }

  #undo(rows: number[], reviewer?: string): void {
    this.opened.review.undo(rows);
    for (const row of rows) this.#undoers.set(row, reviewer);
    this.#handout.release(reviewer);
  }

  /** One of a team ends only their own sitting, unless the work is done and they are the last. */
  async #leave(reviewer?: string): Promise<void> {
    this.#handout.leave(reviewer);
    if (reviewer === undefined || (this.isFinished && this.#handout.present.length === 0)) await this.#stop();
    else this.#resting.add(reviewer);
  }

  async #stop(): Promise<void> {
    if (this.#isStopped) return;
    const { review } = this.opened;
    // A sample or a queue is of use before its end. A file that doesn't meet its goal yet is not.
    const isWorthWriting = review.parts.goal ? review.progress.phase === "done" : review.state.labels.size > 0;
    if (isWorthWriting && !this.#isWritten) await this.#write();
    review.close();
    this.#isStopped = true;
    this.emit("stop");
  }

  async #write(): Promise<void> {
    try {
      await this.opened.write();
      this.#isWritten = true;
      if (this.isFinished) this.emit("written");
    } catch (error) {
      this.#problem = messageOf(error);
    }
  }
}
