// All that `auto` decides: the method for each kind of answer, on each kind of model. docs/benchmarks.md has the figures behind it.

import { answerType } from "../answers/table.js";
import { factsOf } from "../calls/model-facts.js";
import { completeMethod, type Method } from "../core/method.js";
import type { Model } from "../core/model.js";
import type { AnswerKind } from "../core/question.js";
import type { Prompts } from "../prompts/versions.js";
import { defined } from "../util/lists.js";

type Settings = Partial<Method>;

/** What `auto` goes by, besides the user's settings. */
export interface Asked {
  type: AnswerKind;
  /** The models that answer. Empty where the rows bring their answers. */
  members?: readonly Model[];
  hasJudge?: boolean;
  hasGiven?: boolean;
  /** The choices are labels that many texts are sorted into. */
  hasLabels?: boolean;
  /** The application offered tools, so a variant must be free to call one. */
  hasTools?: boolean;
  /** The file's other rows are evidence too, and take the place of variants. */
  hasSimilar?: boolean;
  /** One token can't tell all the choices apart, so reading them by probability takes a shortlist or votes. */
  hasManyChoices?: boolean;
}

/** At temperature 1, log-probabilities are the same whether or not a server applies the temperature to them. */
export const BY_LETTERS: Settings = { read: "letters", reasoning: false, temperature: 1 };
export const SHORTLIST_ABOVE = 10;
const BY_ROTATIONS: Settings = { ...BY_LETTERS, read: "auto", n: "balanced", vary: ["rotation", "template"] };

/** Where the models have log-probabilities. */
const BY_TYPE: Record<AnswerKind, Settings> = {
  choice: { ...BY_ROTATIONS, shortlistAbove: SHORTLIST_ABOVE },
  boolean: BY_ROTATIONS,
  scale: { ...BY_LETTERS, read: "auto", n: 4, vary: ["template"] },
  multiple: { vary: ["rotation", "template"], reasoning: false },
  // Synonyms are left out because they need WordNet's file, which a serverless bundle lacks.
  number: { vary: ["delete", "template"], magnitude: 0.1, englishOnly: true },
  text: { ...BY_ROTATIONS, propose: "distinct", group: "overlapping" },
  // No word is edited, because fields and arguments are copied from the very words that an edit would change.
  json: { vary: ["template"], reasoning: false },
  calls: { vary: ["template"], reasoning: false },
  // One answer and five more to check it against. With a context, only the first is asked for.
  long: { n: 6, vary: ["template"], reasoning: false },
  // Nothing is asked.
  label: {},
};

const leavesUnset = (...settings: unknown[]) => settings.every((one) => one === undefined);
const asksNobody = ({ members }: Asked) => members?.length === 0;
/** One model that continues a started reply runs on the user's own machine. */
const isOwnMachine = (members: readonly Model[]) =>
  members.length === 1 && Boolean(members[0]?.capabilities?.replyStart);

/**
 * The user's settings, with the reader that the question or its models call for. While it is unknown whether the models
 * have log-probabilities, `fallback` holds the settings for finding that they have none.
 */
export function chooseReader(settings: Settings, asked: Asked): { settings: Settings; fallback?: Settings } {
  const { name = "auto", read, pool } = settings;
  const { type, members = [], hasTools } = asked;
  // A call has no room for a stated confidence, so the variants vote, whatever the method.
  if (type === "calls") return { settings: { ...settings, read: "vote", claims: false, sourced: false } };
  if (name !== "auto" || type === "long" || asksNobody(asked) || !leavesUnset(read, pool)) return { settings };
  const stated: Settings = { ...settings, read: "stated" };
  if (hasTools || (asked.hasSimilar && asked.hasManyChoices && !isOwnMachine(members))) return { settings: stated };
  if (members.every(({ capabilities }) => capabilities?.logprobs)) return { settings };
  return lacksLogprobs(members) ? { settings: stated } : { settings, fallback: stated };
}

export function lacksLogprobs(members: readonly Model[]): boolean {
  return members.some((model) => factsOf(model).logprobs === false);
}

