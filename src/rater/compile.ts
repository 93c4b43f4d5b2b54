import { answerType } from "../answers/table.js";
import type { Session } from "../calls/session.js";
import { inputError, option } from "../core/errors.js";
import { LETTERS } from "../core/limits.js";
import type { Method } from "../core/method.js";
import type { Purpose } from "../core/model.js";
import type { Pass, Plan, ReadPlan, SelectPlan, WordingPlan } from "../core/plan.js";
import { type Answer, type Question, storedType } from "../core/question.js";
import type { DecisionRule } from "../profiles/format.js";
import { rulesOf } from "../profiles/versions.js";
import { readerFor } from "../read/readers.js";
import { at } from "../util/lists.js";
import { rotationCount } from "../vary/orders.js";
import { changesWords } from "../vary/wording.js";
/** What a plan depends on, besides the method. */
export interface PlanInputs {
  question: Question;
  given?: Answer;
  session: Session;
  rule?: DecisionRule;
  /** Another method takes over if the model turns out to have no log-probabilities. */
  hasFallback?: boolean;
}

const REDRAWS = 8;
/** A shortlist leaves a label unscored once its first tokens are e^-4 times as likely as the best label, under 2%. */
const HOPELESS = 4;

/** Turns the public `Method` into a plan for one question. No stage ever sees the method itself. */
export function compile(method: Method, inputs: PlanInputs): Plan {
  const { question, given } = inputs;
  const { pool: kind, asPublished } = method;
  if (given !== undefined && kind.endsWith("entropy")) {
    throw inputError(
      `${method.name} scores the question and ignores the answer, so it can't rate a given one. Use auto, p-true or a vote method.`,
    );
  }
  if (kind !== "mean" && inputs.session.members.length > 1)
    throw inputError(`${method.name} scores one model's own answer, so it takes no ${option("panel")}.`);
  const { vary, read } = passOf(method, question.choices.length > 0 || method.propose !== undefined, inputs);
  const needsGreedy = kind !== "mean" && given === undefined && method.temperature > 0;
  const likelihoods = likelihoodsOf(method);
  const propose = proposalOf(method, inputs);
  return {
    select: {
      given,
      group: storedType(question.type) === "text" ? method.group : "spelling",
      bothWays: asPublished || undefined,
      greedy: needsGreedy ? greedyOf(method, inputs) : undefined,
      propose,
    },
    vary,
    read: {
      ...read,
      recoversAnswers: read.recoversAnswers && !likelihoods,
      likelihoods,
      check: checkOf(method, inputs),
      stop: stopOf(method, inputs, propose),
    },
    pool: {
      kind,
      given,
      ratesRejection: asPublished,
      sharpen: powerOf(method, question),
      sourced: method.sourced || undefined,
    },
    grade: asPublished ? "rouge" : "alias",
  };
}

function passOf(method: Method, hasChoices: boolean, inputs: PlanInputs, purpose: Purpose = "answer"): Pass {
  const { n, vary, templateCount, shots, temperature, maxTokens, asPublished } = method;
  const { question, session, hasFallback } = inputs;
  const kind = answerType(purpose === "p-true" ? { type: "boolean" } : question);
  const reader = readerFor(method.read).reads && kind.fitsOneToken?.(question) === false ? "vote" : method.read;
  const { reads, stated = false } = readerFor(reader);
  const { choiceTemplates, openTemplates } = session.prompts;
  const all = method.templates ?? kind.templates?.(session.prompts) ?? (hasChoices ? choiceTemplates : openTemplates);
  const templates = all.slice(0, vary.includes("template") ? templateCount : 1);
  const reasoning = method.reasoning && !reads && typeof method.read === "string";
  const shown = {
    keepsReferences: !asPublished,
    lettered: reads !== "labels" && !kind.hidesChoices,
    reasoning,
    stated,
    stopsAtOne: typeof method.stop === "object" && "agree" in method.stop && method.stop.agree === 1,
    members: session.members.length,
  };
  return {
    vary: { n, vary, templates, templateCount, shots, wording: wordingOf(method), ...shown },
    read: {
      reader: question.type === "long" ? "whole" : reader,
      recoversAnswers: !asPublished && rulesOf(session.prompts).recoversAnswers,
      purpose,
      hasFallback,
      temperature,
      maxTokens,
      reasoning,
      softmaxTemperature: reads ? method.softmaxTemperature : 1,
      scoring: reads === "labels" ? { end: !asPublished } : undefined,
    },
  };
}

/** Only whole rounds of rotations cancel the bias toward a letter, which would otherwise be sharpened too. */
function powerOf({ sharpen, n, vary, shortlist, shortlistAbove = Infinity }: Method, { type, choices }: Question) {
  const hasShortlist = choices.length > shortlistAbove;
  const round = hasShortlist ? shortlist : rotationCount(choices);
  const isWhole = vary.includes("rotation") && (n === "balanced" || n % round === 0);
  // Two labels were not measured. A shortlist holds labels that are easily confused, so it gets half the power.
  if (sharpen === undefined || type !== "choice" || round < 3 || !isWhole) return undefined;
  return hasShortlist ? Math.max(1, sharpen / 2) : sharpen;
}

