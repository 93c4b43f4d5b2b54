import { inputError } from "../core/errors.js";
import { defined } from "../core/lists.js";
import type { Method, MethodSpec } from "../core/method.js";
import type { Message, Model, ModelFunction, Warning } from "../core/model.js";
import type { Question } from "../core/question.js";
import { fingerprint } from "../core/random.js";
import type { Result } from "../core/result.js";
import { type JudgeFunction, Session } from "../core/session.js";
import { toModel } from "../core/to-model.js";
import { makeVariants } from "../vary/variants.js";
import { decideByThreshold } from "./decide.js";
import { parseQuestion, type QuestionInput } from "./parse-question.js";
import { runPipeline } from "./pipeline.js";
import { resolveMethod, toSettings } from "./presets.js";
import { proposalKind, proposalVariants } from "./propose.js";
import type { StandardSchema } from "./schema.js";

/** How to ask, as opposed to what. */
export interface AskSettings {
  model: Model | ModelFunction;
  /** By default, "auto". */
  method?: MethodSpec;
  /** How many variants to ask. */
  n?: number;
  /** Your own prompt, with a {question} slot. Short for the method's `templates`. */
  template?: string;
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

/** Asks a question in several variations, and says how far their answer can be trusted. */
export function ask<T>(options: AskOptions & { schema: StandardSchema<T> }): Promise<Result<T>>;
export function ask(options: AskOptions): Promise<Result>;
export async function ask(options: AskOptions): Promise<Result<unknown>> {
  const { question, method, session } = prepare(options);
  const raw = await runPipeline(question, method, session, options.threshold);
  const result = options.threshold === undefined ? raw : decideByThreshold(raw, options.threshold);
  return options.answer === undefined ? result : { ...result, answer: options.answer };
}

export interface Variants {
  variants: { question: string; choices: string[]; messages: Message[] }[];
  method: Method;
  warnings: Warning[];
}

const NO_MODEL: ModelFunction = () => {
  throw inputError("This method has a model rewrite the question, so it needs one.");
};

/** What `ask` would send. It calls a model only for rewrites. */
export async function variants(
  options: Omit<AskOptions, "model"> & Partial<Pick<AskOptions, "model">>,
): Promise<Variants> {
  const { question, method, session } = prepare({ ...options, model: options.model ?? NO_MODEL });
  const proposes = proposalKind(question, method) !== undefined;
  if (proposes)
    session.warn("proposal", "These prompts ask for the choices. The variants that follow depend on the replies.");
  const made = await (proposes ? proposalVariants : makeVariants)(question, method, session);
  const shown = made.map(({ question, choices, messages }) => ({
    question,
    choices: choices.map(({ label }) => label),
    messages,
  }));
  return { variants: shown, method, warnings: session.warnings };
}

/** The method's settings, from all the places that can give them. */
export function settingsOf({ method, n, template }: Omit<AskSettings, "model">): Partial<Method> {
  return { ...toSettings(method), ...defined({ n, templates: template === undefined ? undefined : [template] }) };
}

function prepare(options: AskOptions): { question: Question; method: Method; session: Session } {
  const { threshold, seed = 0, judge, rewriter, signal } = options;
  if (threshold !== undefined && !(threshold >= 0 && threshold <= 1))
    throw inputError("The threshold must be from 0 to 1.");
  if (!Number.isSafeInteger(seed)) throw inputError("The seed must be a whole number.");
  const settings = settingsOf(options);
  const question = parseQuestion(options, settings.asPublished);
  const session = new Session({
    model: toModel(options.model),
    judge: typeof judge === "object" ? toModel(judge) : judge,
    rewriter: rewriter && toModel(rewriter),
    origin: fingerprint(
      seed,
      question.text,
      question.context,
      question.choices.map(({ label }) => label),
    ),
    signal,
  });
  return { question, method: resolveMethod(settings, question.type), session };
}
