import { contentKey } from "../attachments/attach.js";
import { canonicalJson } from "../core/json.js";
import { at, defined, mapValues } from "../core/lists.js";
import type { Method } from "../core/method.js";
import { holdsFunction } from "../core/method.js";
import { withoutAddress } from "../core/model.js";
import type { Plan } from "../core/plan.js";
import { fingerprint } from "../core/random.js";
import type { ModelUsed, Result } from "../core/result.js";
import type { Conditions } from "../profiles/format.js";
import { compile } from "./compile.js";
import type { Prepared } from "./prepare.js";

const USE_OF_FILES = "use of attached files";

/** The first release took no files, so its profiles don't say that their rows had none. */
const FIRST_RELEASE = { [USE_OF_FILES]: fingerprint(canonicalJson(false)) };

/** What one result was measured on: everything that its plan used, and that a calibrator or a guarantee depends on. */
export function conditionsOf(prepared: Prepared, result: Result): Conditions {
  const { question, plan, session, escalate } = prepared;
  const { judge, rewriter } = session.options;
  const system = question.history.filter(({ role }) => role === "system");
  const attached = [...question.history, question].flatMap(({ attachments = [] }) => attachments);
  const parts = {
    method: methodPart(certifiedMethod(prepared) ?? prepared.method),
    "type of question": question.type,
    labels: question.choices.map(({ label, description }) => [label, description]),
    instruction: question.instruction,
    context: question.context,
    "shared context": question.sharedContext,
    "use of a started reply": session.members
      .map(({ capabilities }) => Boolean(capabilities?.replyStart))
      .includes(true),
    "system prompt": system,
    "earlier turns": question.history
      .filter(({ role }) => role !== "system")
      .map((turn) => ({ ...turn, attachments: turn.attachments?.map(contentKey) })),
    ...(attached.length > 0 && {
      "attached files": attached.map(contentKey),
      "kind of attached files": [...new Set(attached.map(({ mediaType }) => mediaType.split("/")[0]))].sort(),
    }),
    schema: question.schema?.json,
    ...((plan.select.group !== "spelling" || plan.claims) && {
      judge: typeof judge === "function" ? String(judge) : judge?.id,
    }),
    ...(plan.vary.wording?.rewrites && { rewriter: rewriter?.id }),
    // Where each row has its own instruction or context, all that can be checked is that a new question has one too.
    "use of an instruction": Boolean(question.instruction),
    "use of a context": Boolean(question.context),
    [USE_OF_FILES]: attached.length > 0,
    "use of a system prompt": system.length > 0,
    ...(plan.vary.shots > 0 && {
      examples: question.examples.map(({ question, answer }) => [question, answer]),
      "use of examples": question.examples.length > 0,
    }),
  };
  return {
    model: result.model.id,
    servedBy: result.model.servedBy,
    ...defined({ panel: result.model.panel, escalate: escalate && session.used(escalate) }),
    readers: [String(result.method.read)],
    answers: plan.pool.given === undefined ? "own" : "given",
    promptsVersion: session.prompts.version,
    fingerprints: mapValues<unknown, string>(parts, (part) => fingerprint(canonicalJson(part ?? null))),
  };
}

function methodPart(method: Method): object {
  return { ...method, name: undefined, vary: method.vary.map(String), read: String(method.read) };
}

/** The same conditions, for a method that has the same plan as the one that they were measured with. */
export function withMethod(conditions: Conditions, method: Method): Conditions {
  return {
    ...conditions,
    fingerprints: { ...conditions.fingerprints, method: fingerprint(canonicalJson(methodPart(method))) },
  };
}

/** The profile's method, if it has the same plan as the one that ran. A setting that no stage uses then makes no difference. */
function certifiedMethod({ question, method, plan, session }: Prepared): Method | undefined {
  const certified = plan.decide.profile?.method;
  if (!certified || holdsFunction(method)) return undefined;
  const stages = (one: Plan) => canonicalJson({ ...one, decide: undefined });
  const its = compile(certified, { question, session, given: plan.pool.given, ...plan.decide });
  return stages(its) === stages(plan) ? certified : undefined;
}

