import { inputError } from "../core/errors.js";
import type { Method } from "../core/method.js";
import type { Message, ModelFunction, Warning } from "../core/model.js";
import type { StandardSchema } from "../core/question-input.js";
import type { Result } from "../core/result.js";
import { makeVariants } from "../vary/variants.js";
import { decide } from "./decide.js";
import { differences, pinsOf } from "./pins.js";
import { runPipeline } from "./pipeline.js";
import { type AskOptions, type Prepared, prepare } from "./prepare.js";
import { proposalKind, proposalVariants } from "./propose.js";

/** Asks a question in several variations, and says how far their answer can be trusted. */
export function ask<T>(options: AskOptions & { schema: StandardSchema<T> }): Promise<Result<T>>;
export function ask(options: AskOptions): Promise<Result>;
export async function ask(options: AskOptions): Promise<Result<unknown>> {
  const result = await answerPrepared(prepare(options), options.threshold);
  return options.answer === undefined ? result : { ...result, answer: options.answer };
}

export async function answerPrepared(
  { question, method, session, profile }: Prepared,
  threshold?: number,
): Promise<Result> {
  // A stop at a threshold changes the raw score, so it would void a profile's calibrator and guarantee.
  const raw = await runPipeline(question, method, session, profile ? undefined : threshold);
  if (profile && session.model.id.startsWith("function:")) {
    session.warn(
      "unnamed-model",
      "A function has no id, so the profile can't tell if the model behind it changed. Pass an object with an id.",
    );
  }
  const changed = profile ? differences(profile.pins, pinsOf(question, method, session.options, raw)) : [];
  return decide(raw, { profile, differences: changed, threshold });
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
