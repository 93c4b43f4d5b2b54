import { EventEmitter } from "node:events";
import { userInfo } from "node:os";
import { basename } from "node:path";
import { inputError, messageOf } from "../core/errors.js";
import type { OpenReview } from "../review/open.js";
import { type Outcome, outcomeOf } from "../review/outcome.js";
import { skippedRows } from "../review/state.js";
import { createSerialQueue } from "../util/async.js";
import { checkLabel } from "./check-label.js";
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

/** A person at a review. It emits "written" when the finished output is in place, and "stop". */
export class Session extends EventEmitter {
  readonly #inTurn = createSerialQueue();
  readonly #reviewer = ownName();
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

  /** Resolves when there is something to show: a row, the end, or a problem. */
  async ready(): Promise<void> {
    const { review } = this.opened;
    await review.ready();
    await this.#inTurn(async () => {
      if (review.progress.phase === "done" && !this.#isWritten && !this.#problem) await this.#write();
    });
  }

  act(action: Action): Promise<void> {
    return this.#inTurn(async () => {
      const { review, source } = this.opened;
      const { state, progress } = review;
      if (this.#isStopped) return;
      if (action.type === "stop") return this.#stop();
      if (action.type === "label") {
        // A second tab may still show a row that is done with. Its label must not replace the first in silence.
        if (!progress.due.includes(action.row))
          throw inputError("That row was dealt with in another tab, so this answer was not saved.");
        const form = formFor(source, action.row, state);
        const suggested = !form.choices && source.items[action.row]?.answer !== null;
        review.give(action.row, checkLabel(action.answer, form), { by: "person", reviewer: this.#reviewer, suggested });
      } else if (action.type === "write") review.retry();
      else review.undo(action.type === "undo" ? [action.row] : skippedRows(state).toReversed());
      this.#isWritten &&= review.progress.phase === "done" && action.type !== "label";
      this.#problem = undefined;
    });
  }

  view(): View {
    const { review, source, output } = this.opened;
    const { state, progress } = review;
    const [next] = progress.due;
    const recent = [...state.labels].slice(-RECENT).reverse();
    return {
      name: basename(source.name),
      output,
      goal: review.parts.goal ?? source.queue?.kind ?? "flagged",
      guesses: source.guesses,
      phase: progress.phase,
      total: source.items.length,
      labelled: state.labels.size,
      skipped: skippedRows(state).length,
      left: review.rowsLeft,
      row: next === undefined ? undefined : showRow(source, next, state),
      recent: recent.map(([row, label]) => showDecision(source, row, label)),
      outcome: this.#isWritten ? this.outcome : undefined,
      problem: this.#problem ?? review.problem,
      isStopped: this.#isStopped,
    };
  }

  async #stop(): Promise<void> {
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
