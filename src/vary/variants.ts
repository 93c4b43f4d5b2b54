import type { Session } from "../calls/session.js";
import { inputError, option } from "../core/errors.js";
import type { VaryPlan } from "../core/plan.js";
import type { Choice, Question, Variant } from "../core/question.js";
import { at } from "../util/lists.js";
import { shuffled } from "../util/random.js";
import { balancedOrder, randomOrder, rotationCount } from "./orders.js";
import { renderVariant } from "./render.js";
import { settleMarks } from "./shared-text.js";
import { varyWording } from "./wording.js";

function variantCount(choices: Choice[], { n, members }: VaryPlan): number {
  // Every member of a panel is asked, however few variants the method has.
  if (n !== "balanced") return Math.max(n, members);
  // Two readings say little, so two choices go round twice, in two templates.
  const rotations = rotationCount(choices);
  return Math.ceil((rotations <= 2 ? 4 : rotations) / members) * members;
}

/** The vary stage: the prompts of one pass. */
export async function makeVariants(question: Question, plan: VaryPlan, session: Session): Promise<Variant[]> {
  const choices = plan.keepsReferences
    ? question.choices
    : question.choices.map(({ anchored: _, spelledOut: __, ...plain }) => plain);
  const count = variantCount(choices, plan);
  const texts = await varyWording(question.text, count, plan, session);
  const variants = texts.map((text, index) => {
    const layout = {
      index,
      text,
      choices: orderChoices(choices, index, plan, session),
      examples: chooseExamples(question, index, plan, session),
      template: chooseTemplate(choices, index, plan),
    };
    return renderVariant(question, layout, plan, session.prompts);
  });
  if (plan.vary.length > 0 && count > 1) warnOfRepeats(variants, session);
  return settleMarks(question, variants, plan, session.prompts);
}

function orderChoices(choices: Choice[], index: number, { vary, templateCount = 1 }: VaryPlan, session: Session) {
  if (vary.includes("rotation")) return balancedOrder(choices, index);
  return vary.includes("order")
    ? randomOrder(choices, session.random("order", Math.floor(index / templateCount)))
    : choices;
}

function chooseTemplate(choices: Choice[], index: number, { vary, templates, stated }: VaryPlan): string {
  // A template lasts for a whole round of rotations, which keeps them balanced and lets them share a prefix.
  // Stated replies are too few to finish a round, so each has its own.
  const turn = vary.includes("rotation") && !stated ? Math.floor(index / rotationCount(choices)) : index;
  return at(templates, turn % templates.length);
}

export function chooseExamples(question: Question, index: number, { vary, shots }: VaryPlan, session: Session) {
  // A question among its own examples would be shown its answer.
  const examples = question.examples.filter((example) => example.question.trim() !== question.text.trim());
  if (examples.length === 0 && vary.length > 0 && vary.every((name) => String(name).startsWith("example-"))) {
    throw inputError(`This method varies only the examples, and there are none. Give some with ${option("examples")}.`);
  }
  const pool = vary.includes("example-selection") ? shuffled(session.random("selection", index), examples) : examples;
  const selected = new Set(pool.slice(0, shots));
  const inOrder = examples.filter((example) => selected.has(example));
  return vary.includes("example-order") ? shuffled(session.random("example-order", index), inOrder) : inOrder;
}

function warnOfRepeats(variants: Variant[], session: Session): void {
  const different = new Set(variants.map(({ messages }) => messages.at(-1)?.content)).size;
  if (different === 1) {
    session.warn("not-varied", "Nothing in this question could be varied, so every variant is the same prompt.");
  } else if (different < variants.length) {
    session.warn(
      "few-variants",
      `Only ${different} different variants were possible, fewer than the ${variants.length} asked for.`,
    );
  }
}
