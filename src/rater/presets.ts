import type { AnswerType } from "../answers/answer-type.js";
import { BY_LETTERS } from "../answers/answer-type.js";
import { answerType } from "../answers/table.js";
import { inputError, option, quote } from "../core/errors.js";
import { own } from "../core/json.js";
import { LETTERS } from "../core/limits.js";
import { defined } from "../core/lists.js";
import { completeMethod, type Method, type MethodSpec } from "../core/method.js";
import type { Model } from "../core/model.js";
import { METHOD_NAMES } from "../core/names.js";
import type { QuestionType } from "../core/question.js";
import type { Profile } from "../profiles/format.js";
import type { Prompts } from "../prompts/versions.js";
import { readerFor } from "../read/readers.js";

type Settings = Partial<Method>;

const CAPE: Settings = { ...BY_LETTERS, n: 8, vary: ["template", "order", "example-selection", "example-order"] };
/** One answer and five more to check it against. With a context, only the first is asked for. */
const BY_CLAIMS: Settings = { n: 6, vary: ["template"], reasoning: false };
const BASELINE: Settings = { temperature: 1, reasoning: false };

const PRESETS: Record<Exclude<(typeof METHOD_NAMES)[number], "auto">, Settings> = {
  sampling: {},
  paraphrase: { vary: ["paraphrase"], temperature: 0 },
  synonym: { vary: ["synonym"] },
  swap: { vary: ["swap"] },
  delete: { vary: ["delete"] },
  insert: { vary: ["insert"] },
  backtranslate: { vary: ["backtranslate"] },
  randaugment: { vary: ["randaugment"] },
  autoaugment: { vary: ["autoaugment"] },
  cape: CAPE,
  single: { ...BY_LETTERS, n: 1 },
  "self-contrast": { ...CAPE, propose: "distinct" },
  "p-true": { ...BASELINE, pool: "p-true" },
  entropy: { ...BASELINE, pool: "entropy" },
  "normalized-entropy": { ...BASELINE, pool: "normalized-entropy" },
  "semantic-entropy": { ...BASELINE, pool: "semantic-entropy" },
  stated: { ...BASELINE, pool: "stated", n: 1, temperature: 0 },
};

/** What `auto` does without log-probabilities: it asks twice, and once more if those disagree. */
function byStatedConfidence(kind: AnswerType): Settings {
  const hasChoices = kind.needs === "choices" || kind.choices !== undefined;
  const { reasoning = true, group = "all" } = kind.auto;
  const vary: Method["vary"] = hasChoices ? ["rotation", "template"] : ["template"];
  return { read: "stated", n: 3, stop: { agree: 2 }, vary, reasoning, group, temperature: 0.7 };
}

/**
 * What `auto` does with free text where the model continues a started reply, so that the reply is the bare answer. It asks
 * once and takes that reply's probability, which samples did not improve on. A user who wants samples gets them on top.
 */
function byLikelihood({ n, temperature = 0 }: Settings, hasJudge: boolean): Settings {
  const once: Settings = { pool: "likelihood", n: 1, temperature: 0, reasoning: false, group: "spelling" };
  const wantsSamples = n === undefined ? hasJudge || temperature > 0 : n !== 1;
  return wantsSamples ? { ...once, n: 4, temperature: 1, ...(hasJudge && { group: "all" }) } : once;
}

/** A model to escalate to is dear, so it is asked once, by stated confidence. It keeps the user's own templates. */
export function escalationOf(method: Method, type: QuestionType, prompts: Prompts): Method {
  const builtIn = [...prompts.choiceTemplates, ...prompts.openTemplates, ...prompts.labelsTemplates];
  const own = method.templates?.filter((template) => !builtIn.includes(template));
  const { shots, maxTokens, group, sourced, claims } = method;
  if (claims) return method;
  const kept = defined({ shots, maxTokens, group, sourced, templates: own?.length ? own : undefined });
  const thinks = method.read === "stated" && { reasoning: method.reasoning };
  return completeMethod(byStatedConfidence(answerType({ type })), { ...kept, ...thinks, stop: { agree: 1 } });
}

export function toSettings(spec: MethodSpec | undefined): Settings {
  return typeof spec === "string" ? { name: spec } : defined(spec ?? {});
}

/** What `auto` depends on, besides the type of question and the user's settings. */
export interface Circumstances {
  members: readonly Pick<Model, "capabilities">[];
  hasJudge?: boolean;
  hasGiven?: boolean;
  /** The choices are labels that many texts are sorted into. */
  hasLabels?: boolean;
}

