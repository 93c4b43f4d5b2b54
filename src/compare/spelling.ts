import { SMALL_NUMBERS } from "../parse/number.js";
import { parseNumber } from "../parse/numerals.js";

const LEAD_IN =
  /^(?:(?:i think|i believe) )?(?:(?:the answer|it|that|this|he|she|they)(?: is| was| are| were|['’]s|['’]re) )?(?:(?:the|an|a) (?=\S))?/;
/** Numbers as they are written, words, and the signs that tell -5 from 5, $5 from €5, C++ from C, B- from B and x/y from x*y. */
const MEANINGFUL =
  /(?:(?<![\p{L}\p{N}%)-])-(?=\d))?\d+(?:[.,/]\d+)*|[\p{L}\p{M}]+|[\p{S}#%]|(?<=\w)(?:[/*](?=\w)|-(?!\S))|(?<=\d):(?=\d)/gu;
/** In a formula or in code, every sign counts, and so does the case of a single letter. */
const FORMULA =
  /\\[a-z]|[=<>_]|\w ?[+^*] ?[\w(]|(?:^|[ (])-[\p{L}(√]|(?:^|\W)(?:\p{L}|\d+) ?[-/] ?\p{L}(?![\p{L}\d])|(?:^|\W)\p{L} ?[-/] \d|\d [-/] \d|(?:^|\W)(?:\p{L}|\d+|\))!|^[([{]\s*-?[\d∞].*,.*[)\]}]$|^\*\w|\w\*$|\w\(\S*\)|^\p{L}['′]$/u;
const CASED_UNIT = /(?<=\d ?)(?:[mM](?:W|Wh|Hz|J|Pa|V|A|bps|Bps)|[kKMGT][bB](?:ps)?)\b/g;
const MINOR_WORDS = new Set(["the", "a", "an", "of", "and", "in", "on", "to", "is", "was", "for"]);

/** Equal for answers that differ only in case, punctuation or an opening such as "It is". */
export function spellingKey(answer: string): string {
  const plain = plainNumbers(answer)
    .normalize("NFKC")
    .trim()
    .replace(/\s+/g, " ")
    .replace(/^\$([^$]+)\$$|^`(.+)`$/, "$1$2");
  if (FORMULA.test(plain))
    return (plain.replace(/\.$/, "").match(/\d+(?:\.\d+)?|\p{L}+|\S/gu) ?? [])
      .join(" ")
      .replace(/\p{L}{2,}/gu, (word) => word.toLowerCase())
      .replace(/(?<!\w )- (?=\d)/g, "-");
  // In a unit, case tells milli from mega and bits from bytes.
  const text = plain
    .replace(CASED_UNIT, (unit) => unit.replace(/[MB]/g, "$&^"))
    .toLowerCase()
    .replace(LEAD_IN, "");
  const spelled = SMALL_NUMBERS.indexOf(text.replace(/\.$/, ""));
  if (spelled >= 0) return String(spelled);
  return (text.replace(/(?<=\d),(?=\d{3}\b)/g, "").match(MEANINGFUL) ?? [text])
    .filter((part) => part !== "`")
    .join(" ");
}

/** Keeps the power of 10², the sign of -$5 and the point of .5 from being lost as punctuation. */
function plainNumbers(text: string): string {
  return text
    .replace(/(?<=\d)(?=[⁰¹²³⁴-⁹⁻])/g, "^")
    .replace(/[−⁻‐‑－]/g, "-")
    .replace(/(?<!\w)-([$€£¥])/g, "$1-")
    .replace(/(?<![\p{L}\p{N}.])\.(?=\d)/gu, "0.");
}

/** "Paris", from "The capital of France is Paris": one side of the verb only says the question again. */
export function withoutEcho(answer: string, question: string): string {
  const [, subject, complement] = /^(.{1,300}?) (?:is|are|was|were) (.{1,300})$/.exec(answer.trim()) ?? [];
  // Where the question offers alternatives, its own words are the answer.
  if (!subject || !complement || /\bor\b/.test(question)) return answer;
  const wordsOf = (text: string) =>
    new Set(
      spellingKey(text)
        .split(" ")
        .filter((word) => !MINOR_WORDS.has(word)),
    );
  const asked = wordsOf(question.replace(/\b(?:what|which|who|where|when|how)\b/gi, ""));
  const echoes = (part: string) =>
    wordsOf(part).size * 2 > asked.size && [...wordsOf(part)].every((word) => asked.has(word));
  return echoes(subject) === echoes(complement) ? answer : echoes(subject) ? complement : subject;
}

/** Answers that each hold a number that the other lacks are never the same, whatever a judge says. */
export function numbersDiffer(a: string, b: string): boolean {
  const numbersIn = (key: string) =>
    (key.match(/-?\d+(?:[.,/]\d+)*/g) ?? []).map((text) =>
      /^0\d|\d{16}/.test(text) ? text : (parseNumber(text) ?? text),
    );
  const [first, second] = [numbersIn(a), numbersIn(b)];
  return first.some((number) => !second.includes(number)) && second.some((number) => !first.includes(number));
}

export function shareAWord(a: string, b: string): boolean {
  const words = new Set(a.split(" "));
  return b.split(" ").some((word) => words.has(word) && !MINOR_WORDS.has(word));
}
