import type { AnswerType } from "../answers/answer-type.js";
import { answerType } from "../answers/table.js";
import { LETTERS } from "../core/limits.js";
import type { Message } from "../core/model.js";
import type { VaryPlan } from "../core/plan.js";
import type { Choice, Example, Question, Variant } from "../core/question.js";
import { sameAnswer } from "../pool/mean.js";
import { TOOL_TEMPLATES } from "../prompts/conversations.js";
import type { Prompts } from "../prompts/versions.js";
import { display } from "../util/json.js";
import { defined } from "../util/lists.js";
import { marksIn, mayRearrange, sharedOpening, withMarks } from "./shared-text.js";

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
  const solved = (shown: Choice[], byLetter: boolean, start: string) => {
    const each = layout.examples.map((example) =>
      showExample(example, shown, byLetter, { ...prompts, replyStart: start }, kind),
    );
    return each.length > 0 ? prompts.examples(each.join("\n\n")) : "";
  };
  const format =
    layout.format ?? kind.format({ question, lettered, reasoning: plan.reasoning, stated: plan.stated, prompts });
  const { instruction = "", context } = question;
  const passage = context ? prompts.context(context) : "";
  // Letters move between variants, so examples that share the question's choices can go first only by their labels.
  const sharesLetters =
    lettered && choices.length > 0 && layout.examples.some((example) => example.choices.length === 0);
  const parts = {
    instruction: isQuestion(instruction) ? "" : instruction,
    examples: sharesLetters
      ? solved(question.choices, false, prompts.rightOption)
      : solved(question.choices, lettered, prompts.replyStart),
    context: passage,
    question: prompts.input(layout.text),
    format,
  };
  const first =
    mayRearrange(plan, prompts) && isBuiltIn(layout.template, prompts)
      ? sharedOpening(question, parts, plan, prompts)
      : {};
  const opening = Object.values(first)
    .map((paragraph) => paragraph && `${paragraph}\n\n`)
    .join("");
  const rest = {
    instruction: first.instruction ? "" : instruction,
    context: first.context ? "" : passage,
    question: first.question ? prompts.inputAbove : layout.text,
  };
  const content = fillTemplate(layout.template, {
    ...placeInstruction(rest, layout.template, prompts),
    examples: first.examples ? "" : solved(choices, lettered, prompts.replyStart),
    choices: kind.hidesChoices ? "" : listChoices(choices, lettered),
    format: first.format ? prompts.formatAbove : format,
  });
  const last: Message = { role: "user", content: opening + content, ...defined({ attachments: question.attachments }) };
  const messages = withMarks(question, last, marksIn(opening, question, prompts));
  return { index: layout.index, question: layout.text, choices, lettered, messages };
}

/** A user's own template says where each part goes. */
function isBuiltIn(template: string, prompts: Prompts): boolean {
  const { choiceTemplates, openTemplates, labelsTemplates, labelTemplate, bareTemplate } = prompts;
  const lists = [choiceTemplates, openTemplates, labelsTemplates, TOOL_TEMPLATES, [labelTemplate, bareTemplate]];
  return lists.some((list) => list.includes(template));
}

function isQuestion(instruction: string): boolean {
  return /^.{1,200}[?？]$/.test(instruction.trim());
}

/**
 * An instruction such as "Which team should handle this?" is the real question, and small models classify better when
 * it stands between the text and the choices. Any other goes first, where the rows of a file share it.
 */
function placeInstruction(
  slots: Pick<Slots, "instruction" | "context" | "question">,
  template: string,
  prompts: Prompts,
) {
  const { instruction, context, question } = slots;
  return isQuestion(instruction) && prompts.choiceTemplates.includes(template)
    ? {
        instruction: "",
        context: `${context}\n\n${prompts.textToClassify(question)}`.trimStart(),
        question: instruction,
      }
    : slots;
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
