import { EventEmitter } from "node:events";
import { basename } from "node:path";
import { inputError, messageOf } from "../core/errors.js";
import type { Bound, Job } from "../review/job.js";
import { type Outcome, outcomeOf } from "../review/outcome.js";
import { nextLesson, type Planner } from "../review/planner.js";
import { type Progress, progressOf } from "../review/progress.js";
import { rowsLeft } from "../review/rows-left.js";
import type { Source } from "../review/source.js";
import { apply, type Event, newState, skippedRows } from "../review/state.js";
import { writeOutput } from "../review/store/output.js";
import type { Store } from "../review/store/store.js";
import { createSerialQueue } from "../util/async.js";
import { checkLabel } from "./check-label.js";
import { formFor, showDecision, showRow } from "./show-row.js";
import type { Action, View } from "./view.js";

export interface SessionParts {
  source: Source;
  job: Job;
  store: Store;
  output: string;
  /** Without these, the source's queue is labelled. */
  goal?: { bound: Bound; plan: Planner };
}

const RECENT = 5;

/** A review that a person is at. It emits "written" when the finished output is in place, and "stop". */
export class Session extends EventEmitter {
  readonly #state = newState();
  readonly #inTurn = createSerialQueue();
  #progress!: Progress;
  #planning?: Promise<void>;
  #isWritten = false;
  #isStopped = false;
  #problem?: string;

  constructor(readonly parts: SessionParts) {
    super();
    for (const [row, { isSettled, answer }] of parts.source.items.entries())
      if (isSettled && answer !== null) apply(this.#state, { type: "label", row, answer });
    for (const entry of parts.store.entries)
      if (entry.type !== "output" && entry.type !== "grown") apply(this.#state, entry);
    this.#save();
  }

  get isFinished(): boolean {
    return this.#isWritten && this.#progress.phase === "done";
  }

  get outcome(): Outcome {
    return outcomeOf(this.parts.job, this.parts.goal?.bound, this.#state);
  }

  /** Resolves when there is something to show: a row, the end, or a problem. */
  async ready(): Promise<void> {
    while (this.#progress.due.length === 0 && this.#planning) await this.#planning;
    await this.#inTurn(async () => {
      if (this.#progress.phase === "done" && !this.#isWritten && !this.#problem) await this.#write();
    });
  }

  act(action: Action): Promise<void> {
    return this.#inTurn(async () => {
      const { source, goal } = this.parts;
      if (this.#isStopped) return;
      if (action.type === "label") {
        // A second tab may still show a row that is done with. Its label must not replace the first in silence.
        if (!this.#progress.due.includes(action.row))
          throw inputError("That row was dealt with in another tab, so this answer was not saved.");
        this.#save({ ...action, answer: checkLabel(action.answer, formFor(source, action.row, this.#state)) });
      } else if (action.type === "undo") this.#save(...(this.#state.labels.has(action.row) ? [action] : []));
      else if (action.type === "unskip")
        this.#save(
          ...skippedRows(this.#state)
            .toReversed()
            .map((row) => ({ type: "undo" as const, row })),
        );
      else if (action.type === "write") this.#save();
      else {
        // A sample or a queue is of use before its end. A file that doesn't meet its bound yet is not.
        const isWorthWriting = goal ? this.#progress.phase === "done" : this.#state.labels.size > 0;
        if (isWorthWriting && !this.#isWritten) await this.#write();
        this.#isStopped = true;
        this.emit("stop");
      }
    });
  }

  view(): View {
    const { source, job, goal, output } = this.parts;
    const [state, progress] = [this.#state, this.#progress];
    const [next] = progress.due;
    const measures = (row: number) =>
      source.queue?.kind === "sample" ||
      [state.freeze?.check, state.rounds[0]?.rows].some((rows) => rows?.includes(row));
    const recent = [...state.labels].slice(-RECENT).reverse();
    return {
      name: basename(source.name),
      output,
      goal: goal?.bound ?? source.queue?.kind ?? "flagged",
      phase: progress.phase,
      total: source.items.length,
      labelled: state.labels.size,
      skipped: skippedRows(state).length,
      left: goal ? rowsLeft(job, goal.bound, state, progress) : progress.due.length,
      row: next === undefined ? undefined : showRow(source, next, state, measures(next)),
      recent: recent.map(([row, label]) => showDecision(source, row, label, measures(row))),
      outcome: this.#isWritten ? this.outcome : undefined,
      problem: this.#problem,
      isStopped: this.#isStopped,
    };
  }

  /** Puts events on the disk, and only then into the state. */
  #save(...events: Event[]): void {
    const { store, job, goal, source } = this.parts;
    const state = this.#state;
    if (events.length > 0) store.add(...events);
    for (const event of events) apply(state, event);
    this.#isWritten &&= events.length === 0;
    this.#problem = undefined;
    if (goal) this.#progress = progressOf(job, goal.bound, state);
    else {
      const open = (source.queue?.rows ?? []).filter((row) => !state.labels.has(row) && !state.undone.has(row));
      const due = [...state.undone.keys()].reverse().concat(open);
      this.#progress = { phase: due.length > 0 ? "finish" : "done", due };
    }
    const lesson = goal && !this.#planning && nextLesson(job, state);
    if (!lesson) return;
    this.#planning = goal
      .plan(lesson)
      .finally(() => {
        this.#planning = undefined;
      })
      .then((step) => void (this.#isStopped || this.#save(step)))
      .catch((error) => {
        this.#problem = messageOf(error);
      });
  }

  async #write(): Promise<void> {
    try {
      await writeOutput(this.parts, this.#state);
      this.#isWritten = true;
      if (this.isFinished) this.emit("written");
    } catch (error) {
      this.#problem = messageOf(error);
    }
  }
}
