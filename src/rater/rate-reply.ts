import { readGiven } from "../answers/given.js";
import { onlyDeclines } from "../claims/split.js";
import type { Exchange } from "../core/conversation.js";
import { codeOf, inputError, messageOf } from "../core/errors.js";
import type { QuestionInput } from "../core/question-input.js";
import { type BriefResult, brief } from "../core/result.js";
import { extractText } from "../parse/text.js";
import type { Rated } from "../records/record.js";
import { withDeadline } from "../util/async.js";
import { withCarried } from "./carry.js";
import { questionOf } from "./exchange-question.js";
import type { AskOptions } from "./options.js";
import type { Prepared } from "./prepare.js";
import { createRater, type Rater } from "./rater.js";
import { type ToolChoice, withToolUse } from "./tool-use.js";

/** A score, or the reason in place of one. */
export type Rating = ((BriefResult & ReplyFacts) | { error: string; code: string }) & {
  /** Where exchanges are recorded: this one's id, by which labels are joined to it. */
  id?: string;
};

interface ReplyFacts {
  toolChoice?: ToolChoice;
  /** From a proxy that has profiles: the name of the one that the request got, or null if it met none. */
  profile?: string | null;
}

export interface RateOptions extends AskOptions {
  /** How long the confidence may hold the reply back. By default 30 seconds, or five times what the reply took if that is longer. */
  deadlineMs?: number;
}

/** The confidence of a reply that an application already has. It never rejects, so the reply always goes out. */
export async function rateReply(
  exchange: () => Exchange,
  { deadlineMs: asked, ...options }: RateOptions,
  replyMs = 0,
  onRecord?: (record: Rated) => void,
): Promise<Rating> {
  // A model that reasons for long takes as long over each variant, and some of those go one after another.
  const deadlineMs = asked ?? Math.max(30_000, 5 * replyMs);
  const late = new Error(`The confidence was not ready within the deadline of ${deadlineMs / 1000} s.`);
  try {
    const deadline = { ms: deadlineMs, late: () => late, signal: options.signal };
    const { rating, record } = await withDeadline(deadline, (signal) =>
      rateExchange(exchange(), { ...options, signal }),
    );
    onRecord?.(record);
    return rating;
  } catch (error) {
    return { ...failedRating(error), ...(error === late && { code: "deadline" }) };
  }
}

export function failedRating(error: unknown): Rating {
  return { error: messageOf(error), code: codeOf(error) };
}

export async function rateExchange(exchange: Exchange, shared: AskOptions) {
  const { rater, question, use, warnings, extras } = await askingAbout(exchange, shared);
  const record = await rater.rate(question, use);
  const { result } = record;
  return { record, rating: { ...brief(result), ...extras?.(result), warnings: [...result.warnings, ...warnings] } };
}

/** Checks and plans the rating of a reply, and calls nothing. */
export async function prepareReply(exchange: Exchange, shared: AskOptions): Promise<Prepared> {
  const { rater, question, use } = await askingAbout(exchange, shared);
  return rater.prepare(question, use);
}

/** The same for the request alone, with a stand-in for a reply in words. Undefined where the reply calls a tool. */
export function prepareRequest(exchange: Exchange, shared: AskOptions): Prepared | undefined {
  if (callsTool(exchange)) return undefined;
  const rater = createRater(withCarried(shared, exchange));
  const asked = questionOf({ ...exchange, isComplete: true }, shared);
  const { choices, schema } = rater.prepare({ ...asked, answer: undefined }).question;
  return rater.prepare({ ...asked, answer: choices[0]?.answer ?? (schema ? {} : "0") });
}

const callsTool = ({ reply }: Exchange) => reply.parts.some(({ type }) => type === "tool-call");

async function askingAbout(exchange: Exchange, shared: AskOptions) {
  // A service's other routes, and a reply in words where tools were offered, have no fields to choose from.
  const hasFields = callsTool(exchange) || (exchange.schema ?? shared.schema ?? shared.profile?.task?.schema);
  const rater = createRater(withCarried(hasFields ? shared : { ...shared, fields: undefined }, exchange));
  const asked = questionOf(exchange, shared);
  const { question, warnings, extras, ...use } = await withToolUse(asked, exchange, rater, shared);
  return { rater, question: use.ratesCalls ? question : withChoiceRead(question, rater), use, warnings, extras };
}

/** A model wrote the given answer, so its choice is read as any reply's is: "The sentiment is **positive**." */
function withChoiceRead(options: QuestionInput, rater: Rater): QuestionInput {
  const { question, method } = rater.prepare({ ...options, answer: undefined });
  // Claim by claim, a reply that gives no answer is reported as having nothing to check.
  if (typeof options.answer !== "string" || question.schema || method.claims) return options;
  const read = question.choices.length > 0 ? readGiven(options.answer, question) : undefined;
  // A label may read like a refusal, as "Not enough information" does, so the labels are tried first.
  if (read === undefined && (extractText(options.answer) === null || onlyDeclines(options.answer)))
    throw inputError("The reply gives no answer to rate.");
  return { ...options, answer: read ?? options.answer };
}
