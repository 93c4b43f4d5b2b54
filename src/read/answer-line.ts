/** A label that says outright that the answer follows. */
const LABEL = String.raw`\banswer["'*_\s]{0,6}[:：=]|\\boxed\s*\{|^####|^A:(?=.*\d)`;
/** Prose that usually leads to the answer, but may only talk about it. */
const PHRASE = String.raw`\b(?:answer|(?:correct|best|right) (?:option|choice))[*_]* (?:is|would be|must be|should be)\b[*_]*:?`;
/** As the last line, it takes back whatever came before. */
const GIVES_UP = /\b(?:cannot|can['’]t|unable to) (?:provide|give) an? (?:\w+ )?answer\b/i;
const MARKER = new RegExp(`(${LABEL})|${PHRASE}`, "gim");

/**
 * What the last statement of an answer says, as `parse` reads it. Null if that statement holds no answer:
 * the model took the earlier ones back. Undefined if the reply has no such statement.
 */
export function statedAnswer<T>(text: string, parse: (rest: string) => T | null): T | null | undefined {
  if (GIVES_UP.test(linesOf(text).at(-1) ?? "")) return null;
  let sawPhrase = false;
  for (const marker of [...text.matchAll(MARKER)].reverse()) {
    const start = marker.index + marker[0].length;
    const rest = /^[\s*_]*(.*)/.exec(text.slice(start, start + 2000))?.[1] ?? "";
    const answer = parse(rest);
    if (answer !== null || marker[1]) return answer;
    sawPhrase ||= DECLINES.test(rest) || /^not\b/i.test(rest);
  }
  return sawPhrase ? null : undefined;
}

const CANNOT = "(?:can(?:not|['’]t| not)|won['’]t|will not)";
const ASKED_OF_IT =
  "tell|answer|determin|say|know|calculat|help with|help you|assist|provid|fulfil|comply|do that|read|process|share|discuss|verify";

/** The model says that it has no answer. */
export const DECLINES = new RegExp(
  [
    `${CANNOT} (?:be )?(?:${ASKED_OF_IT})`,
    "(?:unable|impossible|not possible|not able) to",
    "(?:not enough|insufficient) (?:information|data|context)",
    "(?:do not|don['’]t) (?:know|have (?:enough|access|(?:\\w+ )?information))",
    "not sure|no idea|sorry, (?:but|I)\\b|as an AI\\b",
  ]
    .map((phrase) => `\\b(?:${phrase})`)
    .join("|"),
  "i",
);

export function linesOf(text: string): string[] {
  return text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
}
