import { z } from "zod";
import { ratingsOf } from "../answers/scale.js";
import { answerType, parseAnswer } from "../answers/table.js";
import { checkTogether, isAttachment, toAttachments } from "../attachments/attach.js";
import { inputError, option } from "../core/errors.js";
import { LETTERS, LIMITS } from "../core/limits.js";
import type { Attachment, Message } from "../core/model.js";
import { ANSWER_TYPES } from "../core/names.js";
import type { AnswerKind, Choice, Example, OfferedTools, Question, QuestionType } from "../core/question.js";
import type { ChoiceInput, QuestionInput } from "../core/question-input.js";
import { validate } from "../core/validate.js";
import { SEE_ATTACHED } from "../prompts/conversations.js";
import { at, sum, uniqueBy } from "../util/lists.js";
import { markReferences } from "../vary/references.js";
import { parseArguments, parseFields } from "./fields.js";
import { toSchema } from "./schema.js";

const choicesSchema = z.array(
  z.union(
    [z.string(), z.object({ label: z.string(), description: z.string().optional() })],
    "expected text, or a label with a description",
  ),
);
const messageSchema = z.object({ role: z.enum(["system", "user", "assistant"]), content: z.string() });

/** The parts of a question that are plain data. Nothing here can name a file. */
export const inputSchema = z.object({
  question: z.string().optional(),
  messages: z.array(messageSchema).optional(),
  choices: choicesSchema.max(LIMITS.choices, `the limit is ${LIMITS.choices} choices`).optional(),
  multiple: z.boolean().optional(),
  scale: z.union([z.string(), z.tuple([z.number(), z.number()])], 'expected a range such as "1-5"').optional(),
  type: z.enum(ANSWER_TYPES).optional(),
  context: z.string().optional(),
  instruction: z.string().optional(),
  system: z.string().optional(),
  fields: z.array(z.string()).min(1, "expected the name of at least one field").optional(),
  examples: z.array(z.object({ question: z.string(), choices: choicesSchema.optional(), answer: z.json() })).optional(),
});

const attachmentsSchema = z.array(z.custom<Attachment>(isAttachment, "expected an attachment")).optional();
const questionSchema = inputSchema.extend({
  messages: z.array(messageSchema.extend({ attachments: attachmentsSchema })).optional(),
});

/** What bears on a question besides its own parts. */
export interface QuestionSetting {
  /** Choices that bring their own letters are shown without them. */
  dropsLetters?: boolean;
  /** The answer will be checked claim by claim. */
  claims?: boolean;
  tools?: OfferedTools;
  /** The answer is the list of tools that a reply calls, whatever form a reply in words would have had. */
  ratesCalls?: boolean;
  /** Nothing is asked, so an answer without choices is a label and not free text. */
  takesAnyLabel?: boolean;
}

const NO_FORM = { choices: undefined, scale: undefined, schema: undefined, examples: undefined };

/** Checks a user's question. */
export function parseQuestion(asked: QuestionInput, setting: QuestionSetting = {}): Question {
  const { dropsLetters = true, claims, tools, ratesCalls, takesAnyLabel } = setting;
  const input = ratesCalls ? { ...asked, ...NO_FORM } : asked;
  const { question, messages, system, context, instruction, ...parts } = validate(
    questionSchema,
    input,
    "The question",
  );
  const { text: written, history } = splitConversation(question, messages);
  const attachments = [...(messages?.at(-1)?.attachments ?? []), ...toAttachments(input.attach)];
  checkTogether([...history.flatMap((message) => message.attachments ?? []), ...attachments]);
  const text = written.trim() ? written : textOfEmpty(input, attachments);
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

  const kind = ratesCalls ? "calls" : claims ? longAnswer(typeOf(input)) : typeOf(input);
  const type: AnswerKind = kind === "text" && takesAnyLabel ? "label" : kind;
  const choices =
    answerType({ type }).choices ??
    (parts.scale ? ratingsOf(parts.scale) : parts.choices ? parseChoices(parts.choices, dropsLetters) : []);
  const examples = (parts.examples ?? []).map((example): Example => {
    const own = example.choices ? parseChoices(example.choices, dropsLetters) : [];
    const shape =
      own.length > 0 ? { type: type === "multiple" ? type : ("choice" as const), choices: own } : { type, choices };
    const answer = parseAnswer(example.answer, shape, "The example's answer");
    return { question: example.question, choices: own, answer };
  });
  const schema = input.schema === undefined ? undefined : toSchema(input.schema);
  return {
    text,
    type,
    choices,
    context,
    sharedContext: input.sharedContext,
    sharedChoices: input.sharedChoices,
    ...(attachments.length > 0 && { attachments }),
    instruction,
    history: system ? [{ role: "system", content: system }, ...history] : history,
    examples,
    schema,
    ...(parts.fields && {
      fields: ratesCalls ? parseArguments(parts.fields, tools?.offered) : parseFields(parts.fields, schema?.json),
    }),
    ...(tools && { tools }),
  };
}

