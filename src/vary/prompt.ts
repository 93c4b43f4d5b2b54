import { display } from "../core/json.js";
import { LETTERS } from "../core/limits.js";
import type { Method } from "../core/method.js";
import { sameAnswer } from "../core/pool.js";
import type { Choice, Example, Question, Variant } from "../core/question.js";
import { CHOICE_TEMPLATES, fillTemplate } from "./templates.js";

/** What one variant shows. */
interface Layout {
  text: string;
  choices: Choice[];
  examples: Example[];
  template: string;
  /** In place of the usual line on how to reply. */
  format?: string;
}

export function renderVariant(question: Question, layout: Layout, method: Method): Variant {
  const lettered = method.read !== "text" && layout.choices.length <= LETTERS.length;
  // "Both A and B" is right only while A and B are where the user put them.
  const lettersHold = lettered && !method.vary.some((name) => name === "order" || name === "rotation");
  const choices = layout.choices.map((choice) =>
    lettersHold ? choice : { ...choice, label: choice.spelledOut ?? choice.label },
  );
  const examples = layout.examples.map((example) => showExample(example, choices, lettered));
  const content = fillTemplate(layout.template, {
    ...textSlots(question, layout),
    examples: examples.length > 0 ? `Solved examples:\n\n${examples.join("\n\n")}\n\nNow the real one.` : "",
    choices: listChoices(choices, lettered),
    format: layout.format ?? replyFormat(question, lettered, method),
  });
  return { question: layout.text, choices, lettered, messages: [...question.history, { role: "user", content }] };
}

/**
 * An instruction such as "Which team should handle this?" is the real question, and small models classify better when
 * it stands between the text and the choices. Any other goes first, where the rows of a file share it.
 */
function textSlots({ instruction = "", context }: Question, { text, template }: Layout) {
  const passage = context ? `Context:\n${context}` : "";
  return /^.{1,200}[?？]$/.test(instruction.trim()) && CHOICE_TEMPLATES.includes(template)
    ? { instruction: "", context: `${passage}\n\nText: ${text}`.trimStart(), question: instruction }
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

function showExample({ question, choices: own, answer }: Example, shown: Choice[], lettered: boolean): string {
  const choices = own.length > 0 ? own : shown;
  const position = choices.findIndex((choice) => sameAnswer(choice.answer, answer));
  const label = choices[position]?.label ?? display(answer);
  const letter = lettered ? LETTERS[position] : undefined;
  // An example that shares the question's choices doesn't list them, so its letter needs its label.
  const solution = letter ? (own.length > 0 ? letter : `${letter}. ${label}`) : label;
  return [`Question: ${question}`, listChoices(own, lettered), `Answer: ${solution}`].filter(Boolean).join("\n");
}

function replyFormat({ type, choices, schema }: Question, lettered: boolean, method: Method): string {
  if (schema) return `Reply with JSON only, following this JSON Schema:\n${JSON.stringify(schema.json)}`;
  const choiceForm = lettered ? "the letter of the best option" : "the exact text of the best option";
  const openForm = type === "number" ? "the number" : "the answer, in as few words as possible";
  const form = choices.length > 0 ? choiceForm : openForm;
  return method.reasoning && method.read === "vote"
    ? `Think step by step. Then end with a line that starts with "Answer:" and holds only ${form}.`
    : `Reply with only ${form}.`;
}
