import { answerType } from "../answers/table.js";
import { withDeadline } from "../core/async.js";
import type { Exchange, ToolCall } from "../core/conversation.js";
import { holdsFile, textOf, turnAsText } from "../core/conversation.js";
import { codeOf, inputError, messageOf } from "../core/errors.js";
import { isObject, type Json, type JsonSchema, tryParseJson } from "../core/json.js";
import { at, groupBy } from "../core/lists.js";
import type { Message } from "../core/model.js";
import type { QuestionInput } from "../core/question-input.js";
import { type BriefResult, brief } from "../core/result.js";
import { afterThinking } from "../core/thinking.js";
import { extractText } from "../parse/text.js";
import type { Prompts } from "../prompts/versions.js";
import { promptsFor } from "../prompts/versions.js";
import { ask } from "./ask.js";
import { type AskOptions, prepare } from "./prepare.js";

/** A score, or the reason in place of one. */
export type Rating = BriefResult | { error: string; code: string };

export interface RateOptions extends AskOptions {
  /** How long the confidence may hold the reply back. By default 30 seconds, or five times what the reply took if that is longer. */
  deadlineMs?: number;
}

/** The confidence of a reply that an application already has. It never rejects, so the reply always goes out. */
export async function rateReply(
  exchange: () => Exchange,
  { deadlineMs: asked, ...options }: RateOptions,
  replyMs = 0,
): Promise<Rating> {
  // A model that reasons for long takes as long over each variant, and some of those go one after another.
  const deadlineMs = asked ?? Math.max(30_000, 5 * replyMs);
  const late = new Error(`The confidence was not ready within the deadline of ${deadlineMs / 1000} s.`);
  const rate = (signal: AbortSignal) => ask(withChoiceRead({ ...options, ...toQuestion(exchange(), options), signal }));
  try {
    return brief(await withDeadline({ ms: deadlineMs, late: () => late, signal: options.signal }, rate));
  } catch (error) {
    return { ...failedRating(error), ...(error === late && { code: "deadline" }) };
  }
}

export function failedRating(error: unknown): Rating {
  return { error: messageOf(error), code: codeOf(error) };
}

/** A model wrote the given answer, so its choice is read as any reply's is: "The sentiment is **positive**." */
function withChoiceRead(options: AskOptions): AskOptions {
  const { question, method } = prepare({ ...options, answer: undefined });
  // Claim by claim, a reply that gives no answer is reported as having nothing to check.
  if (typeof options.answer !== "string" || question.schema || method.claims) return options;
  const { choices, text } = question;
  const read =
    choices.length > 0
      ? answerType(question).fromReply(options.answer, { choices, lettered: false, question: text }, question)
      : undefined;
  // A label may read like a refusal, as "Not enough information" does, so the labels are tried first.
  if (read === undefined && extractText(options.answer) === null)
    throw inputError("The reply gives no answer to rate.");
  return { ...options, answer: read ?? options.answer };
}

function toQuestion({ turns: asSent, schema, tools, reply, isComplete }: Exchange, shared: AskOptions): QuestionInput {
  if (!isComplete) throw inputError("The reply was cut off or refused, so there is no answer to rate.");
  if (asSent.some(holdsFile))
    throw inputError("The conversation holds more than text, which the variants would leave out.");
  const prompts = promptsFor(shared.profile);
  const turns = asSent.map((turn) => ({ role: turn.role, text: turnAsText(turn, prompts) }));
  const toolCalls = reply.parts.filter((part) => part.type === "tool-call");
  const last = turns.findLastIndex(({ role }) => role === "user");
  const messages = turns
    .slice(0, last + 1)
    .filter(({ text }) => text)
    .map(
      ({ role, text }): Message =>
        role === "tool" ? { role: "user", content: prompts.toolReturned(text) } : { role, content: text },
    );
  // What tools returned since the user last spoke is what the answer rests on.
  const since = turns.slice(last + 1).map(({ role, text }) => text && `${role}: ${text}`);
  const context = [shared.context, ...since].filter(Boolean).join("\n") || undefined;
  // The reply was written without a profile's system prompt, so the profile must not fill it in and then match.
  const conversation = { messages, context, system: shared.system ?? "" };
  const asJson = { choices: undefined, multiple: undefined, scale: undefined, type: "json" as const };
  if (toolCalls.length > 0) return { ...conversation, ...asJson, ...toolQuestion(tools, toolCalls, prompts) };
  const answer = (afterThinking(textOf(reply)) ?? "").trim();
  return { ...conversation, ...(schema && { ...asJson, schema }), answer };
}

/** One call's arguments as they are; several calls' as a list under each tool's name. */
function toolQuestion(tools: Exchange["tools"], toolCalls: ToolCall[], prompts: Prompts): QuestionInput {
  const used = [...groupBy(toolCalls, ({ name }) => name)].map(([name, calls]) => {
    const tool = tools.find((one) => one.name === name);
    const values = calls.map((call) => tryParseJson(call.arguments || "{}"));
    if (!tool || !values.every(isObject))
      throw inputError(`The call to ${name} names no tool of the request, or its arguments are no JSON object.`);
    return {
      name,
      values: values as Json[],
      schema: { type: "object", ...tool.parameters } as JsonSchema,
      about: tool.description ? `${name} (${tool.description})` : name,
    };
  });
  const first = at(used, 0);
  if (toolCalls.length === 1)
    return { instruction: prompts.oneCall(first.about), schema: first.schema, answer: at(first.values, 0) };
  return {
    instruction: prompts.severalCalls(used.map(({ about }) => about).join("; ")),
    schema: {
      type: "object",
      properties: Object.fromEntries(used.map(({ name, schema }) => [name, { type: "array", items: schema }])),
      // References start from the root, so their targets move there.
      $defs: Object.assign({}, ...used.map(({ schema }) => schema.$defs)),
    },
    answer: Object.fromEntries(used.map(({ name, values }) => [name, values])),
  };
}
