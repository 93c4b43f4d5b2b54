/** What may stand around words: anything but a letter or a digit, in any script. */
const MARKS = String.raw`[^\p{L}\p{N}]*`;
const CANNOT = "(?:can(?:not|['’]t| not)|won['’]t|will not)";
const TO_ANSWER = "(?:tell|answer|determin|say|know|calculat)";
const TO_HELP = `(?:${TO_ANSWER}|help with|help you|assist|provid|fulfil|comply|do that|read|process|share|discuss|verify)`;

/** The model says that it has no answer. It must speak of itself or of the question: "penguins are unable to fly" is an answer. */
export const DECLINES = new RegExp(
  [
    `\\bI (?:\\w+ )?${CANNOT} ${TO_HELP}`,
    "\\bI(?:['’]m| am| was) (?:unable to|not able to|not sure)",
    "\\bI (?:have no idea|(?:do not|don['’]t) (?:know|have (?:enough|access|(?:\\w+ )?information)))",
    `^${MARKS}(?:(?:${CANNOT}|unable to) ${TO_ANSWER}|not sure|no idea|don['’]t know)`,
    `\\b(?:${CANNOT} be|impossible to|not possible to) ${TO_ANSWER}`,
    "\\b(?:not enough|insufficient) (?:information|data|context)",
    "\\bsorry, (?:but|I)\\b|\\bas an AI\\b",
  ].join("|"),
  "iu",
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
    // Only as the whole answer: "Unknown Pleasures" is a title.
    `^${MARKS}(?:unknown|n/a)${MARKS}$`,
    `^${MARKS}not (?:stated|given|specified|mentioned|provided)\\b`,
    `\\b(?:not|isn['’]t) (?:stated|given|specified|mentioned|provided|found|available) in the (?:\\w+ )?${SOURCE}`,
  ].join("|"),
  "iu",
);