function likelihoodsOf({ pool, temperature }: Method): ReadPlan["likelihoods"] {
  if (pool === "likelihood") return temperature === 0 ? "alone" : undefined;
  return pool === "semantic-entropy" ? "wanted" : pool.endsWith("entropy") ? "needed" : undefined;
}

function greedyOf(method: Method, inputs: PlanInputs): Pass {
  const once = { ...method, n: 1, vary: [], temperature: 0 };
  const { vary, read } = passOf(once, inputs.question.choices.length > 0, inputs);
  return { vary, read: method.pool === "likelihood" ? { ...read, likelihoods: "wanted" } : read };
}

function wordingOf(method: Method): WordingPlan | undefined {
  const { vary, protect, englishOnly, magnitude } = method;
  if (!vary.some(changesWords)) return undefined;
  const [isRandom, followsPolicies] = [vary.includes("randaugment"), vary.includes("autoaugment")];
  const translates = isRandom || followsPolicies || vary.includes("backtranslate");
  return {
    protect,
    englishOnly,
    magnitude,
    operations: isRandom ? method.operations : undefined,
    policies: followsPolicies ? method.policies : undefined,
    language: translates ? method.language : undefined,
    redraws: method.asPublished ? 0 : REDRAWS,
    rewrites: translates || vary.includes("paraphrase"),
    mustDiffer: method.temperature === 0 && method.read === "vote",
  };
}

/** How an open question gets its candidates, or a long list of choices its shortlist. */
function proposalOf(method: Method, inputs: PlanInputs): SelectPlan["propose"] {
  const { choices } = inputs.question;
  const { members, prompts } = inputs.session;
  // A user's template may hold the rules of the task, so a proposal follows it too. A profile lists the built-in ones.
  const own = (method.templates ?? []).filter((template) => !prompts.choiceTemplates.includes(template));
  const pass = (builtIn: string, settings: Partial<Method>) =>
    passOf(
      { ...method, vary: [], reasoning: false, templates: [...own, builtIn], ...settings },
      true,
      inputs,
      "propose",
    );
  if (choices.length === 0) {
    const { propose: kind, candidates: most, noneOfThese } = method;
    const template = at(prompts.openTemplates, kind === "distinct" ? 1 : 0);
    return kind && { kind, most, noneOfThese, ...pass(template, { read: "vote", n: most }) };
  }
  if (inputs.question.type !== "choice" || choices.length <= (method.shortlistAbove ?? Infinity)) return undefined;
  const shortlist = { kind: "shortlist" as const, most: method.shortlist };
  const { reads } = readerFor(method.read);
  if (reads === "labels" || (reads && members.every(({ capabilities }) => capabilities?.sharedScoring))) {
    const { vary, read } = pass(prompts.labelTemplate, { read: "text", n: 1, softmaxTemperature: 1 });
    return { ...shortlist, vary, read: { ...read, scoring: { end: !method.asPublished, skipBelow: HOPELESS } } };
  }
  // Without a reader of letters, votes that all agree are the result, so there are at least as many as were asked for.
  const n = Math.max(method.shortlist, method.n === "balanced" ? 0 : method.n);
  const read = reads && choices.length > LETTERS.length ? "vote" : method.read;
  const voting = pass(prompts.labelTemplate, { vary: ["rotation"], n, read });
  return { ...shortlist, ...voting, seeksRivals: read !== method.read && voting.read.recoversAnswers };
}

function checkOf(method: Method, inputs: PlanInputs): ReadPlan["check"] {
  if (inputs.question.type === "long") return { kind: "claims" };
  if (method.pool !== "p-true") return method.pool === "stated" ? { kind: "stated" } : undefined;
  const templates = [inputs.session.prompts.bareTemplate];
  const once = { n: 1, vary: [], read: "letters" as const, maxTokens: undefined, templates };
  return { kind: "p-true", ...passOf({ ...method, ...once }, true, inputs, "p-true") };
}

/** A stop by confidence reasons about the mean of the readings, which a baseline's score or a field's is not. */
function canStop(question: Question, method: Method): boolean {
  return method.pool === "mean" && !powerOf(method, question) && !answerType(question).pool;
}

function stopOf(method: Method, inputs: PlanInputs, propose: SelectPlan["propose"]): ReadPlan["stop"] {
  const { question, rule: { threshold, profile } = {} } = inputs;
  if (question.type === "long") return undefined;
  if (typeof method.stop === "object" && "agree" in method.stop)
    return method.pool === "mean" && !powerOf(method, question) ? method.stop : undefined;
  if (!canStop(question, method)) return undefined;
  // Half of three rotations, or of a shortlist's, was not shown to be enough.
  if (typeof method.stop === "object" && "lead" in method.stop && (question.choices.length < 4 || propose))
    return undefined;
  if (method.stop !== "decided") return method.stop;
  // Stopping at a threshold changes the raw score, so it would void a profile's calibrator and guarantee.
  return threshold === undefined || profile ? undefined : { threshold };
}
