import { EventEmitter } from "node:events";
import { userInfo } from "node:os";
import { basename } from "node:path";
import { inputError, messageOf } from "../core/errors.js";
import type { Attachment } from "../core/model.js";
import { answerKey } from "../review/job.js";
import type { OpenReview } from "../review/open.js";
import { type Outcome, outcomeOf } from "../review/outcome.js";
import { skippedRows } from "../review/state.js";
import { createSerialQueue } from "../util/async.js";
import { fingerprint } from "../util/random.js";
import { checkLabel } from "./check-label.js";
import { Handout } from "./handout.js";
import type { Desk } from "./server.js";
import { formFor, showDecision, showRow } from "./show-row.js";
import type { Action, View } from "./view.js";

const RECENT = 5;

/** An account in a container may have no name. */
function ownName(): string | undefined {
  try {
    return userInfo().username;
  } catch {
    return undefined;
  }
}

/**
 * People at the review of a file: one alone, or a team whose names are given as `reviewer`. It emits "written" when the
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

  constructor(readonly opened: OpenReview) {
    super();
  }

  get isFinished(): boolean {
    return this.#isWritten && this.opened.review.progress.phase === "done";
  }

  get outcome(): Outcome {
    return outcomeOf(this.opened.review);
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
      else if (action.type === "write") review.retry();
      else this.#undo(action.type === "undo" ? [action.row] : skippedRows(review.state).toReversed(), reviewer);
      this.#isWritten &&= review.progress.phase === "done" && action.type !== "label";
      this.#problem = undefined;
    });
  }

  view(reviewer?: string): View {
    const { review, source, output, store } = this.opened;
    const { state, progress } = review;
    const isStopped = this.#isStopped || this.#resting.has(reviewer);
    if (progress.phase === "done" && !isStopped) this.#handout.release(reviewer);
    const next = isStopped ? undefined : this.#handout.take(reviewer, this.#dueFor(reviewer));
    const own = [...state.labels].filter(([, label]) => reviewer === undefined || label.reviewer === reviewer);
    const recent = own.slice(-RECENT).reverse();
    return {
      name: basename(source.name),
      output,
      reviewer,
      others: this.#handout.present.flatMap((name) => (name === reviewer ? [] : (name ?? []))),
      goal: review.parts.goal ?? source.queue?.kind ?? "flagged",
      guesses: source.guesses,
      phase: progress.phase,
      total: source.items.length,
      labelled: state.labels.size,
      skipped: skippedRows(state).length,
      left: review.rowsLeft,
      row: next === undefined ? undefined : showRow(source, next, state),
      turn: next === undefined ? undefined : this.#turnOf(next),
      isWaiting: next === undefined && progress.due.length > 0,
      recent: recent.map(([row, label]) => showDecision(source, row, label)),
      outcome: this.#isWritten ? this.outcome : undefined,
      isStale: Boolean(review.parts.goal) && !this.#isWritten && store.entries.some(({ type }) => type === "output"),
      problem: this.#problem ?? review.problem,
      isStopped,
    };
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

  /** It tells nothing of how often the row was answered. */
  #turnOf(row: number): string {
    const { state, parts } = this.opened.review;
    return fingerprint(
      parts.job.ids[row],
      parts.job.answers[row],
      state.labels.get(row)?.time,
      state.undone.get(row)?.time,
    );
  }

  #dueFor(reviewer?: string): number[] {
    const { progress, state } = this.opened.review;
    const others = this.#handout.present.filter((name) => name !== reviewer);
    if (others.length === 0) return progress.due;
    return progress.due.filter((row) => !(state.undone.has(row) && others.includes(this.#undoers.get(row))));
  }

  #label({ row, answer, turn }: Extract<Action, { type: "label" }>, reviewer?: string): void {
    const { review, source } = this.opened;
    const { state } = review;
    const [name, last] = [reviewer ?? this.#ownName, state.labels.get(row)];
    const isAsked = this.#handout.rowOf(reviewer) === row || this.#dueFor(reviewer).includes(row);
    if (isAsked && (turn === undefined || turn === this.#turnOf(row))) {
      const { form, suggestion } = showRow(source, row, state);
      review.give(row, checkLabel(answer, form), { by: "person", reviewer: name, suggested: suggestion !== undefined });
      this.#handout.release(reviewer);
      return;
    }
    if (!last) throw inputError("That row is not one to read now, so this answer was not saved.");
    if (last.reviewer !== name) throw inputError(`${last.reviewer} answered that row first, so yours was not saved.`);
    // A page that got no reply sends its answer again. Any other must not replace the first in silence.
    if (answerKey(last.answer) !== answerKey(checkLabel(answer, formFor(source, row, state))))
      throw inputError("You had answered that row already, perhaps in another tab. This answer was not saved.");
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
