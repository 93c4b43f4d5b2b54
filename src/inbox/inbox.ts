// People at a live store: the same page as for a file, with rows that keep coming.
import { EventEmitter } from "node:events";
import { basename } from "node:path";
import { inputError } from "../core/errors.js";
import { ownName } from "../page/addresses.js";
import { matches } from "../page/answers.js";
import { checkLabel } from "../page/check-label.js";
import { Handout } from "../page/handout.js";
import type { Desk } from "../page/server.js";
import { showDecision, showRow } from "../page/show-row.js";
import type { Action, Decision, View } from "../page/view.js";
import { keyFinder } from "../review/answers/equal.js";
import type { Item } from "../review/source.js";
import { newState } from "../review/state.js";
import { factOf } from "../traffic/inbox-queue.js";
import { addLabel, exchangeAt, labelOf } from "../traffic/label-store.js";
import { auditsIn } from "../traffic/served-profiles.js";
import type { Database } from "../traffic/store-file.js";
import { counted } from "../util/format.js";
import { canonicalJson, display, type Json } from "../util/json.js";
import { auditProfiles } from "./audits.js";
import { attachmentOf, itemOf } from "./exchange-row.js";
import * as queue from "./queue.js";

const FOLLOW_MS = 200;
/** An audit waits this many times as long as the last one took, so that it never holds up the page for long. */
const AUDIT_PAUSE = 20;
const [RECENT, MOST_SEARCHED] = [5, 2000];
const WEEK_MS = 7 * 86_400_000;

/** A row's number on the page is its exchange's `seq`. It emits "stop", and "verdict" when a profile's has changed. */
export class Inbox extends EventEmitter implements Desk {
  readonly #ownName = ownName() ?? null;
  /** How often each row was taken back, and by whom. Such a row is theirs to answer first. */
  readonly #undone = new Map<number, { times: number; by?: string }>();
  /** The store doesn't say who set a row aside, so that is known only until a restart. */
  readonly #skips = new Map<number, queue.Answered & { by: string | null }>();
  readonly #handout = new Handout((seq) => this.#turnOf(seq));
  readonly #resting = new Set<string | undefined>();
  #timer?: NodeJS.Timeout;
  #audit = { isDue: true, notBefore: 0 };
  #labelled = 0;
  #isStopped = false;

  constructor(
    readonly path: string,
    private readonly database: Database,
    private readonly team: string[] = [],
  ) {
    super();
    void this.#follow();
  }

  async ready(): Promise<void> {}

