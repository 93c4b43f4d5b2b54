import { termsOf } from "./terms.js";

/** How an answer speaks of its source. */
export const SOURCE = String.raw`(?:the |these |this |your )?(?:(?:provided|given|above|available|retrieved|supplied) )?(?:passages?|context|documents?|sources?|texts?|information)(?: \d+(?:(?:,|,? and|,? &) (?:passage )?\d+)*)?(?: (?:provided|given|above))?(?: in the (?:\w+ )?passages?)?`;
const SAYS =
  "states?|says?|mentions?|notes?|explains?|suggests?|indicates?|recommends?|describes?|discuss(?:es)?|lists?";
/** "According to the passages" and its like. The source doesn't speak of itself, so they would look unsupported. */
const ATTRIBUTION = new RegExp(
  [
    String.raw`(?:^(?:\w+, )?)(?:based (?:solely )?on|according to|from|in) ${SOURCE}[,:] *`,
    String.raw`(?:^(?:\w+, )?|(?<=: ))${SOURCE} (?:also |\w+ly )?(?:${SAYS})(?: that|:)? `,
    String.raw`^(?:\w+, )?${SOURCE} (?:also )?(?:provides?|gives?) (?:(?:[\w-]+ ){0,2}(?:information|instructions|details)(?: on| about| for| that|,) )?(?=\w)`,
    String.raw`^passages? \d+(?:: *|$)`,
    `,? (?:(?:as )?(?:mentioned|stated|described|provided) in|according to|based on) ${SOURCE}(?=[,.:]|$)`,
  ].join("|"),
  "gi",
);

const ADDRESS = String.raw`(?:https?://|www\.|doi:)\S+|(?<![\w./-])[\w./-]+\.(?:pdf|docx?|txt|md|html?|csv|xlsx?|pptx?|json|com|org|gov|edu|net)\b`;
const PLACE = String.raw`(?:passages?|sources?|src|doc(?:ument)?s?|ref(?:erence)?s?|cite|citation|context|chunk|footnote|pp?\.|pages?|para(?:graph)?\.?|section|chapter|§)[ _:#-]{0,2}\d[\d.]*`;
/** One or more places in a source, with no other word: "doc1", "see passages 2 and 3", "source: notes.pdf, p. 4". */
const POINTER = new RegExp(
  String.raw`^(?:(?:see|see also|from|cf\.) |(?:sources?|ref|cite): ?)?(?:(?:${PLACE}|${ADDRESS})(?:(?:[,;–-] ?|,? and | & )(?:${PLACE}|${ADDRESS}|\d+))*|sources?|link|citation needed)$`,
  "i",
);
const NO_NAME =
  "(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec|January|February|March|April|May|June|July|August|September|October|November|December|Spring|Summer|Autumn|Fall|Winter)\\b";
const NAME = String.raw`(?:(?:van|von|de|der) )*(?!${NO_NAME})\p{Lu}[\p{L}'’-]+`;
/** "Hale, 2019", "Hale & Oak 2019" or "Hale et al. 2019, p. 4". A name and a year alone, as in "Berlin 1936", are a fact. */
const AUTHOR_AND_YEAR = new RegExp(
  String.raw`^(?:see |cf\. |e\.g\.,? |[Ss]ource: )?${NAME}(?:(?:, ${NAME})*,? (?:and|&) ${NAME},?| et al\.?,?|,) (?:[12]\d{3}[a-z]?|n\.d\.)(?:, pp?\. ?\d[\d–-]*|: ?\d+)?$`,
  "u",
);
const NUMBERS = /^[1-9]\d{0,2}(?:[,;–-] ?\d{1,3})*$/;
/** After these, numbers in brackets are what the sentence is about, as in "the result is [2, 3]". */
const BEFORE_DATA =
  /(?:[=:+*/<>]|\b(?:is|are|was|were|be|list|array|vector|range|interval|index|returns?|gives?|equals?|becomes?|prints?|contains?|holds?|to|of|in|from|and|or|the|an?)) ?$/i;
