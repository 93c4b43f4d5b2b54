import { parseAnswer } from "../answers/table.js";
import { contentKey } from "../attachments/attach.js";
import { inputError, option } from "../core/errors.js";
import { defined } from "../core/lists.js";
import type { Method, MethodSpec } from "../core/method.js";
import type { Model, ModelFunction } from "../core/model.js";
import { factsOf } from "../core/model-facts.js";
import type { Plan } from "../core/plan.js";
import type { Question } from "../core/question.js";
import type { QuestionInput } from "../core/question-input.js";
import { fingerprint } from "../core/random.js";
import { type JudgeFunction, Session } from "../core/session.js";
import { toModel } from "../core/to-model.js";
import type { SpendingOptions } from "../models/spending.js";
import { type Profile, parseProfile } from "../profiles/format.js";
import { isCurrent, promptsFor } from "../prompts/versions.js";
import { inputSchema, parseQuestion } from "../questions/parse.js";
import type { Situation } from "./compile.js";
import { compile } from "./compile.js";
import { resolveMethod, toSettings } from "./presets.js";

/** How to ask, as opposed to what. */
export interface AskSettings extends SpendingOptions {
  model: Model | ModelFunction;
  /** More models. The variants are dealt among `model` and these. */
  panel?: readonly (Model | ModelFunction)[];
  /** A dearer model, asked only where the decision would be "review". */
  escalate?: Model | ModelFunction;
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
  /** Decides whether two free-text answers mean the same. By default, `model` does. */
  judge?: Model | JudgeFunction;
  /** Paraphrases and translates. By default, `model` does. */
  rewriter?: Model | ModelFunction;
  signal?: AbortSignal;
}

export interface AskOptions extends QuestionInput, AskSettings {}

export interface Prepared {
  question: Question;
  method: Method;
  plan: Plan;
  session: Session;
  /** What `auto` does in place of this, if a model turns out to have no log-probabilities. */
  withoutLogprobs?: () => Prepared;
  escalate?: Model;
}

export const QUESTION_OPTIONS = [
  ...Object.keys(inputSchema.shape),
  "schema",
  "answer",
  "sharedContext",
  "sharedChoices",
  "attach",
];
const SETTINGS =
  "model panel escalate price maxCost method n claims sourced template profile threshold seed judge rewriter signal".split(
    " ",
  );

/** The method's settings, from all the places that can give them. Naming another method sets the profile's aside. */
export function settingsOf(given: Omit<AskSettings, "model">): Partial<Method> {
  const { method, n, claims, sourced, template, profile } = given;
  const settings = {
    ...toSettings(method),
    ...defined({ n, claims, sourced, templates: template === undefined ? undefined : [template] }),
  };
  return [undefined, profile?.method?.name].includes(settings.name) ? { ...profile?.method, ...settings } : settings;
}

function checkSettings(settings: Omit<AskSettings, "model">): Profile | undefined {
  const { threshold, seed = 0 } = settings;
  if (threshold !== undefined && !(typeof threshold === "number" && threshold >= 0 && threshold <= 1))
    throw inputError("The threshold must be a number from 0 to 1.");
  // Other libraries take these beside the model, and ignoring them would change what is measured.
  const misplaced = ["temperature", "maxTokens"].find((name) => name in settings);
  if (misplaced) throw inputError(`"${misplaced}" is a setting of the method. Write method: { ${misplaced}: ... }.`);
  if (!Number.isSafeInteger(seed)) throw inputError("The seed must be a whole number.");
  if (settings.panel !== undefined && !Array.isArray(settings.panel))
    throw inputError("The panel must be a list of models.");
  const profile = settings.profile === undefined ? undefined : parseProfile(settings.profile);
  if (settings.escalate && threshold === undefined && !profile?.guarantee) {
    throw inputError(
      `${option("escalate")} acts where the decision would be review, so it needs ${option("threshold")} or a ${option("profile")} with a threshold.`,
    );
  }
  return profile;
}

