import { inputError } from "../core/errors.js";
import type { Method } from "../core/method.js";
import type { Message, Model, ModelFunction, Warning } from "../core/model.js";
import type { ChoiceInput, StandardSchema } from "../core/question-input.js";
import type { Result } from "../core/result.js";
import { evidenceOf } from "../read/round.js";
import { firstVariants } from "../select/select.js";
import { type AskOptions, type RaterOptions, withBudget } from "./options.js";
import { createRater } from "./rater.js";

/** A given answer comes back as it was written, so the question alone doesn't fix its type. */
type Asking<Form> = AskOptions & Form & { answer?: undefined };
/** A given answer that is checked against its context needs only the judge. */
type Checking = Omit<AskOptions, "model"> & { model?: undefined; judge: Model; claims: true; answer: string };
/** A profile for another tool's answers needs no model. */
type Unasked = Omit<AskOptions, "model"> & { model?: undefined } & Required<Pick<AskOptions, "profile" | "answer">>;
type LabelOf<C> = C extends { label: infer Label } ? Label : C;

/** Asks a question in several variations, and says how far their answer can be trusted. */
export function ask<T>(options: AskOptions & { schema: StandardSchema<T> }): Promise<Result<T>>;
export function ask<const C extends ChoiceInput>(
  options: Asking<{ choices: readonly C[]; multiple: true }>,
): Promise<Result<LabelOf<C>[]>>;
export function ask<const C extends ChoiceInput>(
  options: Asking<{ choices: readonly C[]; multiple?: false; type?: "choice" }>,
): Promise<Result<LabelOf<C>>>;
export function ask(
  options: Asking<{ type: "number" } | { scale: NonNullable<AskOptions["scale"]> }>,
): Promise<Result<number>>;
export function ask(options: Asking<{ type: "boolean" }>): Promise<Result<boolean>>;
export function ask(options: Asking<{ type: "text" }>): Promise<Result<string>>;
export function ask(options: Checking): Promise<Result<string>>;
export function ask(options: AskOptions | Unasked): Promise<Result>;
export async function ask(options: RaterOptions): Promise<Result<unknown>> {
  return (await createRater(await withBudget(options)).rate(options)).result;
}

export interface Variants {
  variants: { question: string; choices: string[]; messages: Message[] }[];
  method: Method;
  warnings: Warning[];
}

/** The prompts are shown as they would go to a model of which nothing is known. */
const anyModel: ModelFunction = () => {
  throw inputError("This method has a model rewrite the question, so it needs one.");
};

/** What `ask` would send. It calls a model only for rewrites. */
export async function variants(options: RaterOptions): Promise<Variants> {
  const { question, method, plan, session } = createRater({ ...options, model: options.model ?? anyModel }).prepare(
    options,
  );
  if (plan.select.propose)
    session.warn("proposal", "These prompts ask for the choices. The variants that follow depend on the replies.");
  const made = await firstVariants(question, plan, session);
  const shown = made.map((variant) => evidenceOf(variant, null)).map(({ reply: _, ...rest }) => rest);
  return { variants: shown, method, warnings: session.ledger.warnings };
}
