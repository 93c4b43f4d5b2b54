// A review is a list of events. Its state is what they add up to, so a restart replays them and an undo adds one.
import { z } from "zod";
import type { Json } from "../util/json.js";

/** Who gave a label, and how. */
export const givenSchema = z.object({
  by: z.enum(["person", "reviewer"]),
  reviewer: z.string().optional(),
  time: z.string().optional(),
  /** Whether the model's answer was shown. */
  suggested: z.boolean().optional(),
  /** The random draw that chose its row. */
  draw: z.string().optional(),
  /** Why they were unsure. */
  note: z.string().optional(),
  /** It is a second answer, asked for because the first seemed unlikely. */
  isLook: z.boolean().optional(),
  /** For a long answer: what it says of each of the model's claims. */
  claims: z.array(z.object({ text: z.string(), verdict: z.enum(["right", "wrong", "rewritten"]) })).optional(),
});

export type Given = z.infer<typeof givenSchema>;

/** The right answer with its key. Both are null for a row that was skipped. */
export interface Label extends Given {
  answer: Json;
  key: string | null;
  /** Its row came with it. */
  isBrought?: boolean;
}

/** A row that was asked twice. No later event changes this, so a difference can't be taken back. */
export interface Twice {
  first: Label;
  second: Label;
  agrees: boolean;
}

const row = z.int().min(0);

/** What a target planned: a round of rows to learn from, or the freeze that ends the learning. */
export const stepSchema = z.object({
  type: z.literal("step"),
  target: z.string(),
  /** The rows to read, in order. In a freeze, they are its check. */
  rows: z.array(row),
  isRandom: z.boolean().optional(),
  /** In a freeze: the rows that were left after learning, the most trusted first. */
  order: z.array(row).optional(),
  /** In a freeze: the rows that took a likelier label than the model's, each with its key. */
  learned: z.array(z.tuple([row, z.string()])).optional(),
  /** In a freeze: what its check was sized for, and the mean doubt in each of some equal parts of the order. */
  sizedFor: z.object({ allowed: z.int(), certainty: z.number(), doubts: z.array(z.number()) }).optional(),
  /** The forecast of how many rows nobody will have to read. */
  unread: z.number().optional(),
  /** How many rows in all its own goal will probably take, and a looser and a tighter one, each with its name. */
  outlook: z.array(z.tuple([z.string(), z.number()])).optional(),
  /** Some rows' likeliest labels. For each: its place among the keys, and then its chance in thousandths. */
  likely: z.object({ keys: z.array(z.string()), rows: z.array(z.tuple([row, z.array(z.int())])) }).optional(),
});

export type Step = z.infer<typeof stepSchema>;

/** A second answer changes no label. If it differs, the row's next label settles it. */
export type Answer = { type: "label" | "second"; row: number } & Label;

export type Event = Step | Answer | { type: "undo"; row: number };

export interface State {
  /** In the order given. */
  labels: Map<number, Label>;
  /** The labels that were taken back. Those rows come first, and nothing is certified without them. */
  undone: Map<number, Label>;
  /** No event takes one back, so no change of a label draws another check. */
  steps: Step[];
  seconds: Map<number, Twice>;
  /** Every answer, in the order given. */
  log: Answer[];
  /** How many of the labels people gave, and how many of those are fresh. */
  counts: { persons: number; fresh: number };
}

export const isPersons = (label?: Label) => label?.by === "person" && label.key !== null;
/** It was given in this review, and not elsewhere or by a release that asked no row twice. */
export const isFresh = (label?: Label) => isPersons(label) && label?.time !== undefined && !label.isBrought;

export function newState(): State {
  return {
    labels: new Map(),
    undone: new Map(),
    steps: [],
    seconds: new Map(),
    log: [],
    counts: { persons: 0, fresh: 0 },
  };
}

export function apply(state: State, event: Event, agree: (row: number, first: Label, second: Label) => boolean): void {
  if (event.type === "step") return void state.steps.push(event);
  const earlier = state.labels.get(event.row) ?? state.undone.get(event.row);
  if (event.type !== "undo") state.log.push(event);
  if (event.type === "second") {
    const agrees = !earlier || event.key === null || agree(event.row, earlier, event);
    return void (earlier && state.seconds.set(event.row, { first: earlier, second: event, agrees }));
  }
  const [before, after] = [state.labels.get(event.row), event.type === "undo" ? undefined : event];
  state.counts.persons += +isPersons(after) - +isPersons(before);
  state.counts.fresh += +isFresh(after) - +isFresh(before);
  state.labels.delete(event.row);
  state.undone.delete(event.row);
  if (event.type === "label") state.labels.set(event.row, event);
  else if (earlier) state.undone.set(event.row, earlier);
}

/** The two answers to a row, if they differ and nobody has settled it. */
export function differenceAt({ labels, seconds }: State, row: number): Twice | undefined {
  const twice = seconds.get(row);
  return twice && !twice.agrees && labels.get(row) === twice.first ? twice : undefined;
}

export function skippedRows({ labels }: State): number[] {
  const rows: number[] = [];
  for (const [index, { key }] of labels) if (key === null) rows.push(index);
  return rows;
}