/** The conditions of a whole set of rows. What differs between them, such as each row's own choices, is left out. */
export function mergeConditions(a: Conditions, b: Conditions): Conditions {
  const union = (first: string[], second: string[]) => [...new Set([...first, ...second])].sort();
  const merged = ({ id, servedBy }: ModelUsed, other?: ModelUsed) => ({
    id,
    servedBy: union(servedBy, other?.servedBy ?? []),
  });
  const shared = Object.entries(a.fingerprints).filter(([name, print]) => b.fingerprints[name] === print);
  return {
    ...a,
    servedBy: union(a.servedBy, b.servedBy),
    ...defined({
      panel: a.panel?.map((one, index) => merged(one, b.panel?.[index])),
      escalate: a.escalate && merged(a.escalate, b.escalate),
    }),
    readers: union(a.readers, b.readers),
    fingerprints: Object.fromEntries(shared),
  };
}

/** How today's conditions differ from a profile's, in words. */
export function differences(certified: Conditions | null, now: Conditions, isEscalated = false): string[] {
  if (!certified) return ["the source of the scores (it was made from a table)"];
  const [panel, panelNow] = [certified.panel ?? [], now.panel ?? []];
  const names = (models: (ModelUsed | undefined)[]) => models.map((model) => model?.id).join(", ") || "none";
  // A profile that knows of no escalation still holds for the answers that were not escalated.
  const escalations = [certified.escalate, now.escalate].map((model) => model && withoutAddress(model.id));
  const isOtherEscalation = (isEscalated || certified.escalate !== undefined) && escalations[0] !== escalations[1];
  return [
    modelDifference({ ...certified, id: certified.model }, { ...now, id: now.model }),
    ...(panel.length === panelNow.length
      ? panel.map((member, index) => modelDifference(member, at(panelNow, index)))
      : [`the panel (${names(panelNow)}, not ${names(panel)})`]),
    isOtherEscalation
      ? `the model to escalate to (${names([now.escalate])}, not ${names([certified.escalate])})`
      : isEscalated && modelDifference(certified.escalate as ModelUsed, now.escalate as ModelUsed),
    now.readers.some((reader) => !certified.readers.includes(reader)) &&
      `the reader (${now.readers}, not ${certified.readers})`,
    certified.answers !== now.answers && `the source of answers (${now.answers}, not ${certified.answers})`,
    certified.promptsVersion !== now.promptsVersion && "the built-in prompts",
    // Where the whole context was the same on every row, it covers its shared part.
    ...Object.entries({ ...(certified.promptsVersion <= 3 && FIRST_RELEASE), ...certified.fingerprints })
      .filter(([name]) => name !== "shared context" || !certified.fingerprints.context)
      .map(([name, print]) => (now.fingerprints[name] ?? print) !== print && `the ${name}`),
  ].filter((difference) => difference !== false);
}

function modelDifference(certified: ModelUsed, now: ModelUsed): string | false {
  // Another address or client counts as the same model only if the server there says so.
  const isSame = certified.id === now.id || (haveSameName(certified.id, now.id) && now.servedBy.length > 0);
  if (!isSame) return `the model (${now.id}, not ${certified.id})`;
  const others = now.servedBy.filter((name) => !certified.servedBy.includes(name));
  return others.length > 0 && `the served model (${others.join(", ")}, not ${certified.servedBy.join(", ")})`;
}

/** A model is `name@address` when howsure calls it, and `provider:name` through the AI SDK. */
function haveSameName(a: string, b: string): boolean {
  const throughSdk = (direct: string, sdk: string) =>
    direct !== withoutAddress(direct) &&
    sdk === withoutAddress(sdk) &&
    sdk.replace(/^[^:]+:/, "") === withoutAddress(direct);
  return withoutAddress(a) === withoutAddress(b) || throughSdk(a, b) || throughSdk(b, a);
}