const BRACKETED = /`[^`]*`| ?(?:\[([^[\]]{1,200})\]|\(([^()]{1,200})\)|【([^【】]{1,80})】|<sup>([^<]{1,20})<\/sup>)/g;
/** After a stop or a whole word these are footnotes, and in "m²" or "10³" they are powers. */
const RAISED = /(?<=[.,;]|\p{L}{4})[⁰¹²³⁴-⁹]+/gu;

/** A sentence without its citation marks and its talk of the source. Brackets that say anything else stay. */
export function withoutCitations(sentence: string): string {
  const uncited = sentence.replace(BRACKETED, (whole: string, square, round, wide, raised, index: number) => {
    const inner: string | undefined = square ?? round ?? wide ?? raised;
    if (inner === undefined) return whole.slice(1, -1);
    const before = sentence.slice(Math.max(0, index - 12), index);
    const isPower = raised !== undefined && /(?:\d|\b\p{L}{1,2})$/u.test(before) && !/\d{4}$/.test(before);
    const isNumbered = round === undefined && NUMBERS.test(inner) && !BEFORE_DATA.test(before) && !isPower;
    const isMark = /^\^[\w-]+\^?$|^[\d:]+†|^\[\d+\]$/.test(inner) || isNumbered;
    const isSource = (part: string) => POINTER.test(part) || AUTHOR_AND_YEAR.test(part);
    return isMark || inner.replace(/[[\]]/g, "").split(/; ?/).every(isSource) ? "" : whole;
  });
  return uncited
    .replace(RAISED, "")
    .replace(/ ?\[\]|`/g, "")
    .replace(/\[(\p{L}[^[\]]*)\]/gu, "$1")
    .replace(ATTRIBUTION, "")
    .trim();
}

const LIST_NAME =
  /^(?:sources?(?: used| consulted)?|references?|citations?|bibliography|works cited|footnotes?)(?:$|: *)/i;
const ENTRY_MARK = /^\[\^?[\w -]{0,12}\d\]:? */;
const LOCATED = new RegExp(String.raw`${ADDRESS}|\b${PLACE}`, "gi");
const BIBLIOGRAPHIC = /^\p{Lu}[\p{L}'’-]+(?:, \p{Lu}\p{Ll}*[.,]| et al\b|[^.()]{0,60}\([12]\d{3}[a-z]?\)[.,:]).*/u;
const VERB =
  /\b(?:is|are|was|were|has|have|had|will|can|cannot|may|must|does|do|did|not|never|always|[Ww]e|[Yy]ou|(?!retrieved|accessed|published|edited|updated)[a-z]{3,}ed)\b/;
const LONGEST_ENTRY = 500;

/** A text with the lines of its lists of references blanked. A line there that states something stays. */
export function withoutReferences(text: string): string {
  let isInList = false;
  return text.replace(/[^\r\n]+/g, (line) => {
    if (line.length > LONGEST_ENTRY) return line;
    const bare = line
      .replace(/^[\s>#]*(?:(?:[-*+•]|\d\d?[.)]) +)?/, "")
      .replaceAll("*", "")
      .trim();
    const isName = LIST_NAME.test(bare) && bare.replace(LIST_NAME, "") === "";
    const isEntry = !isName && isReference(bare, isInList);
    if (bare) isInList = isName || isEntry || (isInList && /^\s*(?:[-*+•[]|\d)/.test(line));
    return isName || isEntry ? " ".repeat(line.length) : line;
  });
}

/** Whether a line only names a source: by its address or its place, as a bibliography does, or by a short title. */
export function isReference(line: string, isInList = false): boolean {
  const named = line.replace(LIST_NAME, "");
  const entry = named.replace(ENTRY_MARK, "");
  const [isNamed, isMarked] = [isInList || named !== line, entry !== named];
  if (!isNamed && !isMarked) return false;
  const title = entry.replace(/\[[^[\]]*\]\([^()]*\)|["“][^"”]*["”]/g, "").replace(LOCATED, "");
  if (VERB.test(title)) return false;
  if (BIBLIOGRAPHIC.test(entry) && /[12]\d{3}/.test(entry)) return true;
  const plainWords = termsOf(title.match(/(?<![\p{L}'’])[\p{Ll}\p{Lo}]+/gu)?.join(" ") ?? "").size;
  // "Sources: Brazil nuts" may be about selenium, so without a mark it takes an address, a place or a year.
  const pointsAway = title !== entry || /\b[12]\d{3}\)?\.?$/.test(title) || (isNamed && isMarked);
  const isTitle = isInList && plainWords === 0 && /^(?:\p{Lu}\S* (?:\p{Ll}{1,3} )*){2}\p{Lu}/u.test(title);
  return (pointsAway && plainWords <= 1) || isTitle;
}