function splitConversation(question?: string, messages?: Message[]): { text: string; history: Message[] } {
  if (question !== undefined && messages) throw inputError("Give a question or messages, not both.");
  if (messages && messages.at(-1)?.role !== "user") throw inputError("The last of the messages must be the user's.");
  return { text: question ?? messages?.at(-1)?.content ?? "", history: messages?.slice(0, -1) ?? [] };
}

/** Files are a whole question if something else says what to do with them. */
function textOfEmpty({ instruction, system, schema, choices, messages }: QuestionInput, attached: Attachment[]) {
  if (attached.length === 0) throw inputError("The question is empty. Give its text.");
  if (instruction || system || schema || choices || messages) return SEE_ATTACHED;
  throw inputError(`There is no question about the attached file. Ask one with ${option("instruction")}.`);
}

function typeOf(input: QuestionInput): QuestionType {
  const IMPLIED = { choices: "choice", schema: "json", scale: "scale" } as const;
  const [has, another] = (["choices", "schema", "scale"] as const).filter((part) => input[part] !== undefined);
  if (another) throw inputError(`Give ${has === "choices" ? has : `a ${has}`} or a ${another}, not both.`);
  if (input.multiple && !["choice", "multiple", undefined].includes(input.type))
    throw inputError(`A question of type "${input.type}" takes no ${option("multiple")}. Leave one of them out.`);
  const type = input.multiple ? "multiple" : (input.type ?? (has ? IMPLIED[has] : "text"));
  const { needs } = answerType({ type });
  if (has && has !== needs) throw inputError(`A question of type "${type}" takes no ${has}. Leave one of them out.`);
  if (needs && !has)
    throw inputError(`A question of type "${type}" needs ${needs === "choices" ? needs : `a ${needs}`}.`);
  return type;
}

function longAnswer(type: QuestionType): "long" {
  if (type === "text") return "long";
  throw inputError(
    `${option("claims")} checks a long answer in free text, so it takes no choices, scale, schema or type.`,
  );
}

function parseChoices(inputs: ChoiceInput[], dropsLetters: boolean): Choice[] {
  const written = inputs.map((input, index): Choice => {
    const { label, description } = typeof input === "string" ? { label: input, description: undefined } : input;
    if (!label.trim()) throw inputError(`Choice ${index + 1} is empty.`);
    return { label: label.trim(), answer: label, ...(description && { description }) };
  });
  // "A) Iron" would be shown under another letter once the choices are reordered.
  const bare = written.map(
    ({ label }, place) => new RegExp(`^[([]?${LETTERS[place]}[.):\\]] ?(\\S.*)`, "is").exec(label)?.[1],
  );
  const all =
    dropsLetters && bare.every(Boolean)
      ? written.map((choice, place) => ({ ...choice, label: at(bare, place) as string }))
      : written;
  // A choice shown twice would draw twice the weight.
  const choices = uniqueBy(markReferences(all), ({ label }) => label).map((choice) => ({
    ...choice,
    letters: [...LETTERS].filter((_, position) => all[position]?.label === choice.label),
  }));
  if (choices.length < 2)
    throw inputError("A question with choices needs at least two different ones. Add another, or give none.");
  return choices;
}
