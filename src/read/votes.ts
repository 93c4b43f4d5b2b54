import { answerType } from "../answers/table.js";
import { startingWith } from "../calls/session.js";
import { afterThinking } from "../calls/thinking.js";
import { option, unsupported } from "../core/errors.js";
import { type GenerateRequest, LIKELY_REPLY, type Reply } from "../core/model.js";
import type { Question, Variant } from "../core/question.js";
import type { Evidence } from "../core/result.js";
import { extractChoice } from "../parse/choice.js";
import { splitConfidence } from "../parse/confidence.js";
import { rulesOf } from "../profiles/versions.js";
import { sum } from "../util/lists.js";
import { readOrAskAgain } from "./ask-again.js";
import { logprobsProblem, tokensAfterThinking } from "./letter-chances.js";
import { askAfterTrial, NoLogprobs } from "./logprobs-trial.js";
import { type Reader, type Round, requestFor } from "./round.js";

type Vote = Pick<Evidence, "reading" | "problem" | "unit">;

export const MAX_TOKENS = { short: 64, reasoned: 1024, json: 2048 };
const ANSWER_LINE_DONE = String.raw`\W*answer\W*:[ *]*[^\s*].*\n`;

export const VOTE_READER: Reader = {
  async read(round) {
    const { question, variants, plan } = round;
    // A runner-up for each token tells a model that is certain from a server that makes its log-probabilities up.
    const wish = plan.likelihoods && { logprobs: plan.likelihoods === "alone" ? 2 : 0 };
    const requests = variants.map((variant) => ({ ...voteRequest(round, variant), ...wish }));
    const evidence = await readOrAskAgain(round, await askAfterTrial(round, requests), (reply, variant) => ({
      ...readVote(reply, question, variant, plan.reasoning),
      ...(plan.likelihoods === "alone" ? answerLikelihood(reply) : likelihoodOf(reply)),
    }));
    if (evidence.some(({ reading, likelihood }) => reading[0] && !likelihood)) refuseIfNeeded(round);
    return { evidence, read: "vote" };
  },
};

function refuseIfNeeded({ plan, session }: Round): void {
  const cause = `${session.model.id} returned no log-probabilities`;
  if (plan.likelihoods === "needed")
    throw unsupported(`${cause}, which this entropy needs. Use semantic-entropy or a vote method.`);
  if (plan.likelihoods !== "alone") return;
  throw plan.hasFallback
    ? new NoLogprobs()
    : unsupported(`${cause} that can be trusted. Set ${option("read")} to stated.`);
}

function voteRequest(round: Round, variant: Variant): GenerateRequest {
  const { question, plan, session } = round;
  const request = { ...requestFor(round, variant), maxTokens: plan.maxTokens ?? MAX_TOKENS[replyKind(round)] };
  // Profiles of the first release were certified on schemas that no provider was told to enforce.
  const loose = !rulesOf(session.prompts).enforcesSchema && { strict: false };
  if (question.schema) return { ...request, schema: question.schema.json, ...loose, [LIKELY_REPLY]: "{}" };
  if (plan.reasoning) return { ...request, completeWhen: `\\n${ANSWER_LINE_DONE}` };
  const { lettered, choices } = variant;
  const completeWhen = `${lettered && choices.length > 0 ? "^answer: [A-Z][.)]|" : ""}^${ANSWER_LINE_DONE}`;
  return { ...request, ...startingWith(session.model, session.prompts.replyStart), completeWhen };
}

function replyKind({ question, plan }: Round): keyof typeof MAX_TOKENS {
  return question.schema ? "json" : plan.reasoning ? "reasoned" : "short";
}

/** A reply as a reading with all its weight on one answer, or on none. */
export function readVote(reply: Reply, question: Question, variant: Variant, reasoning: boolean): Vote {
  if (reply.finish === "refusal") return { reading: [], problem: "refusal" };
  if (reply.toolCalls?.length) return readCalls(reply.toolCalls, reply.finish === "length", question);
  const visible = afterThinking(reply.text);
  const isCutOff = visible === null || reply.finish === "length";
  // Reasoning that was cut off might have ended anywhere. A short reply may just have gone on to explain itself.
  const usable = isCutOff
    ? reasoning || question.schema
      ? ""
      : finishedPart(visible ?? "", variant, question)
    : visible;
  // A model may state a confidence unasked, which must not be taken for the answer. In JSON, it may be a field.
  const text = question.schema ? usable : splitConfidence(usable).rest;
  const { fromReply, unitIn } = answerType(question);
  const input = inputOf(question);
  const answer = fromReply(text, { ...variant, question: input }, question);
  const unit = unitIn?.(text, question, input);
  if (answer !== undefined) return { reading: [{ answer, probability: 1 }], ...(unit && { unit }) };
  return { reading: [], problem: isCutOff ? "cut-off" : "unreadable" };
}

/** The text that the model was asked about, which may hold lines that pose as an answer. */
export function inputOf({ text, context = "", attachedText = "" }: Question): string {
  return `${text}\n${context}\n${attachedText}`;
}

function readCalls(calls: NonNullable<Reply["toolCalls"]>, isCutOff: boolean, question: Question): Vote {
  const answer = isCutOff ? undefined : answerType(question).fromCalls?.(calls);
  if (answer !== undefined) return { reading: [{ answer, probability: 1 }] };
  return { reading: [], problem: isCutOff ? "cut-off" : "tool-call" };
}

/** The start of a short reply that was cut off, where it is plainly the whole answer and the rest explains it. */
function finishedPart(text: string, variant: Variant, { type }: Question): string {
  const { choices } = variant;
  // What was written of the rest may already hold a second answer.
  if (choices.length > 0 && type !== "multiple" && !extractChoice(splitConfidence(text).rest, variant)) return "";
  const pattern =
    choices.length > 0 ? /^\s*(?:.*\n|\W*(?:Answer\W*)?(?:[A-Z][.)]|Yes[.,]|No[.,]) )/ : /^\W*answer\W*:.*\w.*\n/i;
  return pattern.exec(text)?.[0] ?? "";
}

function likelihoodOf({ tokens = [] }: Reply): Pick<Evidence, "likelihood"> {
  const log = sum(tokens.map(({ logprob }) => logprob ?? -Infinity));
  // A server that doesn't compute log-probabilities reports them all as zero.
  return Number.isFinite(log) && log < 0 ? { likelihood: { log, tokens: tokens.length } } : {};
}

/** The likelihood of what follows any thought. It is the whole score, so it counts only if the tokens cover that text. */
function answerLikelihood(reply: Reply): Pick<Evidence, "likelihood"> {
  const tokens = tokensAfterThinking(reply);
  // Other characters can span tokens, whose texts then don't spell them.
  const bare = (text: string) => text.replace(/[^a-z\d]/gi, "");
  const covers = bare(tokens.map(({ text }) => text).join("")).includes(bare(afterThinking(reply.text) ?? ""));
  const log = sum(tokens.map(({ logprob }) => logprob ?? -Infinity));
  const isReal = tokens.length > 0 && Number.isFinite(log) && (log < 0 || !logprobsProblem(reply));
  return covers && isReal ? { likelihood: { log, tokens: tokens.length } } : {};
}
