const IN_OTHER_LANGUAGES =
  "antwort|antwoord|réponse|respuesta|resposta|risposta|odpowiedź|svar|cevap|jawaban|ответ|відповідь|उत्तर|الإجابة|الجواب";
/** A label that says outright that the answer follows. "Explanation of the answer:" is none. */
const LABEL = [
  String.raw`(?<!\b(?:of|for|behind) (?:the|this|my) )(?<!\p{L})(?:answer|(?:${IN_OTHER_LANGUAGES})(?: finale?)?)["'*_\s]{0,6}[:：=]`,
  "(?:答案|答え|回答|정답|답변)[*]{0,2}[:：是为為は]",
  String.raw`<answer>|\\(?:boxed|fbox)\s*\{|^####(?!.*\banswer\b)|^A:(?=.*\d)`,
].join("|");
const SUBJECT = "(?:answer(?: to th(?:e|is) question)?|(?:correct|best|right) (?:option|choice))";
const VERB = "(?:is|would be|must be|should be)(?: therefore| thus| clearly| probably| most likely)?";
/** Prose that usually leads to the answer, but may only talk about it. */
const PHRASE = [
  String.raw`\b${SUBJECT}[*_]*(?: ${VERB}\b[*_]*:?|:)`,
  String.raw`\bI(?:['’]d|['’]ll| would| will)? (?:choose|pick|select|go with)\b`,
  String.raw`(?<!\p{L})(?:${IN_OTHER_LANGUAGES})(?: correc?t[ae])? (?:ist|lautet|est|es|é|è|is)(?!\p{L})|我(?:選擇|选择|選|选)`,
].join("|");
/** "The answer for steel is" may be about a part of the question, so it never overrules a label. */
const QUALIFIED = String.raw`\banswer,? (?:\([^)\n]{1,30}\)|(?:to|for|in|here|then|now)\b[^.:\n]{0,40}?),? ${VERB}\b[*_]*:?`;
const MARKER = new RegExp(`(?<label>${LABEL})|${PHRASE}|(?<qualified>${QUALIFIED})`, "gimu");
/** As the last line, it takes back whatever came before. */
const GIVES_UP = /\b(?:cannot|can['’]t|unable to) (?:provide|give) an? (?:\w+ )?answer\b/i;
const TAKES_BACK =
  /(?:[.!\n])\s*(?:(?:but |no, )?wait[,.!]|oops\b|correction:|on second thoughts?\b|scratch that|I was wrong\b|no, I mis)/i;
const LONGEST_STATEMENT = 2000;
const MOST_STATEMENTS = 50;

/**
 * What the last statement of an answer says, as `parse` reads it. Null if that statement holds no answer, or the model
 * takes it back. Undefined if the reply has no such statement.
 * `parse` gets the span that holds the answer, which is a box's contents or one line, and all the text from there on.
 */
export function statedAnswer<T>(text: string, parse: (span: string, all: string) => T | null): T | null | undefined {
  if (GIVES_UP.test(linesOf(text).at(-1) ?? "")) return null;
  const markers = [...text.matchAll(MARKER)].reverse().slice(0, MOST_STATEMENTS);
  const hasLabel = markers.some(({ groups }) => groups?.label);
  let sawPhrase = false;
  for (const { 0: marker, index, groups = {} } of markers) {
    if (groups.qualified && hasLabel) continue;
    const after = text.slice(index + marker.length, index + marker.length + LONGEST_STATEMENT + 1);
    const all = marker.endsWith("{") ? insideBraces(after) : (after.split("</answer>")[0] ?? "");
    const span = /^(?:[*_]{1,3}(?=\s)|\s|\$\$|\\\[)*(.*)/.exec(all ?? "")?.[1] ?? "";
    // A span that runs to the limit may go on beyond it, and a part of an answer is none.
    const isWhole = all !== undefined && !(all.length > LONGEST_STATEMENT && all.endsWith(span));
    const answer = isWhole ? parse(span, all === after ? text.slice(index + marker.length) : all) : null;
    if (answer !== null && TAKES_BACK.test(after)) return null;
    if (answer !== null || groups.label) return answer;
    sawPhrase ||= DECLINES.test(span) || /^not\b/i.test(span);
  }
  return sawPhrase ? null : undefined;
}

/** The text up to the brace that closes one that is already open. */
function insideBraces(text: string): string | undefined {
  let depth = 1;
  for (const { 0: brace, index } of text.matchAll(/(?<!\\)[{}]/g)) {
    depth += brace === "{" ? 1 : -1;
    if (depth === 0) return text.slice(0, index);
  }
  return undefined;
}

/** A model that classifies or rates often labels its answer so. Where no line says "Answer:", such a line stands in. */
export function withVerdictAsAnswer(text: string): string {
  const cue =
    /(?:^|(?<=[.!] ))[ \t#*_"{]{0,8}(?:final |overall )?(?:labels?|categor(?:y|ies)|class(?:ification)?|verdict|sentiment|intent|decision|prediction|result|choice|rating|score|grade)["*_]{0,3}[:：]/gim;
  return statedAnswer(text, () => true) === undefined ? text.replace(cue, "\nAnswer:") : text;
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
    // Only as the whole answer: "Unknown Pleasures" is a title.
    "^\\W*(?:unknown|n/a)\\W*$",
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
