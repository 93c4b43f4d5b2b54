// The one review loop. Targets say which rows are due, reviewers of any kind give labels, and the planner takes turns with them.
import { messageOf } from "../core/errors.js";
import { isLabel } from "../records/label.js";
import type { Json } from "../util/json.js";
import { at } from "../util/lists.js";
import { verdictsOn } from "./answers/claims.js";
import { keyFinder } from "./answers/equal.js";
import type { Job } from "./job.js";
import type { Source } from "./source.js";
import { apply, type Event, type Given, newState, type State } from "./state.js";
import type { Goal, Planner } from "./targets/table.js";
import type { Progress, Target } from "./targets/target.js";

/** An event as it is kept. A label's key depends on the model's answer, which may be another next time. */
export type Kept = Exclude<Event, { type: "label" }> | Omit<Extract<Event, { type: "label" }>, "key">;

export interface Journal {
  events: Kept[];
  /** The events are safe when this returns. */
  add(events: Kept[]): void;
}

export interface ReviewParts {
  source: Source;
  job: Job;
  /** Absent if the source's queue is labelled. */
  goal?: Goal;
  targets: Target[];
  plan: Planner;
  journal?: Journal;
}

export class Review {
  readonly state: State = newState();
  /** Why no step could be planned. The next event tries again. */
  problem?: string;
  readonly #keyOf: (row: number, answer: Json) => string | null;
  #standing?: Progress & { target?: Target };
  #planning?: Promise<void>;
  #isClosed = false;

  constructor(readonly parts: ReviewParts) {
    this.#keyOf = keyFinder(parts.source);
    for (const [row, { reviewed }] of parts.source.items.entries()) {
      if (!reviewed) continue;
      const { answer, answeredBy, reviewer, provenance: { time, suggested } = {} } = reviewed;
      if (isLabel(answeredBy)) this.#apply({ type: "label", row, answer, by: answeredBy, reviewer, time, suggested });
      // A row that was skipped before is asked again, like one that was taken back.
      else this.state.undone.set(row, { answer: null, key: null, by: "person" });
    }
    for (const event of parts.journal?.events ?? []) this.#apply(event);
  }

  /** Where the first target that is not done stands. Rows that were taken back come before all others. */
  get progress(): Progress & { target?: Target } {
    if (this.#standing) return this.#standing;
    const again = [...this.state.undone.keys()].reverse();
    let isMet = true;
    for (const target of this.parts.targets) {
      const own = target.progress(this.state);
      isMet &&= own.isMet === true;
      if (own.phase === "done") continue;
      this.#standing = { phase: own.phase, due: again.concat(own.due), target };
      break;
    }
    this.#standing ??= again.length > 0 ? { phase: "finish", due: again } : { phase: "done", due: [], isMet };
    return this.#standing;
  }

  get rowsLeft(): number {
    const { state, parts } = this;
    const left = parts.targets.map((target) => target.rowsLeft(state, target.progress(state)));
    return Math.max(this.progress.due.length, ...left);
  }

  /** The name of the random draw that chose a row, if one did. Such a row measures the model. */
  drawOf(row: number): string | undefined {
    return this.parts.targets.map((target) => target.drawOf(this.state, row)).find(Boolean);
  }

  /** An answer of null skips the row. */
  give(row: number, answer: Json, given: Omit<Given, "time" | "draw">): void {
    const claims = verdictsOn(at(this.parts.source.items, row), answer);
    const [time, draw] = [new Date().toISOString(), this.drawOf(row)];
    this.#save([{ type: "label", row, answer, ...given, time, draw, claims }]);
  }

  undo(rows: number[]): void {
    this.#save(rows.filter((row) => this.state.labels.has(row)).map((row) => ({ type: "undo", row })));
  }

  /** Starts to plan the next step, if one is due. It resolves when there are rows to read, the end, or a problem. */
  async ready(): Promise<void> {
    for (this.#planAhead(); this.progress.due.length === 0 && this.#planning; this.#planAhead()) await this.#planning;
  }

  /** Lets it try to plan again. */
  retry(): void {
    this.problem = undefined;
  }

  /** A step that is still being planned is dropped. */
  close(): void {
    this.#isClosed = true;
  }

  #planAhead(): void {
    const isIdle = !this.#planning && !this.problem && !this.#isClosed;
    const lesson = isIdle && this.progress.target?.lesson?.(this.state);
    if (!lesson) return;
    this.#planning = this.parts
      .plan(lesson)
      .then((step) => void (this.#isClosed || this.#save([step])))
      .catch((error) => {
        this.problem = messageOf(error);
      })
      .finally(() => {
        this.#planning = undefined;
      });
  }

  /** Puts events in the journal, and only then into the state. */
  #save(events: Kept[]): void {
    if (events.length > 0) this.parts.journal?.add(events);
    for (const event of events) this.#apply(event);
    this.problem = undefined;
  }

  #apply(event: Kept): void {
    apply(this.state, event.type === "label" ? { ...event, key: this.#keyOf(event.row, event.answer) } : event);
    this.#standing = undefined;
  }
}
