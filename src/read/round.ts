import type { Session } from "../calls/session.js";
import type { Meanings } from "../compare/meaning.js";
import { LETTERS } from "../core/limits.js";
import { type GenerateRequest, isBlank, LIKELY_REPLY, type Reply } from "../core/model.js";
import type { ReadPlan } from "../core/plan.js";
import type { Answer, Question, Variant } from "../core/question.js";
import type { Evidence, Findings, Reading } from "../core/result.js";
import { at } from "../util/lists.js";
/** What the select stage hands on. */
export interface Selected {
  /** With the choices that the variants will show. */
  question: Question;
  meanings: Meanings;
  given?: Answer;
  /** A baseline's greedy answer. Null if the model gave none. */
  greedy?: Answer | null;
  /** The probability that the model gave to that whole reply, where the plan asks for it. */
  greedyChance?: number;
  /** The weight that stays with choices outside a shortlist, and the share left for those inside. */
  outside?: { chances: Reading; inside: number };
  /** Set when there is nothing left to compare, so the proposal's own readings are the result. */
  settled?: Findings;
}

/** Some of a question's variants, to be read together by the session's model. */
export interface Round {
  question: Question;
  variants: Variant[];
  plan: ReadPlan;
  session: Session;
}

/** One way to get a reading from each variant. */
export interface Reader {
  /** It reads a probability for each choice, so it needs choices, and the softmax temperature acts on it. */
  reads?: "letters" | "labels";
  /** Its prompts ask each reply to state a confidence. */
  stated?: boolean;
  read(round: Round): Promise<Findings>;
  /** Settles what can be settled only over all the rounds. */
  finish?(evidence: Evidence[], session: Session): Evidence[];
}

/** What the evidence says of a variant before it is read. */
export function evidenceOf({ question, choices, messages }: Variant, reply: string | null) {
  return { question, choices: choices.map(({ label }) => label), messages, reply };
}

/** The part of a variant's request that every reader has in common. */
export function requestFor({ question, plan, session }: Round, { index, messages, choices, lettered }: Variant) {
  const { purpose, temperature } = plan;
  // A proposal has its own stream of seeds, so that its samples are not the main pass's.
  const sample = session.sample(purpose === "propose" ? purpose : "vote", index);
  // In a dry run, proposals all differ, which fills the shortlist, and other variants agree, as most real ones do.
  const place = purpose === "propose" ? 0 : choices.findIndex(({ answer }) => answer === question.choices[0]?.answer);
  const likely = (lettered && choices[0] ? LETTERS[place] : choices[place]?.label) ?? "1";
  return { purpose, messages, temperature, ...sample, [LIKELY_REPLY]: likely };
}

/** Sends one request for each variant. `shown` is the evidence so far, with the reply's given start put back. */
export async function askVariants(round: Round, plain: GenerateRequest[]) {
  const { question, variants, session } = round;
  const requests = plain.map((request) => offeringTools(request, round));
  return (await session.generate(requests)).map((reply, index) => {
    const variant = at(variants, index);
    const request = at(requests, index);
    const calls = reply.toolCalls?.map((call) => session.prompts.toolCalled(call.name, call.arguments)) ?? [];
    const text = [(request.replyStart ?? "") + reply.text, ...calls].filter(Boolean).join("\n");
    return { request, reply, variant, shown: { ...evidenceOf(variant, text), ...(question.tools && calledBy(reply)) } };
  });
}

const TOKENS_FOR_CALLS = 2048;

/** A reply that was started for the model, or that is stopped early, could not be a call. */
function offeringTools(request: GenerateRequest, { question: { tools }, plan }: Round): GenerateRequest {
  if (!tools) return request;
  const { replyStart: _, completeWhen: __, ...open } = request;
  return { ...open, maxTokens: plan.maxTokens ?? TOKENS_FOR_CALLS, tools: tools.offered, toolChoice: tools.choice };
}

function calledBy(reply: Reply): Pick<Evidence, "called"> {
  const isWhole = (reply.finish ?? "stop") === "stop" && !isBlank(reply);
  return isWhole ? { called: reply.toolCalls?.map(({ name }) => name) ?? [] } : {};
}
