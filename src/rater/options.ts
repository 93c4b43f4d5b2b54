import { mapRoles, ROLES, type Roles } from "../calls/roles.js";
import { inputError, option } from "../core/errors.js";
import type { Method, MethodSpec } from "../core/method.js";
import type { Model } from "../core/model.js";
import type { QuestionInput } from "../core/question-input.js";
import { UNASKED } from "../core/result.js";
import { type SpendingOptions, withSpending } from "../models/spending.js";
import { type DecisionRule, type Profile, parseProfile } from "../profiles/format.js";
import { QUESTION_OPTIONS, questionIn } from "../questions/row.js";
import { defined } from "../util/lists.js";
import { toSettings } from "./presets.js";

/** How to ask, as opposed to what. */
export interface AskSettings extends Roles, SpendingOptions {
  /** By default the profile's, or "auto". */
  method?: MethodSpec;
  /** How many variants to ask. */
  n?: number;
  /** Rate a long answer claim by claim. Short for the method's `claims`. */
  claims?: boolean;
  /** A field whose value is not in the source gets confidence 0. Short for the method's `sourced`. */
  sourced?: boolean;
  /** Your own prompt, with a {question} slot. Short for the method's `templates`. */
  template?: string;
  /** From `tune`. It sets the method, calibrates the confidence and makes the decision. */
  profile?: Profile;
  /** Accept answers at this confidence or above. No guarantee stands behind it. */
  threshold?: number;
  /** With the question, it fixes every prompt. By default, 0. */
  seed?: number;
  signal?: AbortSignal;
}

export interface AskOptions extends QuestionInput, AskSettings {}

/** A rater needs no model where the rows bring their answers. */
export interface RaterOptions extends Omit<AskOptions, "model">, Partial<Pick<AskOptions, "model">> {}

/** The options, checked once for any number of questions. */
export interface RaterSettings {
  roles: Partial<Roles<Model>>;
  method: Partial<Method>;
  rule: DecisionRule;
  seed: number;
  /** The rows will be set against each other, or against a profile's centres. */
  similar: boolean;
  /** The parts of a question that hold for every row that doesn't set them. */
  shared: QuestionInput;
  /** The names of options that mean nothing here. */
  unknown: string[];
}

export const ASK_OPTIONS = new Set([
  ...QUESTION_OPTIONS,
  ...ROLES,
  ..."price maxCost method n claims sourced template profile threshold seed signal".split(" "),
]);

/** The method's settings, from all the places that can give them. Naming another method sets the profile's aside. */
export function settingsOf(given: Omit<AskSettings, "model">): Partial<Method> {
  const { method, n, claims, sourced, template, profile } = given;
  const settings = {
    ...toSettings(method),
    ...defined({ n, claims, sourced, templates: template === undefined ? undefined : [template] }),
  };
  return [undefined, profile?.method?.name].includes(settings.name) ? { ...profile?.method, ...settings } : settings;
}

/** `otherOptions` names those that the caller takes besides `ask`'s. */
export function checkOptions(options: RaterOptions, otherOptions: string[]): RaterSettings {
  const { threshold, seed = 0 } = options;
  if (threshold !== undefined && !(typeof threshold === "number" && threshold >= 0 && threshold <= 1))
    throw inputError("The threshold must be a number from 0 to 1.");
  // Other libraries take these beside the model, and ignoring them would change what is measured.
  const misplaced = ["temperature", "maxTokens"].find((name) => name in options);
  if (misplaced) throw inputError(`"${misplaced}" is a setting of the method. Write method: { ${misplaced}: ... }.`);
  if (!Number.isSafeInteger(seed)) throw inputError("The seed must be a whole number.");
  const profile = options.profile === undefined ? undefined : parseProfile(options.profile);
  if (options.escalate && threshold === undefined && !profile?.guarantee) {
    throw inputError(
      `${option("escalate")} acts where the decision would be review, so it needs ${option("threshold")} or a ${option("profile")} with a threshold.`,
    );
  }
  const similar = otherOptions.includes("similar") && Boolean(Object(options).similar);
  if (similar) checkSimilar(options, profile);
  return {
    similar,
    roles: mapRoles(options),
    method: settingsOf(options),
    rule: { profile, threshold },
    seed,
    shared: questionIn(options),
    unknown: Object.keys(defined(options)).filter((name) => !ASK_OPTIONS.has(name) && !otherOptions.includes(name)),
  };
}

function checkSimilar({ escalate, method }: RaterOptions, profile: Profile | undefined): void {
  const similar = option("similar");
  if (escalate || toSettings(method).stop === "decided")
    throw inputError(
      `${similar} gives no score until every row has its answer, so it can't go with ${option(escalate ? "escalate" : "stopEarly")}.`,
    );
  // A profile for a column of answers has no centres where they said nothing.
  if (profile && !profile.similar && profile.pins?.model !== UNASKED)
    throw inputError(
      `The profile holds no similar rows, and certifies the score without them. Leave out ${similar}, or give it to tune.`,
    );
}

/** The options of a job, with their budget built in. An entailment model that only checks given answers needs no other model, and similar rows need none. */
export function withBudget<T extends RaterOptions & { similar?: boolean }>(options: T): Promise<T> {
  const { model, judge, similar, profile } = options;
  if (model !== undefined || similar || profile?.pins?.model === UNASKED) return withSpending(options);
  if (typeof judge === "object" && judge.capabilities?.entailment) return withSpending({ ...options, model: judge });
  throw inputError(`Give a ${option("model")}: a function, or an object with version 1, an id and generate().`);
}
