// All that passes between the server and the page.

import { z } from "zod";
import type { FieldResult } from "../core/result.js";
import type { Outcome } from "../review/outcome.js";
import { relabelSchema } from "../review/relabel.js";
import type { Choice, Form, Item, Queue, ShownClaim } from "../review/source.js";
import type { Goal } from "../review/targets/table.js";
import type { Phase } from "../review/targets/target.js";
import type { ProfileAudit } from "../traffic/served-profiles.js";
import type { Json } from "../util/json.js";

const row = z.int().min(0);
export const actionSchema = z.discriminatedUnion("type", [
  /** An answer of null skips the row. With the view's `turn`, it counts once however often it is sent. */
  z.object({
    type: z.literal("label"),
    row,
    answer: z.json(),
    turn: z.string().optional(),
    note: z.string().max(2000).optional(),
  }),
  relabelSchema,
  z.object({ type: z.literal("undo"), row }),
  /** "write" goes on after a problem or a pause. */
  z.object({ type: z.enum(["unskip", "write", "stop"]) }),
]);

export type Action = z.infer<typeof actionSchema>;

export interface FieldNote extends Partial<Pick<FieldResult, "confidence" | "source" | "others">> {
  /** The JSON of the keys and positions that lead to the field. */
  id: string;
  /** The model's value, or for a list its length. */
  answer: Json;
}

export interface RowView extends Pick<Item, "place" | "question" | "context" | "history" | "turns" | "confidence"> {
  index: number;
  /** The user's own id for it. */
  id?: string;
  /** The rest of its row. */
  columns: { name: string; text: string }[];
  form: Form;
  files: { name: string; address?: string; isPdf?: boolean; problem?: string }[];
  /** The model's answer. It is not sent for a row that must be labelled blind. */
  suggestion?: Json;
  isBlind: boolean;
  /** The label that was taken back. */
  earlier?: Json;
  /** Among many labels: the values of a few to show first, in an order that favours none. */
  likely?: Json[];
  fields?: FieldNote[];
  claims?: ShownClaim[];
}

export interface Decision {
  row: number;
  text: string;
  answer: string;
  /** Absent where it would give a hidden answer away. */
  verdict?: "kept" | "corrected" | "skipped";
  note?: string;
}

/** One of two answers that differ. */
export interface Said {
  reviewer?: string;
  answer: Json;
  text: string;
}

export interface View {
  name: string;
  output: string;
  /** In a team: whose page this is, and who else is at work. */
  reviewer?: string;
  others?: string[];
  goal: Goal | Queue["kind"] | "live";
  /** For a live store: how long the oldest has waited, and the verdict on each profile. */
  inbox?: { minutes?: number; audits: ProfileAudit[] };
  /** Which columns and labels were taken, in words. */
  guesses: string[];
  /** What the goal will probably take, and what others would. */
  expectation?: string;
  phase: Phase;
  total: number;
  labelled: number;
  skipped: number;
  /** Absent until there is something to estimate it from. */
  left?: number;
  /** Absent when it is done, and while the next rows are being chosen. */
  row?: RowView;
  /** Names this asking of the row. */
  turn?: string;
  /** The row was asked twice, with these answers. A label settles it. */
  settle?: Said[];
  /** What was written when the row was set aside. */
  note?: string;
  /** Present where labels can be added, renamed and merged. */
  labels?: Choice[];
  /** What people should know now, such as that they differ too much. */
  warnings?: string[];
  /** A few words on how far each target has come. */
  status?: string[];
  /** Others have all the rows that are due. */
  isWaiting?: boolean;
  /** The latest first. */
  recent: Decision[];
  /** Present once the output is written. */
  outcome?: Outcome;
  /** The output was written, and the review has moved on since. */
  isStale?: boolean;
  /** Why it can't go on. */
  problem?: string;
  isStopped: boolean;
}