  view(reviewer?: string, showing?: number): View {
    const { database } = this;
    const isStopped = this.#isStopped || this.#resting.has(reviewer);
    const waiting = queue.inState(database, "waiting", this.team.length + 1);
    const again = [...this.#undone].filter(
      ([seq, { by }]) => by === reviewer && queue.stateOf(database, seq) === "waiting",
    );
    const shown = showing && queue.stateOf(database, showing) === "waiting" ? [showing] : [];
    const due = [...again.map(([seq]) => seq).reverse(), ...waiting.map(({ seq }) => seq), ...shown];
    const seq = isStopped ? undefined : this.#handout.take(reviewer, due, showing);
    const left = queue.countIn(database, "waiting");
    const dropped = Date.now() - (factOf(database, "droppedAt") ?? 0) < WEEK_MS && factOf(database, "dropped");
    const others = this.#handout.present.flatMap((name) => (name === reviewer ? [] : (name ?? [])));
    const skipped = queue.countIn(database, "skipped");
    return {
      ...{ name: basename(this.path), output: this.path, reviewer, others, goal: "live", guesses: [], phase: "finish" },
      ...{ total: left + this.#labelled, labelled: this.#labelled + skipped, skipped, left, isStopped },
      ...(seq !== undefined && this.#asking(seq)),
      inbox: { minutes: waiting[0] && Math.floor((Date.now() - waiting[0].time) / 60_000), audits: auditsIn(database) },
      isWaiting: seq === undefined && left > 0,
      warnings: dropped
        ? [`The store's limits have deleted ${counted(dropped, "exchange")} that had no answer yet.`]
        : [],
      recent: this.answers("", RECENT, reviewer),
    };
  }

  async act(action: Action, reviewer?: string): Promise<void> {
    if (action.type === "stop") {
      this.#handout.leave(reviewer);
      return reviewer === undefined ? this.stop() : void this.#resting.add(reviewer);
    }
    this.#resting.delete(reviewer);
    if (action.type === "label") this.#label(action, reviewer ?? this.#ownName);
    else if (action.type === "unskip") queue.unskip(this.database);
    else if (action.type === "undo") {
      // Its label stands until another takes its place, since the application may have read it.
      queue.setState(this.database, action.row, "waiting");
      this.#undone.set(action.row, { times: (this.#undone.get(action.row)?.times ?? 0) + 1, by: reviewer });
    } else if (action.type !== "write") throw inputError("A live service's labels are set by its requests.");
    this.#handout.release(reviewer);
    this.#audit.isDue = true;
  }

  answers(search: string, count: number, reviewer?: string): Decision[] {
    const { database } = this;
    const name = reviewer ?? this.#ownName;
    for (const seq of this.#skips.keys()) if (queue.stateOf(database, seq) !== "skipped") this.#skips.delete(seq);
    const skips = [...this.#skips.values()].filter(({ by }) => by === name).reverse();
    const all = [...skips, ...queue.labelsBy(database, name, search ? MOST_SEARCHED : count)];
    const found: Decision[] = [];
    for (const answered of all.sort((a, b) => b.time - a.time)) {
      if (found.length === count) break;
      found.push(...this.#decision(answered, search));
    }
    return found;
  }

  file(seq: number, position: number) {
    const name = this.#sourceOf(seq)?.items[0]?.files?.[position];
    return name === undefined ? undefined : attachmentOf(name);
  }

  stop(): void {
    clearTimeout(this.#timer);
    this.#isStopped = true;
    this.emit("stop");
  }

  async #follow(): Promise<void> {
    let hasMore = false;
    try {
      hasMore = queue.queueMore(this.database);
      if (this.#audit.isDue && Date.now() >= this.#audit.notBefore) await this.#auditNow();
    } catch (error) {
      if (!this.#isStopped) this.emit("trouble", error);
    }
    if (!this.#isStopped) this.#timer = setTimeout(() => this.#follow(), hasMore ? 5 : FOLLOW_MS);
  }

  async #auditNow(): Promise<void> {
    const [start, before] = [Date.now(), auditsIn(this.database)];
    this.#audit.isDue = false;
    await auditProfiles(this.database);
    this.#audit.notBefore = Date.now() + AUDIT_PAUSE * (Date.now() - start);
    for (const one of auditsIn(this.database))
      if (one.verdict !== before.find(({ profile }) => profile === one.profile)?.verdict) this.emit("verdict", one);
  }

  /** An exchange as a source of one row. Undefined if it has been deleted. */
  #sourceOf(seq: number) {
    const stored = exchangeAt(this.database, seq);
    const item = stored && itemOf(stored.recorded);
    const items: Item[] = item ? [item] : [];
    return (
      item && {
        stored,
        name: this.path,
        form: item.form,
        items,
        asked: [],
        judgesAnswers: false,
        attachment: attachmentOf,
      }
    );
  }

  /** None if it doesn't match the search, or its exchange is gone. */
  #decision({ seq, answer: text }: queue.Answered, search: string): Decision[] {
    const [source, answer] = [this.#sourceOf(seq), JSON.parse(text)];
    const item = source?.items[0];
    if (!source || !item) return [];
    const label = { answer, key: keyFinder(source)(0, answer), by: "person" as const };
    const decision = showDecision({ ...source, items: [{ ...item, name: item.name?.slice(0, 8) }] }, 0, label);
    const note = answer === null ? queue.noteOf(this.database, seq) : undefined;
    const said = item.turns?.flatMap(({ role, content }) => (role === "system" ? [] : content));
    const texts = () => [
      item.name,
      item.place,
      said,
      display(answer ?? "unsure"),
      decision.answer,
      decision.verdict,
      note,
    ];
    return matches(search, texts) ? [{ ...decision, row: seq, note }] : [];
  }

  #turnOf(seq: number): string {
    return `${seq} ${queue.stateOf(this.database, seq)} ${this.#undone.get(seq)?.times ?? 0}`;
  }

  #asking(seq: number): Pick<View, "row" | "turn" | "note"> {
    const source = this.#sourceOf(seq);
    if (!source) return {};
    const row = showRow(source, 0, newState());
    const files = row.files.map((file) => ({ ...file, address: file.address?.replace("files/0/", `files/${seq}/`) }));
    const earlier = this.#undone.has(seq) ? labelOf(this.database, source.stored.recorded.id)?.answer : undefined;
    return {
      row: { ...row, index: seq, files, earlier },
      turn: this.#turnOf(seq),
      note: queue.noteOf(this.database, seq),
    };
  }

  #label({ row: seq, answer: said, note }: Extract<Action, { type: "label" }>, reviewer: string | null): void {
    const source = this.#sourceOf(seq);
    if (!source) throw inputError("The store's limits have deleted that exchange, so this answer was not saved.");
    const { form, suggestion } = showRow(source, 0, newState());
    const [answer, state]: [Json, queue.Waits?] = [checkLabel(said, form), queue.stateOf(this.database, seq)];
    const last = labelOf(this.database, source.stored.recorded.id);
    // A page that got no reply sends its answer again. Any other must not replace a person's in silence.
    if (state === "done" && last && last.reviewer !== "application") {
      if (last.reviewer === reviewer && canonicalJson(last.answer) === canonicalJson(answer)) return;
      throw inputError(`${last.reviewer} answered that row first, so this answer was not saved.`);
    }
    if (state === undefined) throw inputError("That row is not one to read now, so this answer was not saved.");
    const how = { by: "person" as const, suggested: suggestion !== undefined, note };
    if (answer !== null) addLabel(this.database, source.stored, answer, reviewer, how);
    else if (state !== "done") {
      queue.setState(this.database, seq, "skipped", note);
      this.#skips.set(seq, { seq, answer: "null", time: Date.now(), by: reviewer });
    }
    this.#labelled += +(answer !== null);
  }
}
