import { inputError } from "../core/errors.js";
import { at, range } from "../core/lists.js";
import type { Method } from "../core/method.js";
import type { Example, Question, Variant } from "../core/question.js";
import { shuffled } from "../core/random.js";
import type { Session } from "../core/session.js";
import { balancedOrder, randomOrder, rotationCount } from "./orders.js";
import { renderVariant } from "./prompt.js";
import { CHOICE_TEMPLATES, OPEN_TEMPLATES } from "./templates.js";
import { varyWording } from "./wording.js";

function variantCount({ choices }: Question, { n }: Method): number {
  if (n !== "balanced") return n;
  // Two readings say little, so two choices go round twice, in two templates.
  const rotations = rotationCount(choices);
  return rotations <= 2 ? 4 : rotations;
}

function templatesFor(question: Question, method: Method): string[] {
  return method.templates ?? (question.choices.length > 0 ? CHOICE_TEMPLATES : OPEN_TEMPLATES);
}

export async function makeVariants(question: Question, method: Method, session: Session): Promise<Variant[]> {
  const count = variantCount(question, method);
  const texts = await varyWording(question.text, count, method, session);
  const variants = range(count).map((index) => {
    const layout = {
      text: at(texts, index),
      choices: orderChoices(question, index, method, session),
      examples: chooseExamples(question, index, method, session),
      template: chooseTemplate(question, index, method),
    };
    return renderVariant(question, layout, method);
  });
  if (method.vary.length > 0 && count > 1) warnOfRepeats(variants, session);
  return variants;
}

function orderChoices({ choices }: Question, index: number, { vary, templateCount = 1 }: Method, session: Session) {
  if (vary.includes("rotation")) return balancedOrder(choices, index);
  return vary.includes("order")
    ? randomOrder(choices, session.random("order", Math.floor(index / templateCount)))
    : choices;
}

function chooseTemplate(question: Question, index: number, method: Method): string {
  const templates = templatesFor(question, method).slice(0, method.templateCount);
  if (!method.vary.includes("template")) return at(templates, 0);
  // A template lasts for a whole round of rotations, which keeps them balanced and lets them share a prefix.
  const turn = method.vary.includes("rotation") ? Math.floor(index / rotationCount(question.choices)) : index;
  return at(templates, turn % templates.length);
}

export function chooseExamples(
  question: Question,
  index: number,
  { vary, shots }: Method,
  session: Session,
): Example[] {
  // A question among its own examples would be shown its answer.
  const examples = question.examples.filter((example) => example.question.trim() !== question.text.trim());
  if (examples.length === 0 && vary.length > 0 && vary.every((name) => String(name).startsWith("example-"))) {
    throw inputError("This method varies only the examples, and there are none. Give some with --examples.");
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
