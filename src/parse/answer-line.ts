/** A label that says outright that the answer follows. "Explanation of the answer:" is none. */
const LABEL = String.raw`(?<!\b(?:of|for|behind) (?:the|this|my) )\banswer["'*_\s]{0,6}[:：=]|<answer>|\\boxed\s*\{|^####|^A:(?=.*\d)`;
const SUBJECT = "(?:answer(?: to th(?:e|is) question)?|(?:correct|best|right) (?:option|choice))";
const VERB = "(?:is|would be|must be|should be)(?: therefore| thus| clearly| probably| most likely)?";
/** Prose that usually leads to the answer, but may only talk about it. */
const PHRASE = String.raw`\b${SUBJECT}[*_]*(?: ${VERB}\b[*_]*:?|:)|\bI (?:choose|pick|select)\b`;
/** As the last line, it takes back whatever came before. */
const GIVES_UP = /\b(?:cannot|can['’]t|unable to) (?:provide|give) an? (?:\w+ )?answer\b/i;
const MARKER = new RegExp(`(${LABEL})|${PHRASE}`, "gim");
const LONGEST_STATEMENT = 2000;

/**
 * What the last statement of an answer says, as `parse` reads it. Null if that statement holds no answer:
 * the model took the earlier ones back. Undefined if the reply has no such statement.
 * `parse` gets the statement's first line, and all the text from there on.
 */
export function statedAnswer<T>(text: string, parse: (rest: string, all: string) => T | null): T | null | undefined {
  if (GIVES_UP.test(linesOf(text).at(-1) ?? "")) return null;
  let sawPhrase = false;
  for (const marker of [...text.matchAll(MARKER)].reverse()) {
    const start = marker.index + marker[0].length;
    const all = text.slice(start, start + LONGEST_STATEMENT).replace("</answer>", "");
    const rest = /^(?:[\s*_]|\$\$|\\\[)*(.*)/.exec(all)?.[1] ?? "";
    const answer = parse(rest, all);
    if (answer !== null || marker[1]) return answer;
    sawPhrase ||= DECLINES.test(rest) || /^not\b/i.test(rest);
  }
  return sawPhrase ? null : undefined;
}

const CANNOT = "(?:can(?:not|['’]t| not)|won['’]t|will not)";
const TO_ANSWER = "(?:tell|answer|determin|say|know|calculat)";
const TO_HELP = `(?:${TO_ANSWER}|help with|help you|assist|provid|fulfil|comply|do that|read|process|share|discuss|verify)`;

/** The model says that it has no answer. It must speak of itself or of the question: "penguins are unable to fly" is an answer. */
export const DECLINES = new RegExp(
  [
    `\\bI (?:\\w+ )?${CANNOT} ${TO_HELP}`,
    "\\bI(?:['’]m| am| was) (?:unable to|not able to|not sure)",
    "\\bI (?:have no idea|(?:do not|don['’]t) (?:know|have (?:enough|access|(?:\\w+ )?information)))",
    `^\\W*(?:(?:${CANNOT}|unable to) ${TO_ANSWER}|not sure|no idea|don['’]t know)`,
    `\\b(?:${CANNOT} be|impossible to|not possible to) ${TO_ANSWER}`,
    "\\b(?:not enough|insufficient) (?:information|data|context)",
    "\\bsorry, (?:but|I)\\b|\\bas an AI\\b",
  ].join("|"),
  "i",
);

const SOURCE = "(?:context|text|passage|document|question|information)";

/**
 * The model says that it has no number or text to give, since the source doesn't hold one. Among choices, the same
 * words can be a reason: "No, the text doesn't say so."
 */
export const NO_VALUE = new RegExp(
  [
    DECLINES.source,
    `\\bI (?:${CANNOT}|(?:could|did|do)(?: not|n['’]t)) (?:find|see|locate)\\b`,
    `\\b${SOURCE}(?: \\w+)? does(?: not|n['’]t) (?:\\w+ly )?(?:give|say|state|mention|specify|provide|contain|include)\\b`,
    `^\\W*not (?:stated|given|specified|mentioned|provided)\\b`,
    `\\b(?:not|isn['’]t) (?:stated|given|specified|mentioned|provided|found|available) in the (?:\\w+ )?${SOURCE}`,
  ].join("|"),
  "i",
);

export function linesOf(text: string): string[] {
  return text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
}
