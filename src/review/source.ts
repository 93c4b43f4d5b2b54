// Rows to review, apart from where they are kept. A file gives these, and so could any other store of rated answers.

import type { Attachment } from "../core/model.js";
import type { Claim, FieldResult } from "../core/result.js";
import type { Json } from "../util/json.js";
import { answerKey, type Job } from "./job.js";
import type { Shape } from "./shape.js";
import type { State } from "./state.js";

export interface Choice {
  label: string;
  description?: string;
  /** What is written when it is chosen, such as a letter or a number. */
  value: Json;
}

/** How an answer is given. */
export interface Form {
  kind: "choice" | "multiple" | "text" | "number" | "fields" | "claims";
  /** Those that all rows share. */
  choices?: Choice[];
  /** The choices are only those that the model gave, so a person may need another. */
  isOpen?: boolean;
  shape?: Shape;
  instruction?: string;
}

export interface Item {
  /** Where a person finds it, such as "row 7". */
  place: string;
  question: string;
  context?: string;
  /** The turns of a conversation before the question. */
  history?: { role: string; content: string }[];
  /** The names or the bytes of its images and PDFs. */
  files?: string[];
  choices?: Choice[];
  /** The model's answer. Null if it gave none that can stand. */
  answer: Json;
  confidence?: number;
  fields?: Record<string, FieldResult>;
  claims?: Claim[];
  /** A person gave this answer, in an earlier review. */
  isSettled?: boolean;
}

/** Without a bound, these rows are labelled in this order: a random sample, or the rows that were sent to review. */
export interface Queue {
  kind: "sample" | "flagged";
  rows: number[];
}

export interface Source {
  name: string;
  form: Form;
  items: Item[];
  /** Present if no bound was asked for. */
  queue?: Queue;
  /** Of the questions and answers, and of all that the rows hold. */
  digests: { questions: string; cells: string };
  /** Whether some rows from the start have this digest of their questions and answers. */
  startsWith(questions: string): boolean;
  /** Reads one of a row's `files`. */
  attachment(file: string): Attachment;
  /** Writes every row with its label. Without a state, it only checks that it could. */
  write(output: string, state?: State): Promise<void>;
}

export function jobOf({ items, form }: Source, settings: Pick<Job, "seed" | "similar">): Job {
  return {
    texts: items.map(({ question, context, files = [] }) =>
      [question, context, ...files.map((file) => file.slice(-200))].filter(Boolean).join("\n"),
    ),
    answers: items.map(({ answer }) => (answer === null ? null : answerKey(answer))),
    confidences: items.map(({ confidence }) => confidence ?? null),
    classes: form.kind === "choice" ? form.choices?.map(({ value }) => answerKey(value)) : undefined,
    ...settings,
  };
}
