/**
 * Raise this with any change to a built-in prompt. A profile's guarantee holds only for the prompts it was made with.
 */
export const PROMPTS_VERSION = 3;

/** The first puts what repeats first and what varies last, so that prompts share the longest prefix. */
export const CHOICE_TEMPLATES = [
  "Answer the multiple-choice question. {format}\n\n{instruction}\n\n{examples}\n\n{context}\n\nQuestion: {question}\n{choices}",
  "{instruction}\n\n{examples}\n\n{context}\n\n{question}\n\nOptions:\n{choices}\n\nWhich option is right? {format}",
  "Read the problem, then pick the best of the options.\n\n{instruction}\n\n{examples}\n\n{context}\n\nProblem: {question}\nOptions:\n{choices}\n\n{format}",
  "You are sitting an exam, and exactly one choice is correct. {format}\n\n{instruction}\n\n{examples}\n\n{context}\n\nQ: {question}\nChoices:\n{choices}",
  "{instruction}\n\n{examples}\n\n{context}\n\nHere are some possible answers:\n{choices}\n\nWhich of them fits this best?\n{question}\n\n{format}",
  "I need an expert's view on this.\n\n{instruction}\n\n{examples}\n\n{context}\n\n{question}\n\nI have narrowed it down to:\n{choices}\n\nTell me which to choose. {format}",
  "## Task\nSelect the most accurate candidate. {format}\n\n{instruction}\n\n{examples}\n\n{context}\n\n## Input\n{question}\n\n## Candidates\n{choices}",
  "Quiz time. Rule out the wrong alternatives and name the one that is left.\n\n{instruction}\n\n{examples}\n\n{context}\n\n{question}\n{choices}\n\n{format}",
];

export const OPEN_TEMPLATES = [
  "{format}\n\n{instruction}\n\n{examples}\n\n{context}\n\n{question}",
  "{instruction}\n\n{examples}\n\n{context}\n\n{question}\n\n{format}",
  "Read this carefully, then respond.\n\n{instruction}\n\n{examples}\n\n{context}\n\nInput: {question}\n\n{format}",
  "You are sitting an exam, and accuracy counts. {format}\n\n{instruction}\n\n{examples}\n\n{context}\n\nQ: {question}",
  "I need an expert's help with this.\n\n{instruction}\n\n{examples}\n\n{context}\n\n{question}\n\n{format}",
  "## Task\n{format}\n\n{instruction}\n\n{examples}\n\n{context}\n\n## Input\n{question}",
  "{instruction}\n\n{examples}\n\n{context}\n\nConsider the following.\n\n{question}\n\nBe exact. {format}",
  "A colleague sent you this and relies on your reply.\n\n{instruction}\n\n{examples}\n\n{context}\n\n{question}\n\n{format}",
];

/** For a long list of labels. The list comes first, so that every row of a file shares it. */
export const LABEL_TEMPLATE =
  "Pick the option that fits the input best. {format}\n\n{instruction}\n\nOptions:\n{choices}\n\n{examples}\n\n{context}\n\nInput: {question}";

type Slots = Record<"instruction" | "examples" | "context" | "question" | "choices" | "format", string>;

const BEFORE = ["instruction", "examples", "context"];
const AFTER = ["choices", "format"];
const SLOT = /\{(instruction|examples|context|question|choices|format)\}(\n*)/g;

/** Fills the slots in one pass, so that text which looks like a slot stays text. Missing slots are added. */
export function fillTemplate(template: string, slots: Slots): string {
  const missing = (names: string[]) =>
    names.filter((name) => slots[name as keyof Slots] && !template.includes(`{${name}}`)).map((name) => `{${name}}`);
  const whole = [...missing(BEFORE), template, ...missing(AFTER)].join("\n\n");
  return whole.replace(SLOT, (_, name: keyof Slots, breaks: string, offset: number) => {
    const standsAlone = offset === 0 || whole[offset - 1] === "\n";
    return slots[name] || !standsAlone ? slots[name] + breaks : "";
  });
}
