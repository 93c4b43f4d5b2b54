import type { Json, JsonSchema } from "../util/json.js";
import type { Attachment, Message } from "./model.js";
import type { QuestionType } from "./question.js";

/** An image or a PDF: its path, its bytes, or one that has been read already. */
export type AttachInput = string | Uint8Array | Attachment;

type Validation<T> = { value: T; issues?: undefined } | { issues: readonly { message: string }[] };

/** A schema of any library that follows Standard Schema and Standard JSON Schema, such as zod 4.2 or later. */
export interface StandardSchema<T = unknown> {
  readonly "~standard": {
    readonly validate: (value: unknown) => Validation<T> | Promise<Validation<T>>;
    readonly jsonSchema?: { readonly input: (options: { target: string }) => JsonSchema };
  };
}

/** With a description, the model sees both and the answer is the label. */
export type ChoiceInput = string | { label: string; description?: string };

export interface ExampleInput {
  question: string;
  /** By default, the question's own. */
  choices?: readonly ChoiceInput[];
  answer: Json;
}

export interface QuestionInput {
  question?: string;
  /** A conversation, in place of `question`. Only its last user turn is varied. */
  messages?: readonly Message[];
  choices?: readonly ChoiceInput[];
  /** @internal The choices are labels that every row shares, and not one question's own. */
  sharedChoices?: boolean;
  /** Any number of the choices may apply, so the answer is a list. */
  multiple?: boolean;
  /** The answer is a whole-number rating, as in "1-5" or [1, 5]. */
  scale?: string | readonly [number, number];
  /** By default "choice" with choices, "json" with a schema, and otherwise "text". */
  type?: QuestionType;
  /** A passage that the question is about. It is never edited. */
  context?: string;
  /** @internal The start of `context` that every row of a file shares, so that a profile can tell if it changes. */
  sharedContext?: string;
  /** Images and PDFs that every variant carries, as paths or as bytes. */
  attach?: readonly AttachInput[];
  /** What to do with the question's text, such as "Which team should handle this ticket?". It is never edited. */
  instruction?: string;
  /** With {{slots}}, it is not sent. It then says which parts of each question's own system prompt may vary under a profile. */
  system?: string;
  /** @internal The option `system`, where it has slots. */
  systemTemplate?: string;
  examples?: readonly ExampleInput[];
  schema?: JsonSchema | StandardSchema;
  /** Only these fields of the schema, or arguments of a tool, count toward the confidence and the decision. */
  fields?: readonly string[];
  /** An answer that you already have. It comes back unchanged, with its own confidence. */
  answer?: Json;
  /** With no model: the confidence that came with that answer, from 0 to 1. Null if the row lacks one that others have. */
  confidence?: number | null;
}

/** A question's context, without the start that every row shares. */
export function ownContext({ context = "", sharedContext = "" }: QuestionInput): string {
  return (context.startsWith(sharedContext) ? context.slice(sharedContext.length) : context).trim();
}

export function labelsOf(choices: readonly ChoiceInput[]): string[] {
  return choices.map((choice) => (typeof choice === "string" ? choice : choice.label));
}