/** Checks everything, and calls nothing. `otherOptions` names the options that the caller takes besides `ask`'s. */
export function prepare(options: AskOptions, otherOptions: string[] = []): Prepared {
  const { seed = 0, judge, rewriter, signal, threshold, answer } = options;
  const profile = checkSettings(options);
  const prompts = promptsFor(profile);
  const question = parseQuestion(withTask(options, profile), isCurrent(prompts));
  const given = answer === undefined ? undefined : parseAnswer(answer, question, "The given answer");
  const labels = question.choices.map(({ label }) => label);
  const files = question.attachments?.map(contentKey) ?? [];
  const session = new Session({
    model: toModel(options.model),
    panel: options.panel?.map(toModel),
    judge: typeof judge === "object" ? toModel(judge) : judge,
    rewriter: rewriter && toModel(rewriter),
    origin: fingerprint(seed, question.text, question.context, labels, ...files),
    prompts,
    signal,
  });
  const known = [...QUESTION_OPTIONS, ...SETTINGS, ...otherOptions, question.tools && "tools"];
  const unknown = Object.keys(defined(options)).filter((name) => !known.includes(name));
  if (unknown.length > 0)
    session.warn("unknown-option", `These options are unknown, and had no effect: ${unknown.join(", ")}.`);
  const escalate = options.escalate && toModel(options.escalate);
  return planned(settingsOf(options), { question, given, session, profile, threshold }, escalate);
}

/** Settles the method. `auto` goes by stated confidence if any of its models has no log-probabilities. */
function planned(settings: Partial<Method>, situation: Situation, escalate?: Model): Prepared {
  const { question, session, profile } = situation;
  const method = resolveMethod(settings, question.type, profile, {
    members: session.members,
    hasJudge: session.options.judge !== undefined,
    hasGiven: situation.given !== undefined,
    hasLabels: question.sharedChoices,
  });
  const prepared = (givesWay?: boolean) => ({
    question,
    method,
    session,
    escalate,
    plan: compile(method, { ...situation, givesWay }),
  });
  const isOpen = method.name === "auto" && !method.claims && settings.read === undefined && settings.pool === undefined;
  if (!isOpen || session.members.every(({ capabilities }) => capabilities?.logprobs)) return prepared();
  const withoutLogprobs = () => planned({ ...settings, read: "stated" }, situation, escalate);
  return lacksLogprobs(session) ? withoutLogprobs() : { ...prepared(true), withoutLogprobs };
}

export function lacksLogprobs({ members }: Session): boolean {
  return members.some((model) => factsOf(model).logprobs === false);
}

/** Fills in what the profile's rows had in common, unless the question has a form of its own. */
export function withTask<T extends QuestionInput>(input: T, profile: Pick<Profile, "task"> | undefined): T {
  if (!profile?.task) return input;
  const { instruction, system, ...form } = profile.task;
  // Rows that each have their own choices still get the rule that several may apply.
  const kind = form.type === "multiple" && input.choices && !input.type && { multiple: true };
  const hasOwnForm =
    input.choices ?? input.schema ?? input.scale ?? (input.type !== form.type ? input.type : undefined);
  const hasOwnSystem = input.messages?.some?.(({ role }) => role === "system");
  return { instruction, ...(!hasOwnSystem && { system }), ...(hasOwnForm ? kind : form), ...defined(input) };
}

/** Refuses, once, options that would make every row of a file fail. Rows may bring choices of their own. */
export function checkShared(options: AskOptions): void {
  const probe = { ...options, question: "?", messages: undefined, answer: undefined };
  const mayGetChoices = !(
    options.choices ??
    options.schema ??
    options.scale ??
    (options.type === "choice" ? undefined : options.type)
  );
  try {
    prepare(probe);
  } catch (error) {
    if (!mayGetChoices) throw error;
    prepare({ ...probe, choices: ["a", "b"], examples: undefined });
  }
}