/** The rest of the method, once the reader is chosen. */
export function autoPreset(settings: Settings, asked: Asked): Settings {
  const { members = [], hasSimilar } = asked;
  if (asksNobody(asked)) return { n: 1, group: "spelling" };
  const usual = usualPreset(settings, asked);
  // One vote always agrees with itself, so votes keep their number.
  if (!hasSimilar || settings.n !== undefined || settings.read === "vote") return usual;
  const { stop: _, sharpen: __, ...once } = usual;
  return { ...once, n: members.length };
}

function usualPreset(settings: Settings, asked: Asked): Settings {
  const { read, n, pool, propose, reasoning } = settings;
  const { type, members = [], hasGiven } = asked;
  const isLocal = isOwnMachine(members);
  // A given answer needs candidates to be set against, and the probability of a reasoned reply says nothing of its answer.
  const asksOnce = type === "text" && isLocal && leavesUnset(read, pool, propose) && !reasoning && !hasGiven;
  if (type === "long") return BY_TYPE.long;
  if (pool === "likelihood" || asksOnce) return byLikelihood(settings, asked);
  if (read !== "stated")
    return { ...BY_TYPE[type], ...(type === "choice" && isLocal && byLocalRotations(settings, asked)) };
  const { stop, ...always } = byStatedConfidence(type);
  // A user's own n is the number to ask. And another model is worth more than another sample, so a panel asks each once.
  return members.length > 1 ? { ...always, n: members.length } : n === undefined ? { ...always, stop } : always;
}

/** Without log-probabilities, it asks twice, and once more if those disagree. */
function byStatedConfidence(type: AnswerKind): Settings {
  const { needs, choices } = answerType({ type });
  const { reasoning = true, group = "all" } = BY_TYPE[type];
  const vary: Method["vary"] = needs === "choices" || choices ? ["rotation", "template"] : ["template"];
  return { read: "stated", n: 3, stop: { agree: 2 }, vary, reasoning, group, temperature: 0.7 };
}

/**
 * Free text on a local model, whose reply is the bare answer. It asks once and takes that reply's probability, which
 * samples did not improve on. A user who wants samples gets them on top.
 */
function byLikelihood({ n, temperature = 0 }: Settings, { hasJudge = false }: Asked): Settings {
  const once: Settings = { pool: "likelihood", n: 1, temperature: 0, reasoning: false, group: "spelling" };
  const wantsSamples = n === undefined ? hasJudge || temperature > 0 : n !== 1;
  return wantsSamples ? { ...once, n: 4, temperature: 1, ...(hasJudge && { group: "all" }) } : once;
}

/**
 * Choices on a local model. Labels get every rotation, since the bias toward a letter can outweigh them. A question's
 * own choices are mostly settled after half.
 */
function byLocalRotations(settings: Settings, { members = [], hasGiven, hasLabels }: Asked): Settings {
  const { read = "auto", n, vary, pool, softmaxTemperature, sharpen, asPublished } = settings;
  if (asPublished || (read !== "auto" && read !== "letters") || !leavesUnset(pool, softmaxTemperature, sharpen))
    return {};
  if (hasLabels) return members[0]?.capabilities?.understatesLabels ? { sharpen: 4 } : {};
  return leavesUnset(n, vary) && !hasGiven ? { stop: { lead: 0.5 } } : {};
}

/** A model to escalate to is dear, so it is asked once, by stated confidence. It keeps the user's own templates. */
export function escalationOf(first: Method, type: AnswerKind, prompts: Prompts): Method {
  if (type === "long" || type === "calls") return first;
  const builtIn = [...prompts.choiceTemplates, ...prompts.openTemplates, ...prompts.labelsTemplates];
  const own = first.templates?.filter((template) => !builtIn.includes(template));
  const { shots, maxTokens, group, sourced } = first;
  const kept = defined({ shots, maxTokens, group, sourced, templates: own?.length ? own : undefined });
  const thinks = first.read === "stated" && { reasoning: first.reasoning };
  return completeMethod(byStatedConfidence(type), { ...kept, ...thinks, stop: { agree: 1 } });
}
