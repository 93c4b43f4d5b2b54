import { readAttachments } from "../attachments/text.js";
import { abortable, settledOrLate } from "../core/async.js";
import type { Model } from "../core/model.js";
import { DEFAULT_TIMEOUT_MS } from "../core/model.js";
import { factsOf } from "../core/model-facts.js";
import type { Result } from "../core/result.js";
import { NoLogprobs } from "../read/logprobs-trial.js";
import { compile } from "./compile.js";
import { conditionsOf, differences } from "./conditions.js";
import { decide } from "./decide.js";
import { runPipeline } from "./pipeline.js";
import type { Prepared } from "./prepare.js";
import { lacksLogprobs } from "./prepare.js";
import { escalationOf } from "./presets.js";

/** One question from its plan to its decision. `ran` is the plan that gave the first answer. */
export async function answerPrepared(prepared: Prepared): Promise<{ result: Result; ran: Prepared }> {
  await readAttachments(prepared.question, Boolean(prepared.question.schema || prepared.method.claims));
  const { raw, ran } = await firstAnswer(prepared);
  const { plan, session, escalate } = ran;
  const { profile } = plan.decide;
  if (profile && [...session.members, escalate].some((model) => model?.id.startsWith("function:"))) {
    session.warn(
      "unnamed-model",
      "A function has no id, so the profile can't tell if the model behind it changed. Pass an object with an id.",
    );
  }
  const changes = (isEscalated: boolean) =>
    profile ? differences(profile.pins, conditionsOf(ran, raw), isEscalated) : [];
  const changed = changes(false);
  const first = decide(raw, plan.decide, changed);
  if (!escalate) return { result: first, ran };
  const modelsUsed = () => ({ ...raw.model, escalate: session.used(escalate) });
  // Where the profile doesn't hold, every answer goes to review, so a dearer one would be paid for in vain.
  if (first.decision === "accept" || changed.length > 0)
    return { result: { ...first, escalated: false, model: modelsUsed() }, ran };

  for (const { model = session.model.id, messages, reply } of raw.evidence)
    session.ledger.steps.push({ purpose: "first answer", model, messages, reply: reply ?? "" });
  const second = await runPipeline(escalated(ran, escalate));
  const calibrator = profile?.escalation?.calibrator ?? null;
  const rule = {
    ...plan.decide,
    profile: profile && { ...profile, calibrator, fields: undefined, answerSet: undefined },
  };
  const evidence = second.evidence.map((entry) => ({ model: escalate.id, ...entry }));
  return { result: { ...decide(second, rule, changes(true)), evidence, escalated: true, model: modelsUsed() }, ran };
}

function escalated({ question, method: first, plan, session: whole }: Prepared, model: Model): Prepared {
  const session = whole.on(model);
  const method = escalationOf(first, question.type, session.prompts);
  return { question, method, session, plan: compile(method, { question, session, given: plan.pool.given }) };
}

/** Runs the plan, or the one for models without log-probabilities if that is what they turn out to be. */
async function firstAnswer(prepared: Prepared): Promise<{ raw: Result; ran: Prepared }> {
  const { session, withoutLogprobs } = prepared;
  const run = async (ran: Prepared) => ({ raw: await runPipeline(ran), ran });
  if (!withoutLogprobs) return run(prepared);
  const unknown = session.members.map(factsOf).filter(({ logprobs }) => logprobs === undefined);
  const earlier = unknown.flatMap(({ firstQuestion }) => firstQuestion ?? []);
  if (earlier.length > 0) await abortable(Promise.all(earlier), session.options.signal);
  if (lacksLogprobs(session)) return run(withoutLogprobs());
  const attempt = run(prepared);
  for (const facts of unknown)
    facts.firstQuestion ??= settledOrLate(Promise.race([attempt, facts.firstBatched ?? attempt]), DEFAULT_TIMEOUT_MS);
  return attempt.catch((error) => {
    if (!(error instanceof NoLogprobs)) throw error;
    if (!lacksLogprobs(session))
      session.warn(
        "no-logprobs",
        "These replies had no usable log-probabilities, so a stated confidence was asked for.",
      );
    return run(withoutLogprobs());
  });
}
