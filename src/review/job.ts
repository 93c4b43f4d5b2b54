import { canonicalJson, type Json } from "../util/json.js";

/** What the engine knows of the rows, as plain data that a thread can be given. Each list has one entry for each row. */
export interface Job {
  ids: string[];
  texts: string[];
  /** The `answerKey` of the model's answer. Null where it gave none that can stand. */
  answers: (string | null)[];
  confidences: (number | null)[];
  /** With a panel: for each member, the keys of its likeliest answers with their shares. */
  members?: ([key: string, share: number][][] | undefined)[];
  /** The keys of the labels that all rows share, if the answer is one of those. */
  classes?: string[];
  /** The group that each row is in, where shares are wanted by group. */
  groups?: string[];
  /** Labelled rows of other files. They teach, and never certify. */
  earlier?: { text: string; answer: string | null; label: string }[];
  /** The name of the model that reviews, if one does. */
  model?: string;
  /** Whether similar texts may count as evidence. */
  similar: boolean;
  seed: number;
  /** What the lots follow from. It changes with any row or answer, so that no earlier review has a say in this one's draw. */
  salt: string;
}

/** An answer as the engine compares it. Answers that their type takes for the same are given one spelling first. */
export function answerKey(answer: Json): string {
  return typeof answer === "string" ? answer.trim() : canonicalJson(answer);
}
