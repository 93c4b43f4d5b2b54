import type { Json, JsonSchema } from "../util/json.js";
import type { Attachment, GenerateRequest, Message, Tool } from "./model.js";
import type { ANSWER_TYPES } from "./names.js";

export type Answer = Exclude<Json, null>;
export type QuestionType = (typeof ANSWER_TYPES)[number];

/** Besides the types that a user names: a long answer that is checked claim by claim, and a reply's tool calls. */
export type AnswerKind = QuestionType | "long" | "calls" | "label";

/** The type that a profile records. Its method or its request says the rest. */
export function storedType(kind: AnswerKind): QuestionType {
  return kind === "long" || kind === "label" ? "text" : kind === "calls" ? "json" : kind;
}

export interface Choice {
  label: string;
  description?: string;
  /** What choosing it means. Null for the extra choice that rejects every candidate. */
  answer: Answer | null;
  /** The letters that stand for it in the user's own list, where it may be repeated. */
  letters?: string[];
  /** It refers to its neighbours, as "none of the above" does, so no choice may move past it. */
  anchored?: boolean;
  /** For a choice that names others by letter: the same, with their text in place of the letters. */
  spelledOut?: string;
}

export interface Example {
  question: string;
  /** Empty when it shares the question's choices, or has none. */
  choices: Choice[];
  answer: Answer;
}

export interface Schema {
  json: JsonSchema;
  /** The value as the schema's owner wants it, or why it doesn't fit. */
  validate(value: Json): Promise<{ value: unknown } | { problem: string }>;
}

/** The tools that an application offered, which every variant is offered too. None is ever run. */
export interface OfferedTools {
  offered: Tool[];
  choice?: GenerateRequest["toolChoice"];
  /** Why the given calls don't fit their tools' schemas. */
  misfit?: string;
}

export type SlotSize = Record<"characters" | "words" | "sentences" | "lines", number>;

/** A question that has been checked, in the form that the stages take. */
export interface Question {
  /** The only part that edits touch. */
  text: string;
  type: AnswerKind;
  choices: Choice[];
  context?: string;
  sharedContext?: string;
  sharedChoices?: boolean;
  /** Every variant carries them. */
  attachments?: Attachment[];
  /** The text of the attached PDFs, to look values up in. It is in no prompt, and absent if any file is a picture. */
  attachedText?: string;
  instruction?: string;
  /** The system prompt and the earlier turns. */
  history: Message[];
  examples: Example[];
  /** The unit that a given number came with. */
  givenUnit?: string;
  schema?: Schema;
  /** The fields that count, if not all do. */
  fields?: string[];
  /** The template that its system prompt fits, and how much each slot holds. */
  template?: { text: string; slots: Record<string, SlotSize> };
  tools?: OfferedTools;
}

/** One prompt. Its choices map the letters that it shows back to the question's own answers. */
export interface Variant {
  /** Its place among the variants of its pass. */
  index: number;
  question: string;
  /** In the order shown. */
  choices: Choice[];
  lettered: boolean;
  messages: Message[];
}
