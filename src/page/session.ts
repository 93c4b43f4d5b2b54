import { EventEmitter } from "node:events";
import { basename } from "node:path";
import { inputError, messageOf } from "../core/errors.js";
import type { Attachment } from "../core/model.js";
import { warningOf } from "../review/agreement.js";
import { expectationOf } from "../review/expect.js";
import type { OpenReview } from "../review/open.js";
import { noticesOf, type Outcome, outcomeOf } from "../review/outcome.js";
import { canRelabel, checkRelabel, type Relabel } from "../review/relabel.js";
import { type Label, skippedRows } from "../review/state.js";
import { createSerialQueue } from "../util/async.js";
import { answersOf } from "./answers.js";
import type { Desk } from "./server.js";
import { formFor } from "./show-row.js";
import { Turns } from "./turns.js";
import type { Action, Decision, View } from "./view.js";

const RECENT = 5;

/** People at the review of a file, alone or as a team. It emits "written" when the finished output is in place, and "stop". */
export class Session extends EventEmitter implements Desk {
  readonly #inTurn = createSerialQueue();
  readonly #turns: Turns;
  /** Those of a team who have stopped for now. */
  readonly #resting = new Set<string | undefined>();
  #isWritten = false;
  #isStopped = false;
  #problem?: string;

  constructor(
    readonly opened: OpenReview,
    readonly team: string[] = [],
  ) {
    super();
    this.#turns = new Turns(opened, team);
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
      if (action.type === "label") this.#turns.label(action, reviewer);
      else if (action.type === "relabel") this.#relabel(action);
      else if (action.type === "write") review.retry();
      else this.#turns.undo(action.type === "undo" ? [action.row] : skippedRows(review.state).toReversed(), reviewer);
      this.#isWritten &&= this.opened.review.progress.phase === "done" && !["label", "relabel"].includes(action.type);
      this.#problem = undefined;
    });
  }

  view(reviewer?: string, showing?: number): View {
    const { review, source, output, store } = this.opened;
    const { state, progress } = review;
    const isStopped = this.#isStopped || this.#resting.has(reviewer);
    const asked = isStopped ? undefined : this.#turns.next(reviewer, showing);
    const wasWritten = store.entries.some((entry) => entry.type === "output" && entry.name === basename(output));
    return {
      name: basename(source.name),
      output,
      reviewer,
      others: this.#turns.handout.present.flatMap((name) => (name === reviewer ? [] : (name ?? []))),
      goal: review.parts.goal ?? source.queue?.kind ?? "flagged",
      guesses: source.guesses,
      expectation:
        progress.phase === "learn" || progress.phase === "check" ? expectationOf(review)?.sentence : undefined,
      phase: progress.phase,
      total: source.items.length,
      labelled: state.labels.size,
      skipped: skippedRows(state).length,
      left: review.rowsLeft,
      ...asked,
      isWaiting: !asked && progress.due.length > 0,
      labels: canRelabel(source) ? formFor(source, 0, state).choices : undefined,
      warnings: this.warnings,
      status: review.parts.targets.flatMap((target) => target.status?.(state) ?? []),
      recent: this.answers("", RECENT, reviewer),
      outcome: this.#isWritten ? this.outcome : undefined,
      isStale: Boolean(review.parts.goal) && !this.#isWritten && wasWritten,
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

  #relabel(asked: Relabel): void {
    const { review, source } = this.opened;
    const offered = formFor(source, 0, review.state).choices?.map(({ label }) => label) ?? [];
    this.opened.relabel(checkRelabel(review, offered, asked));
  }

  /** One of a team ends only their own sitting, unless the work is done and they are the last. */
  async #leave(reviewer?: string): Promise<void> {
    this.#turns.handout.leave(reviewer);
    if (reviewer === undefined || (this.isFinished && this.#turns.handout.present.length === 0)) await this.#stop();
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
