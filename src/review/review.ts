// The one review loop. Targets say which rows are due, reviewers of any kind give labels, and the planner takes turns with them.
import { messageOf } from "../core/errors.js";
import { isLabel } from "../records/label.js";
import type { Json } from "../util/json.js";
import { at } from "../util/lists.js";
import { verdictsOn } from "./answers/claims.js";
import { agreeOn, keyFinder } from "./answers/equal.js";
import type { Job } from "./job.js";
import type { Repeats } from "./repeats.js";
import type { Source } from "./source.js";
import { type Answer, apply, differenceAt, type Event, type Given, newState, type State } from "./state.js";
import type { Goal, Planner } from "./targets/table.js";
import type { Progress, Target } from "./targets/target.js";

/** An event as it is kept. A label's key depends on the model's answer, which may be another next time. */
export type Kept = Exclude<Event, Answer> | Omit<Answer, "key">;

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
  /** Present where people work toward a goal. */
  repeats?: Repeats;
}

export interface Standing extends Progress {
  /** The first that is not done. */
  target?: Target;
  /** Those of the due rows that come again because their labels seem unlikely. */
  looks?: number[];
  /** Only people's slips keep the goal from being met. */
  isShort?: boolean;
}

export class Review {
  readonly state: State = newState();
  /** Why no step could be planned. The next event tries again. */
  problem?: string;
  readonly #keyOf: (row: number, answer: Json) => string | null;
  #standing?: Standing;
  #planning?: Promise<void>;
  #isClosed = false;

  constructor(readonly parts: ReviewParts) {
    this.#keyOf = keyFinder(parts.source);
    for (const [row, { reviewed }] of parts.source.items.entries()) {
      if (!reviewed) continue;
      const { answer, answeredBy, reviewer, provenance: { time, suggested, note } = {} } = reviewed;
      if (isLabel(answeredBy))
        this.#apply({ type: "label", row, answer, by: answeredBy, reviewer, time, suggested, note, isBrought: true });
      // A row that was skipped before is asked again, like one that was taken back.
      else this.state.undone.set(row, { answer: null, key: null, by: "person", reviewer, note });
    }
    for (const event of parts.journal?.events ?? []) this.#apply(event);
  }

  get progress(): Standing {
    this.#standing ??= this.#withRowsAgain(this.#byTargets());
    return this.#standing;
  }

  /** Undefined until there is something to estimate it from. */
  get rowsLeft(): number | undefined {
    const { state, parts, progress } = this;
    if (progress.phase === "done") return 0;
    const left = parts.targets.map((target) => target.rowsLeft(state, target.progress(state)));
    if (left.includes(undefined)) return undefined;
    const most = Math.max(0, ...(left as number[]));
    return Math.max(progress.due.length, most + (parts.repeats?.owed(state, most) ?? 0));
  }

  /** The name of the random draw that chose a row, if one did. Such a row measures the model. */
  drawOf(row: number): string | undefined {
    return this.parts.targets.map((target) => target.drawOf(this.state, row)).find(Boolean);
  }

  /** An answer of null skips the row. One for a row that has a label is a second answer, unless it settles a difference. */
  give(row: number, answer: Json, given: Omit<Given, "time" | "draw">): void {
    const isSecond = this.parts.repeats && this.state.labels.has(row) && !differenceAt(this.state, row);
    const isLook = (isSecond && this.progress.looks?.includes(row)) || undefined;
    const claims = verdictsOn(at(this.parts.source.items, row), answer);
    const [time, draw] = [new Date().toISOString(), this.drawOf(row)];
    this.#save([{ type: isSecond ? "second" : "label", row, answer, ...given, time, draw, claims, isLook }]);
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

  #byTargets(): Standing {
    const { state, parts } = this;
    const all = parts.targets.map((target) => ({ ...target.progress(state), target }));
    const unmet = all.filter(({ isMet }) => isMet === false);
    const flawless = { ...state, seconds: new Map() };
    // Once skips keep one target from being met, no other row is worth reading.
    if (unmet.some(({ target }) => target.progress(flawless).isMet === false))
      return { phase: "done", due: [], isMet: false };
    const isMet = all.every((one) => one.isMet);
    return all.find(({ phase }) => phase !== "done") ?? { phase: "done", due: [], isMet, isShort: unmet.length > 0 };
  }

  /** Rows that were taken back come first, and then differences to settle. Repeats come among the targets' own rows. */
  #withRowsAgain(standing: Standing): Standing {
    const { state, parts } = this;
    const { phase, due, target, isShort } = standing;
    const differing = parts.repeats ? [...state.seconds.keys()].filter((row) => differenceAt(state, row)) : [];
    const first = [...state.undone.keys()].reverse().concat(differing);
    const isLost = phase === "done" && !standing.isMet && !isShort;
    const { repeats = [], looks = [] } = (!isLost && parts.repeats?.due(state, { isAtEnd: !target, isShort })) || {};
    const again = repeats.concat(looks);
    if (first.length + again.length === 0) return standing;
    const isTime = state.log.slice(-2).every(({ type }) => type === "label");
    const all = isTime ? first.concat(again, due) : first.concat(due, again);
    return { phase: phase === "done" ? "finish" : phase, due: all, target, looks, isShort };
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
    const keyed = "answer" in event ? { ...event, key: this.#keyOf(event.row, event.answer) } : event;
    apply(this.state, keyed, (row, first, second) => agreeOn(this.parts.source, row, first, second));
    this.#standing = undefined;
  }
}
