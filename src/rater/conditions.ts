import { contentKey } from "../attachments/attach.js";
import { wholeId } from "../calls/addresses.js";
import { judgingModel } from "../compare/meaning.js";
import { holdsFunction, type Method } from "../core/method.js";
import type { Model } from "../core/model.js";
import { storedType } from "../core/question.js";
import { type Result, UNASKED } from "../core/result.js";
import { differences, FIELDS, fingerprintOf, hasTools, isSameModel } from "../profiles/conditions.js";
import type { Conditions } from "../profiles/format.js";
import { plainTools } from "../questions/same-schema.js";
import { asCertified, templatePart } from "../questions/spellings.js";
import { taskOf } from "../questions/task.js";
import type { Setup } from "../records/setup.js";
import { canonicalJson } from "../util/json.js";
import { defined, mapValues } from "../util/lists.js";
import { compile } from "./compile.js";
import type { Prepared } from "./prepare.js";

/** What one result was measured on: everything that its plan used, and that a calibrator or a guarantee depends on. */
export function conditionsOf(prepared: Prepared, result: Result): Conditions {
  const { session, escalate } = prepared;
  return {
    model: result.model.id,
    servedBy: result.model.servedBy,
    ...defined({ panel: result.model.panel, escalate: escalate && session.used(escalate) }),
    readers: [String(result.method.read)],
    ...plannedConditions(prepared),
  };
}

/** How a question differs from its profile's conditions, as far as that shows before any call. */
export function differencesAhead(prepared: Prepared): string[] {
  const { question, session, escalate, rule, withoutLogprobs } = prepared;
  const pins = rule.profile?.pins ?? null;
  // Only the replies will show who serves a model and how it is read, so those are taken to be as they were.
  const asPinned = ({ id }: Model, pinned?: { servedBy: string[] }) => ({ id, servedBy: pinned?.servedBy ?? [] });
  // A given answer that is checked against its context may rest on the judge alone.
  const judge = question.type === "long" && question.context ? judgingModel(session) : undefined;
  const model = judge && pins && isSameModel(pins.model, judge.id) ? judge : session.members[0];
  const changed = differences(pins, {
    model: model?.id ?? UNASKED,
    servedBy: pins?.servedBy ?? [],
    panel: session.members.slice(1).map((member, index) => asPinned(member, pins?.panel?.[index])),
    escalate: escalate && asPinned(escalate, pins?.escalate),
    readers: [],
    ...plannedConditions(prepared),
  });
  return changed.length > 0 && withoutLogprobs && differencesAhead(withoutLogprobs()).length === 0 ? [] : changed;
}

function plannedConditions(prepared: Prepared): Pick<Conditions, "answers" | "promptsVersion" | "fingerprints"> {
  const { question, plan, session } = prepared;
  const { judge, rewriter } = session.options;
  const system = question.history.filter(({ role }) => role === "system");
  const attached = [...question.history, question].flatMap(({ attachments = [] }) => attachments);
  const parts = {
    method: methodPart(certifiedMethod(prepared) ?? prepared.method),
    "type of question": storedType(question.type),
    labels: question.choices.map(({ label, description }) => [label, description]),
    instruction: question.instruction,
    context: question.context,
    "shared context": question.sharedContext,
    "use of a started reply": session.members
      .map(({ capabilities }) => Boolean(capabilities?.replyStart))
      .includes(true),
    "system prompt": question.template ? templatePart(question.template.text) : system,
    "earlier turns": question.history
      .filter(({ role }) => role !== "system")
      .map((turn) => ({ ...turn, attachments: turn.attachments?.map(contentKey) })),
    ...(attached.length > 0 && {
      "attached files": attached.map(contentKey),
      "kind of attached files": [...new Set(attached.map(({ mediaType }) => mediaType.split("/")[0]))].sort(),
    }),
    schema: question.schema?.json,
    ...(question.fields && { [FIELDS]: question.fields }),
    ...((plan.select.group !== "spelling" || question.type === "long") && {
      judge: typeof judge === "function" ? String(judge) : judge && wholeId(judge.id),
    }),
    ...(plan.vary.wording?.rewrites && { rewriter: rewriter && wholeId(rewriter.id) }),
    ...((question.tools || hasTools(prepared.rule.profile)) && {
      tools: [question.tools && plainTools(question.tools.offered), question.tools?.choice],
      "use of a tool": question.type === "calls",
    }),
    // Where each row has its own instruction or context, all that can be checked is that a new question has one too.
    "use of an instruction": Boolean(question.instruction),
    "use of a context": Boolean(question.context),
    "use of attached files": attached.length > 0,
    "use of a system prompt": system.length > 0,
    ...(session.members.length === 0 && { "use of a confidence": prepared.input.confidence !== undefined }),
    ...(plan.vary.shots > 0 && {
      examples: question.examples.map(({ question, answer }) => [question, answer]),
      "use of examples": question.examples.length > 0,
    }),
  };
  return {
    answers: plan.pool.given === undefined ? "own" : "given",
    promptsVersion: session.prompts.version,
    fingerprints: asCertified(
      mapValues<unknown, string>(parts, fingerprintOf),
      taskOf(question),
      prepared.rule.profile,
    ),
  };
}

function methodPart(method: Method): object {
  return { ...method, name: undefined, vary: method.vary.map(String), read: String(method.read) };
}

/** How a question was asked, in the form that a profile holds. Its method lists the templates, to show what was certified. */
export function setupOf(prepared: Prepared, conditions: Conditions): Setup {
  const { question, method: ran, plan, rule, escalate } = prepared;
  const method = { ...ran, templates: ran.templates ?? plan.vary.templates };
  const fingerprints = { ...conditions.fingerprints, method: fingerprintOf(methodPart(method)) };
  const hasNoConfidence = conditions.model === UNASKED && prepared.input.confidence === undefined;
  const isRank = hasNoConfidence || plan.pool.kind.endsWith("entropy");
  const similar = (prepared.similar || rule.profile?.similar) && { similar: true };
  const certifiedAt = rule.threshold === undefined ? rule.profile?.guarantee?.rawThreshold : undefined;
  const escalation = escalate && { escalatesBelow: certifiedAt ?? null };
  return {
    version: 1,
    method,
    task: taskOf(question),
    pins: { ...conditions, fingerprints },
    isRank,
    ...similar,
    ...escalation,
  };
}

/** The profile's method, if it has the same plan as the one that ran. A setting that no stage uses then makes no difference. */
function certifiedMethod({ question, method, plan, session, rule }: Prepared): Method | undefined {
  const certified = rule.profile?.method;
  if (!certified || holdsFunction(method)) return undefined;
  const its = compile(certified, { question, session, given: plan.pool.given, rule });
  return canonicalJson(its) === canonicalJson(plan) ? certified : undefined;
}
