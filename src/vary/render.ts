import type { AnswerType } from "../answers/answer-type.js";
import { answerType } from "../answers/table.js";
import { display } from "../core/json.js";
import { LETTERS } from "../core/limits.js";
import { defined } from "../core/lists.js";
import type { VaryPlan } from "../core/plan.js";
import { sameAnswer } from "../core/pool.js";
import type { Choice, Example, Question, Variant } from "../core/question.js";
import type { Prompts } from "../prompts/versions.js";

/** What one variant shows. */
interface Layout {
  index: number;
  text: string;
  choices: Choice[];
  examples: Example[];
  template: string;
  /** In place of the usual line on how to reply. */
  format?: string;
}

export function renderVariant(question: Question, layout: Layout, plan: VaryPlan, prompts: Prompts): Variant {
  const lettered = plan.lettered && layout.choices.length <= LETTERS.length;
  // "Both A and B" is right only while A and B are where the user put them.
  const lettersHold = lettered && !plan.vary.some((name) => name === "order" || name === "rotation");
  const choices = layout.choices.map((choice) =>
    lettersHold ? choice : { ...choice, label: choice.spelledOut ?? choice.label },
  );
  const kind = answerType(question);
  const examples = layout.examples.map((example) => showExample(example, choices, lettered, prompts, kind));
  const content = fillTemplate(layout.template, {
    ...textSlots(question, layout, prompts),
    examples: examples.length > 0 ? prompts.examples(examples.join("\n\n")) : "",
    choices: kind.hidesChoices ? "" : listChoices(choices, lettered),
    format:
      layout.format ?? kind.format({ question, lettered, reasoning: plan.reasoning, stated: plan.stated, prompts }),
  });
  return {
    index: layout.index,
    question: layout.text,
    choices,
    lettered,
    messages: [...question.history, { role: "user", content, ...defined({ attachments: question.attachments }) }],
  };
}

/**
 * An instruction such as "Which team should handle this?" is the real question, and small models classify better when
 * it stands between the text and the choices. Any other goes first, where the rows of a file share it.
 */
function textSlots({ instruction = "", context }: Question, { text, template }: Layout, prompts: Prompts) {
  const passage = context ? prompts.context(context) : "";
  return /^.{1,200}[?？]$/.test(instruction.trim()) && prompts.choiceTemplates.includes(template)
    ? { instruction: "", context: `${passage}\n\n${prompts.textToClassify(text)}`.trimStart(), question: instruction }
    : { instruction, context: passage, question: text };
}

function listChoices(choices: Choice[], lettered: boolean): string {
  const lines = choices.map(({ label, description }, index) => {
    const text = description ? `${label}: ${description}` : label;
    // Indented, so that a line within a choice can't pass for another choice.
    return `${lettered ? `${LETTERS[index]}.` : "-"} ${text.replaceAll("\n", "\n   ")}`;
  });
  return lines.join("\n");
}

function showExample(example: Example, shown: Choice[], lettered: boolean, prompts: Prompts, kind: AnswerType): string {
  const { question, choices: own, answer } = example;
  const choices = own.length > 0 ? own : shown;
  const position = choices.findIndex((choice) => sameAnswer(choice.answer, answer));
  const label = choices[position]?.label ?? display(answer);
  const letter = lettered ? LETTERS[position] : undefined;
  // An example that shares the question's choices doesn't list them, so its letter needs its label.
  const solution =
    kind.show?.(answer, choices, lettered) ?? (letter ? (own.length > 0 ? letter : `${letter}. ${label}`) : label);
  return `${prompts.question(question, listChoices(own, lettered))}\n${prompts.replyStart} ${solution}`;
}

type Slots = Record<"instruction" | "examples" | "context" | "question" | "choices" | "format", string>;

const BEFORE = ["instruction", "examples", "context"];
const AFTER = ["choices", "format"];
const SLOT = /\{(instruction|examples|context|question|choices|format)\}(\n*)/g;

/** Fills the slots in one pass, so that text which looks like a slot stays text. Missing slots are added. */
function fillTemplate(template: string, slots: Slots): string {
  const missing = (names: string[]) =>
    names.filter((name) => slots[name as keyof Slots] && !template.includes(`{${name}}`)).map((name) => `{${name}}`);
  const whole = [...missing(BEFORE), template, ...missing(AFTER)].join("\n\n");
  return whole.replace(SLOT, (_, name: keyof Slots, breaks: string, offset: number) => {
    const standsAlone = offset === 0 || whole[offset - 1] === "\n";
    return slots[name] || !standsAlone ? slots[name] + breaks : "";
  });
}
