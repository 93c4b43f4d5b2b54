import { z } from "zod";
import { inputError, quote } from "../core/errors.js";
import { display, type Json } from "../core/json.js";
import { LETTERS, LIMITS } from "../core/limits.js";
import { at, sum, uniqueBy } from "../core/lists.js";
import type { Message } from "../core/model.js";
import type { Answer, Choice, Example, Question, QuestionType } from "../core/question.js";
import type { ChoiceInput, QuestionInput } from "../core/question-input.js";
import { validate } from "../core/validate.js";
import { extractJson } from "../read/extract.js";
import { extractNumber, parseNumber } from "../read/extract-number.js";
import { markReferences } from "../vary/references.js";
import { toSchema } from "./schema.js";

const choicesSchema = z.array(
  z.union(
    [z.string(), z.object({ label: z.string(), description: z.string().optional() })],
    "expected text, or a label with a description",
  ),
);
export const inputSchema = z.object({
  question: z.string().optional(),
  messages: z.array(z.object({ role: z.enum(["system", "user", "assistant"]), content: z.string() })).optional(),
  choices: choicesSchema.max(LIMITS.choices, `the limit is ${LIMITS.choices} choices`).optional(),
  type: z.enum(["choice", "boolean", "number", "text", "json"]).optional(),
  context: z.string().optional(),
  instruction: z.string().optional(),
  system: z.string().optional(),
  examples: z.array(z.object({ question: z.string(), choices: choicesSchema.optional(), answer: z.json() })).optional(),
});

const YES_OR_NO: Choice[] = [
  { label: "Yes", answer: true },
  { label: "No", answer: false },
];

/** Checks a user's question. `plainChoices` leaves choices such as "none of the above" unmarked, as the papers do. */
export function parseQuestion(input: QuestionInput, plainChoices = false): Question {
  const { question, messages, system, context, instruction, ...parts } = validate(inputSchema, input, "The question");
  const { text, history } = splitConversation(question, messages);
  const texts = [
    text,
    context,
    instruction,
    system,
    ...history.map(({ content }) => content),
    JSON.stringify([parts, input.answer]),
  ];
  const size = sum(texts.map((part) => part?.length ?? 0));
  if (size > LIMITS.size)
    throw inputError(`The question has ${size} characters with its context, and the limit is ${LIMITS.size}.`);

  const type = typeOf(parts.type, parts.choices !== undefined, input.schema !== undefined);
  const choices = type === "boolean" ? YES_OR_NO : parts.choices ? parseChoices(parts.choices, plainChoices) : [];
  const examples = (parts.examples ?? []).map((example): Example => {
    const own = example.choices ? parseChoices(example.choices, true) : [];
    const shape = own.length > 0 ? { type: "choice" as const, choices: own } : { type, choices };
    return {
      question: example.question,
      choices: own,
      answer: parseAnswer(example.answer, shape, "The example's answer"),
    };
  });
  return {
    text,
    type,
    choices,
    context,
    instruction,
    history: system ? [{ role: "system", content: system }, ...history] : history,
    examples,
    schema: input.schema === undefined ? undefined : toSchema(input.schema),
    given: input.answer === undefined ? undefined : parseAnswer(input.answer, { type, choices }, "The given answer"),
  };
}

function splitConversation(question?: string, messages?: Message[]): { text: string; history: Message[] } {
  if (question !== undefined && messages) throw inputError("Give a question or messages, not both.");
  if (messages && messages.at(-1)?.role !== "user") throw inputError("The last of the messages must be the user's.");
  const text = question ?? messages?.at(-1)?.content ?? "";
  if (!text.trim()) throw inputError("The question is empty. Give its text.");
  return { text, history: messages?.slice(0, -1) ?? [] };
}

function typeOf(stated: QuestionType | undefined, hasChoices: boolean, hasSchema: boolean): QuestionType {
  if (hasChoices && hasSchema) throw inputError("Give choices or a schema, not both.");
  const implied = hasChoices ? "choice" : hasSchema ? "json" : undefined;
  if (implied && stated && stated !== implied) {
    throw inputError(
      `A question of type "${stated}" takes no ${hasChoices ? "choices" : "schema"}. Leave one of them out.`,
    );
  }
  if (!implied && (stated === "choice" || stated === "json")) {
    throw inputError(`A question of type "${stated}" needs ${stated === "choice" ? "choices" : "a schema"}.`);
  }
  return implied ?? stated ?? "text";
}

function parseChoices(inputs: ChoiceInput[], plain: boolean): Choice[] {
  const all = inputs.map((input, index): Choice => {
    const { label, description } = typeof input === "string" ? { label: input, description: undefined } : input;
    if (!label.trim()) throw inputError(`Choice ${index + 1} is empty.`);
    return { label: label.trim(), answer: label, ...(description && { description }) };
  });
  // A choice shown twice would draw twice the weight.
  const choices = uniqueBy(plain ? all : markReferences(all), ({ label }) => label).map((choice) => ({
    ...choice,
    letters: [...LETTERS].filter((_, position) => all[position]?.label === choice.label),
  }));
  if (choices.length < 2)
    throw inputError("A question with choices needs at least two different ones. Add another, or give none.");
  return choices;
}

const BOOLEANS: Record<string, boolean> = {
  yes: true,
  true: true,
  y: true,
  1: true,
  no: false,
  false: false,
  n: false,
  0: false,
};

/** An answer as a user wrote it, in the form that the question's own answers take. */
export function parseAnswer(value: Json, { type, choices }: Pick<Question, "type" | "choices">, what: string): Answer {
  const text = display(value).trim();
  if (value === null || !text) throw inputError(`${what} is empty.`);
  const parsers: Record<QuestionType, [expected: string, parse: () => Answer | null | undefined]> = {
    choice: ["one of the choices", () => findChoice(text, choices)?.answer],
    boolean: ["yes or no", () => new Map(Object.entries(BOOLEANS)).get(text.toLowerCase().replace(/\.$/, ""))],
    number: ["a number", () => (Number.isFinite(value) ? value : (parseNumber(text) ?? extractNumber(text)))],
    json: ["a JSON object or list", () => (typeof value === "object" ? value : extractJson(text))],
    text: ["text", () => display(value)],
  };
  const [expected, parse] = parsers[type];
  const answer = parse() ?? null;
  if (answer === null) throw inputError(`${what} ${quote(text)} is not ${expected}.`);
  return answer;
}

/** By its text, or failing that by its letter. */
function findChoice(text: string, choices: Choice[]): Choice | undefined {
  const loose = choices.filter(({ label }) => label.toLowerCase() === text.toLowerCase().replace(/\.$/, ""));
  const letter = /^\(?([a-z])[.)]?$/i.exec(text)?.[1]?.toUpperCase() ?? "?";
  return (
    choices.find(({ label }) => label === text) ??
    (loose.length === 1 ? at(loose, 0) : choices.find(({ letters }) => letters?.includes(letter)))
  );
}
