// Records as a reviewer sees them, apart from where they are kept: a file, a store of traffic or a program's own rows.
import { createHash } from "node:crypto";
import type { Claim, FieldResult } from "../core/result.js";
import { recordIds } from "../records/id.js";
import type { Reviewed } from "../records/label.js";
import type { Json } from "../util/json.js";
import { at } from "../util/lists.js";
import { answerKey, type Job } from "./job.js";
import type { Shape } from "./shape.js";

export interface Choice {
  label: string;
  description?: string;
  /** What is written when it is chosen, such as a letter or a number. */
  value: Json;
}

/** How an answer is given. */
export interface Form {
  kind: "choice" | "multiple" | "text" | "number" | "fields" | "claims" | "calls";
  /** Those that all rows share. */
  choices?: Choice[];
  /** The choices are only those that the model gave, so a person may need another. */
  isOpen?: boolean;
  /** Of a JSON answer. Where tools were offered, they are those of a reply in words. */
  shape?: Shape;
  schema?: Json;
  tools?: { name: string; description?: string; shape: Shape; schema: Json }[];
  instruction?: string;
}

export interface Turn {
  role: string;
  content: string;
  /** Positions among its row's `files`. */
  files?: number[];
}

/** A live service's claims come without the judge's word on them. */
export type ShownClaim = Omit<Claim, "verdict" | "confidence"> & Partial<Claim>;

export interface Item {
  /** Where a person finds it, such as "row 7". */
  place: string;
  /** The user's own id for it. */
  name?: string;
  /** A service recorded it, and `name` is the id that its result had. */
  isRecorded?: boolean;
  question: string;
  context?: string;
  /** The turns of a conversation before the question. */
  history?: { role: string; content: string }[];
  /** A recorded conversation, whole and in order. It holds all that the three above do. */
  turns?: Turn[];
  /** The names or the bytes of its images and PDFs. */
  files?: string[];
  /** The rest of its row, by column, without what would give the answer away. */
  columns?: Record<string, string>;
  choices?: Choice[];
  /** Its own form, where the rows are of several kinds or tools were offered. */
  form?: Form;
  /** The model's answer. Null if it gave none that can stand. */
  answer: Json;
  /** People have renamed a label in it, so it is not as its cell has it. */
  isRenamed?: boolean;
  confidence?: number;
  /** With a panel: each member's likeliest answers, with their shares. */
  members?: [Json, number][][];
  fields?: Record<string, FieldResult>;
  claims?: ShownClaim[];
  /** A reviewer's label or skip that it came with. */
  reviewed?: Reviewed;
  /** Who gave `answer`, where that was an earlier reviewer or learner whose answers don't count as right here. */
  carried?: Reviewed & { modelAnswer: Json };
}

/** The rows to label when nothing is to be certified. */
export interface Queue {
  kind: "sample" | "flagged";
  /** In order. Absent for a table that nobody drew from, whose order is drawn now. */
  rows?: number[];
  /** The rows that have a label from elsewhere. */
  labelled: number[];
  /** The draw that its labelled rows came from. */
  draw?: string;
}

export interface Source {
  name: string;
  form: Form;
  items: Item[];
  /** Those of the items' `columns` that say what was asked, and aren't only kept for the record. */
  asked: string[];
  /** A label is a verdict on the model's answer, and says nothing of another one. */
  judgesAnswers: boolean;
  /** Present if no target was asked for. */
  queue?: Queue;
}

/** Each row's id. `asked` may be the columns of an earlier day, so that a column which was added since changes no id. */
export function idsOf({ items }: Pick<Source, "items">, asked: string[]): string[] {
  const parts = items.map(({ isRecorded, name, question, context, history, files, choices, columns = {} }) =>
    isRecorded
      ? [name]
      : [question, context, history, files, choices?.map(({ label }) => label), asked.map((one) => columns[one] ?? "")],
  );
  return recordIds(parts as Json[], (row) => {
    const { name, answer, confidence } = at(items, row);
    return JSON.stringify([name, answer, confidence]);
  });
}

/** All that the reviewer reads of a row, which is what the learner reads too. */
export function textOf({ question, context, history = [], files = [], columns = {} }: Item, asked: string[]): string {
  const turns = history.flatMap(({ role, content }) => (role === "system" ? [] : content));
  const cells = asked.map((name) => columns[name]);
  return [question, context, ...cells, ...turns, ...files.map((file) => file.slice(-200))].filter(Boolean).join("\n");
}

/** Whose answers count as right in a review: people's, a function's, or those of the model with this name. */
export interface Whose {
  by: "person" | "reviewer";
  model?: string;
  /** A hash of what else shapes that model's answers, such as its instruction. */
  prompt?: string;
}

/** A person's label always counts. A model's or a function's doesn't count for people, nor for another model. */
export function counts({ by, reviewer }: { by: string; reviewer?: string }, whose: Whose): boolean {
  return by === "person" || (by === whose.by && (whose.model ?? reviewer) === reviewer);
}

export interface JobSettings extends Pick<Job, "seed" | "similar" | "earlier"> {
  ids: string[];
  /** Another reviewer gets another draw. */
  whose: Whose;
}

export function jobOf({ items, form, asked }: Source, { whose, ...settings }: JobSettings): Job {
  const answers = items.map(({ answer }) => (answer === null ? null : answerKey(answer)));
  const rows = items.map(({ confidence, reviewed }, row) =>
    JSON.stringify([settings.ids[row], answers[row], confidence?.toFixed(3), reviewed?.answeredBy, reviewed?.answer]),
  );
  const salt = createHash("sha256").update(`${settings.seed} ${whose.by} ${whose.model} ${whose.prompt}`);
  for (const row of rows.sort()) salt.update(row);
  const keyed = (chances: [Json, number][]) => chances.map(([one, share]): [string, number] => [answerKey(one), share]);
  return {
    texts: items.map((item) => textOf(item, asked)),
    answers,
    confidences: items.map(({ confidence }) => confidence ?? null),
    members: items.some(({ members }) => members) ? items.map(({ members }) => members?.map(keyed)) : undefined,
    classes: form.kind === "choice" ? form.choices?.map(({ value }) => answerKey(value)) : undefined,
    model: whose.model,
    salt: salt.digest("hex").slice(0, 16),
    ...settings,
  };
}
