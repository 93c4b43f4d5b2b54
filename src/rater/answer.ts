import { readAttachments } from "../attachments/text.js";
import { factsOf } from "../calls/model-facts.js";
import { codeOf, HowsureError, messageOf } from "../core/errors.js";
import { DEFAULT_TIMEOUT_MS, type Model } from "../core/model.js";
import type { Result } from "../core/result.js";
import { differences } from "../profiles/conditions.js";
import { NoLogprobs } from "../read/logprobs-trial.js";
import type { Rated } from "../records/record.js";
import { abortable, settledOrLate } from "../util/async.js";
import { lacksLogprobs } from "./auto.js";
import { conditionsOf, setupOf } from "./conditions.js";
import { decide } from "./decide.js";
import { runPipeline } from "./pipeline.js";
import { forEscalation, type Prepared } from "./prepare.js";
import { rankByProfile } from "./rank.js";

/** One question from its plan to its record. `ran` is the plan that gave the first answer. */
export async function ratePrepared(prepared: Prepared): Promise<{ record: Rated; ran: Prepared }> {
  const { question, input } = prepared;
  // A question that fails may have paid for calls, which a job's totals must still count.
  const withUsage = (error: unknown): never => {
    throw error instanceof HowsureError
      ? Object.assign(new HowsureError(error.code, error.message, { cause: error.cause }), {
          usage: prepared.session.ledger.usage,
        })
      : error;
  };
  await readAttachments(question, Boolean(question.schema) || question.type === "long");
  const { raw, ran } = await firstAnswer(prepared).catch(withUsage);
  const result = await decided(raw, ran).catch(withUsage);
  const record: Rated = {
    question: input,
    result,
    // Most callers want only the result, so the rest is worked out when it is read.
    get readings() {
      return result.evidence.map(({ model = result.model.id, reading }) => ({ model, reading }));
    },
    get setup() {
      return setupOf(ran, conditionsOf(ran, raw));
    },
  };
  return { record, ran };
}

/** The decision on the first answer, or on the dearer model's where the first would go to review. */
async function decided(raw: Result, ran: Prepared): Promise<Result> {
  const { rule, session, escalate } = ran;
  const { profile } = rule;
  if (profile && [...session.members, escalate].some((model) => model?.id.startsWith("function:"))) {
    session.warn(
      "unnamed-model",
      "A function has no id, so the profile can't tell if the model behind it changed. Pass an object with an id.",
    );
  }
  const changes = (isEscalated: boolean) =>
    profile ? differences(profile.pins, conditionsOf(ran, raw), isEscalated) : [];
  const changed = changes(false);
  const ranked =
    changed.length > 0
      ? raw
      : await rankByProfile(raw, ran).catch((error) => {
          session.options.signal?.throwIfAborted();
          changed.push(`the embedding model, which its similar rows need (${messageOf(error)})`);
          return raw;
        });
  const first = decide(ranked, rule, changed);
  if (!escalate) return first;
  // Where the profile doesn't hold, every answer goes to review, so a dearer one would be paid for in vain.
  const second = first.decision === "accept" || changed.length > 0 ? undefined : await secondAnswer(raw, ran, escalate);
  const model = { ...raw.model, escalate: session.used(escalate) };
  if (!second) return { ...first, escalated: false, model };
  const calibrator = profile?.escalation?.calibrator ?? null;
  const its = { ...rule, profile: profile && { ...profile, calibrator, fields: undefined, answerSet: undefined } };
  return { ...decide(second, its, changes(true)), escalated: true, model };
}

/** Undefined if the dearer model's call fails. The first answer was paid for, so it then stands, and goes to review. */
async function secondAnswer(first: Result, ran: Prepared, dear: Model): Promise<Result | undefined> {
  const { session } = ran;
  const { steps } = session.ledger;
  const before = steps.length;
  try {
    const second = await runPipeline(forEscalation(ran, dear));
    const earlier = first.evidence.map(({ model = first.model.id, messages, reply }) => ({
      purpose: "first answer",
      model,
      messages,
      reply: reply ?? "",
    }));
    steps.splice(before, 0, ...earlier);
    return { ...second, evidence: second.evidence.map((entry) => ({ model: dear.id, ...entry })) };
  } catch (error) {
    if (codeOf(error) !== "call-failed" || session.options.signal?.aborted) throw error;
    session.warn("escalation-failed", `The first answer goes to review, since the second failed: ${messageOf(error)}`);
    return undefined;
  }
}

/** Runs the plan, or the one for models without log-probabilities if that is what they turn out to be. */
async function firstAnswer(prepared: Prepared): Promise<{ raw: Result; ran: Prepared }> {
  const { session, withoutLogprobs } = prepared;
  const run = async (ran: Prepared) => ({ raw: await runPipeline(ran), ran });
  if (!withoutLogprobs) return run(prepared);
  const unknown = session.members.map(factsOf).filter(({ logprobs }) => logprobs === undefined);
  const earlier = unknown.flatMap(({ firstQuestion }) => firstQuestion ?? []);
  if (earlier.length > 0) await abortable(Promise.all(earlier), session.options.signal);
  if (lacksLogprobs(session.members)) return run(withoutLogprobs());
  const attempt = run(prepared);
  for (const facts of unknown)
    facts.firstQuestion ??= settledOrLate(Promise.race([attempt, facts.firstBatched ?? attempt]), DEFAULT_TIMEOUT_MS);
  return attempt.catch((error) => {
    if (!(error instanceof NoLogprobs)) throw error;
    if (!lacksLogprobs(session.members))
      session.warn(
        "no-logprobs",
        "These replies had no usable log-probabilities, so a stated confidence was asked for.",
      );
    return run(withoutLogprobs());
  });
}