/** Whether one model is asked, which continues a started reply. */
function isLocal({ members }: Circumstances): boolean {
  return members.length === 1 && Boolean(members[0]?.capabilities?.replyStart);
}

const leavesUnset = (...settings: unknown[]) => settings.every((one) => one === undefined);

/** A given answer needs candidates to be set against, and the probability of a reasoned reply says nothing of its answer. */
function asksOnce({ read, pool, propose, reasoning }: Settings, { hasGiven }: Circumstances): boolean {
  return leavesUnset(read, pool, propose) && !reasoning && !hasGiven;
}

/**
 * What `auto` adds to its rotations on a local model. Labels get every rotation, since the bias toward a letter can outweigh
 * them. A question's own choices are mostly settled after half. The figures behind both numbers are in docs/benchmarks.md.
 */
function byLocalRotations(settings: Settings, { members, hasGiven, hasLabels }: Circumstances): Settings {
  const { read = "auto", n, vary, pool, softmaxTemperature, sharpen, asPublished } = settings;
  if (asPublished || (read !== "auto" && read !== "letters") || !leavesUnset(pool, softmaxTemperature, sharpen))
    return {};
  if (hasLabels) return members[0]?.capabilities?.understatesLabels ? { sharpen: 4 } : {};
  return leavesUnset(n, vary) && !hasGiven ? { stop: { lead: 0.5 } } : {};
}

function autoPreset(type: QuestionType, settings: Settings, circumstances: Circumstances): Settings {
  const { read, n, pool, claims } = settings;
  const [kind, members] = [answerType({ type }), circumstances.members.length];
  if (claims) return BY_CLAIMS;
  if (pool === "likelihood" || (type === "text" && isLocal(circumstances) && asksOnce(settings, circumstances)))
    return byLikelihood(settings, circumstances.hasJudge ?? false);
  if (read !== "stated")
    return {
      ...kind.auto,
      ...(type === "choice" && isLocal(circumstances) && byLocalRotations(settings, circumstances)),
    };
  const { stop, ...always } = byStatedConfidence(kind);
  // A user's own n is the number to ask. And another model is worth more than another sample, so a panel asks each once.
  return members > 1 ? { ...always, n: members } : n === undefined ? { ...always, stop } : always;
}

/** The whole method for a question of this type: its preset, with the user's settings on top. */
export function resolveMethod(
  spec: MethodSpec | undefined,
  type: QuestionType,
  profile?: Profile,
  circumstances: Circumstances = { members: [] },
): Method {
  const settings = toSettings(spec);
  const { name = "auto" } = settings;
  const kind = answerType({ type });
  const preset = name === "auto" ? autoPreset(type, settings, circumstances) : own(PRESETS, name);
  if (!preset) throw inputError(`There is no method ${quote(name)}. Use one of: ${METHOD_NAMES.join(", ")}.`);
  // A profile's method is whole. What its preset has gained since it was certified must not leak into it.
  const isWhole = profile?.method?.name === name && profile.task?.type === type;
  const method = completeMethod(isWhole ? {} : preset, settings);

  if (method.claims) checkFitsClaims(method, type);
  const { reads } = readerFor(method.read);
  if (method.propose && kind.pool)
    throw inputError(`${name} can't propose answers that have parts. Use auto or a vote method.`);
  if (method.pool !== "mean" && (kind.pool || method.propose || method.read !== "vote")) {
    throw inputError(`${name} samples plain replies, so it takes no schema, no several labels and no other reader.`);
  }
  if (reads && (kind.needs ?? "schema") === "schema" && !kind.choices && !method.propose) {
    throw inputError(
      `${name} reads choices by probability, and this question has none. Give choices, or use auto, self-contrast or a vote method.`,
    );
  }
  if (reads === "letters") method.shortlistAbove = Math.min(method.shortlistAbove ?? Infinity, LETTERS.length);
  return method;
}

function checkFitsClaims({ name, read, pool, propose }: Method, type: QuestionType): void {
  const claims = option("claims");
  if (type !== "text")
    throw inputError(`${claims} checks a long answer in free text, so it takes no choices, scale, schema or type.`);
  if (read !== "vote" || pool !== "mean" || propose)
    throw inputError(
      `${claims} reads whole replies, which ${name} with these settings doesn't. Use auto or a vote method.`,
    );
}
