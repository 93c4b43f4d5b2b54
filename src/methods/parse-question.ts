import { z } from "zod";
import { answerType, parseAnswer } from "../answers/table.js";
import { inputError } from "../core/errors.js";
import { LETTERS, LIMITS } from "../core/limits.js";
import { sum, uniqueBy } from "../core/lists.js";
import type { Message } from "../core/model.js";
import { ANSWER_TYPES } from "../core/names.js";
import type { Choice, Example, Question, QuestionType } from "../core/question.js";
import type { ChoiceInput, QuestionInput } from "../core/question-input.js";
import { validate } from "../core/validate.js";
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
  type: z.enum(ANSWER_TYPES).optional(),
  context: z.string().optional(),
  instruction: z.string().optional(),
  system: z.string().optional(),
  examples: z.array(z.object({ question: z.string(), choices: choicesSchema.optional(), answer: z.json() })).optional(),
});

/** Checks a user's question. */
export function parseQuestion(input: QuestionInput): Question {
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

  const type = typeOf(input);
  const choices = answerType({ type }).choices ?? (parts.choices ? parseChoices(parts.choices) : []);
  const examples = (parts.examples ?? []).map((example): Example => {
    const own = example.choices ? parseChoices(example.choices) : [];
    const shape = own.length > 0 ? { type: "choice" as const, choices: own } : { type, choices };
    const answer = parseAnswer(example.answer, shape, "The example's answer");
    return { question: example.question, choices: own, answer };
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
  };
}

function splitConversation(question?: string, messages?: Message[]): { text: string; history: Message[] } {
  if (question !== undefined && messages) throw inputError("Give a question or messages, not both.");
  if (messages && messages.at(-1)?.role !== "user") throw inputError("The last of the messages must be the user's.");
  const text = question ?? messages?.at(-1)?.content ?? "";
  if (!text.trim()) throw inputError("The question is empty. Give its text.");
  return { text, history: messages?.slice(0, -1) ?? [] };
}

function typeOf({ type: stated, choices, schema }: QuestionInput): QuestionType {
  if (choices && schema !== undefined) throw inputError("Give choices or a schema, not both.");
  const has = choices ? "choices" : schema === undefined ? undefined : "schema";
  const type = stated ?? (has ? (has === "choices" ? "choice" : "json") : "text");
  const { needs } = answerType({ type });
  if (has && has !== needs) throw inputError(`A question of type "${type}" takes no ${has}. Leave one of them out.`);
  if (needs && !has) throw inputError(`A question of type "${type}" needs ${needs === "schema" ? "a schema" : needs}.`);
  return type;
}

function parseChoices(inputs: ChoiceInput[]): Choice[] {
  const all = inputs.map((input, index): Choice => {
    const { label, description } = typeof input === "string" ? { label: input, description: undefined } : input;
    if (!label.trim()) throw inputError(`Choice ${index + 1} is empty.`);
    return { label: label.trim(), answer: label, ...(description && { description }) };
  });
  // A choice shown twice would draw twice the weight.
  const choices = uniqueBy(markReferences(all), ({ label }) => label).map((choice) => ({
    ...choice,
    letters: [...LETTERS].filter((_, position) => all[position]?.label === choice.label),
  }));
  if (choices.length < 2)
    throw inputError("A question with choices needs at least two different ones. Add another, or give none.");
  return choices;
}
