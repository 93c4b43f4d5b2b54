// A review is a list of events. Its state is what they add up to, so a restart replays them and an undo adds one.
import { z } from "zod";
import type { Json } from "../util/json.js";
import { answerKey } from "./job.js";

const row = z.int().min(0);

/** Some rows to learn from. `unread` is the forecast of how many rows nobody will have to read. */
const roundSchema = z.object({ type: z.literal("round"), rows: z.array(row), unread: z.number().optional() });

/** The rows that were left after learning, the most trusted first, and those of them that were drawn for the check. */
const freezeSchema = z.object({
  type: z.literal("freeze"),
  order: z.array(row),
  check: z.array(row),
  unread: z.number(),
});

export const eventSchema = z.discriminatedUnion("type", [
  roundSchema,
  freezeSchema,
  z.object({ type: z.literal("label"), row, answer: z.json() }),
  z.object({ type: z.literal("undo"), row }),
]);

export type Event = z.infer<typeof eventSchema>;
export type Round = z.infer<typeof roundSchema>;
export type Freeze = z.infer<typeof freezeSchema>;

/** The right answer with its key. Both are null for a row that was skipped. */
export interface Label {
  answer: Json;
  key: string | null;
}

export interface State {
  /** In the order given. */
  labels: Map<number, Label>;
  /** The labels that were taken back. Those rows come first, and nothing is certified without them. */
  undone: Map<number, Label>;
  rounds: Round[];
  /** No event takes it back, so no change of a label draws another check. */
  freeze?: Freeze;
}

export function newState(): State {
  return { labels: new Map(), undone: new Map(), rounds: [] };
}

export function apply(state: State, event: Event): void {
  if (event.type === "round") state.rounds.push(event);
  else if (event.type === "freeze") state.freeze ??= event;
  else {
    const earlier = state.labels.get(event.row);
    state.labels.delete(event.row);
    state.undone.delete(event.row);
    if (event.type === "label")
      state.labels.set(event.row, {
        answer: event.answer,
        key: event.answer === null ? null : answerKey(event.answer),
      });
    else if (earlier) state.undone.set(event.row, earlier);
  }
}

export function skippedRows({ labels }: State): number[] {
  const rows: number[] = [];
  for (const [index, { key }] of labels) if (key === null) rows.push(index);
  return rows;
}
