import type { Span } from "../core/result.js";
import { partsOf } from "../parse/sentences.js";
import { isReference, withoutCitations, withoutReferences } from "./citations.js";
import { isCourtesy } from "./courtesy.js";
import { onlyDeclines } from "./declines.js";
import { cellTexts } from "./rows.js";
import { apartFromSilence } from "./silence.js";
import { termsOf } from "./terms.js";
import { isListed, type Unit, unitsOf, withLeadIns } from "./units.js";

export { onlyDeclines };

/** A part of an answer that says something which could be false. */
export interface Statement extends Span {
  /** What is checked, without Markdown, citations and talk of the source. It is one text, or several, as for the cells of a row. */
  says: string[];
}

/** The words with which a line announces what follows it. */
const ANNOUNCING = termsOf(`here sure brief answer question steps follow following guide main key some several include
  various different ways list summary general methods options tips instructions correct therefore how what overview
  details conclusion table below found facts information points relevant know results background introduction examples
  passages documents sources context according provided given need my`);
/** What a line says of its subject, as in "Refunds are guaranteed" but not in "Here are the facts". */
const PREDICATE =
  /^(?!(?:\w+, )?(?:here|below|these|what|how|why) ).*?\b(?:is|are|was|were|has|have|will|must|cannot) (.*)/i;
/** The words of a question that asks for yes or no, or for a choice, are a claim when the answer repeats them. */
const ASKS_WHETHER =
  /(?:^|[.?!,\n] *)(?:is|are|was|were|do|does|did|can|could|will|would|should|may|must|has|have) |\b(?:or|which)\b/i;

/** The claims of an answer: all of it but its courtesies and its references. An answer that only declines has none. */
export async function claimsOf(answer: string, question = ""): Promise<Statement[]> {
  if (onlyDeclines(answer)) return [];
  const unreferenced = withoutReferences(answer);
  const units = (await unitsOf(answer)).flatMap((unit): Unit | [] => {
    if (unit.kind === "code") return unit;
    if (unit.cells)
      return {
        ...unit,
        cells: unit.cells.map((cell) => ({ ...cell, value: withoutCitations(cell.value) || cell.value })),
      };
    const text = withoutCitations(unit.text);
    const isListedSource = unreferenced.slice(unit.start, unit.end).trim() === "" || isReference(unit.text);
    return isListedSource || !/[\p{L}\p{N}]/u.test(text) || isCourtesy(text, question) ? [] : { ...unit, text };
  });
  return withLabels(withLeadIns(units), answer, termsOf(ASKS_WHETHER.test(question) ? "" : question));
}

/**
 * A short heading or lead-in, such as "Side effects:", can't be checked alone. It is read with the claim after it and
 * with the rest of its list, unless it only announces them.
 */
function withLabels(units: Unit[], answer: string, asked: Set<string>): Statement[] {
  const newWords = (text: string) => [...termsOf(text)].filter((term) => !asked.has(term) && !ANNOUNCING.has(term));
  const statements: Statement[] = [];
  let [label, isUsed] = ["", true];
  for (const [index, unit] of units.entries()) {
    const { kind, text, start, end } = unit;
    const isBoldLine = /^\*\*[^*]+\p{L}\*\*[\r\n]$/u.test(answer.slice(start, end + 1)) && !isListed(answer, unit);
    const opens = kind === "heading" || isBoldLine || (kind === "sentence" && /[:：?？]$/.test(text));
    const news = opens ? newWords(text) : [];
    const states = news.length > 3 || /\d/.test(news.join()) || newWords(PREDICATE.exec(text)?.[1] ?? "").length > 0;
    const isLabel = opens && !states && (news.length === 0 || index < units.length - 1);
    if (isUsed && (opens || !isListed(answer, unit))) label = "";
    if (isLabel && label.length < 100) {
      if (news.length > 0) [label, isUsed] = [`${label}${text.replace(/[\s:：=#-]*$/, ":")} `, false];
      continue;
    }
    statements.push({
      start,
      end,
      says: (unit.cells ? cellTexts(unit.cells) : partsToCheck(text)).flatMap((one) => fitting(label + one)),
    });
    isUsed = true;
    // A whole sentence before each item leads the entailment model astray, so it is checked once, unless it forbids them.
    if (label.split(" ").length > 5 && !/\b(?:not?|never|avoid)\b|n['’]t\b/i.test(label)) label = "";
  }
  return statements;
}

function partsToCheck(text: string): string[] {
  return apartFromSilence(text).filter((part, index) => index === 0 || !isCourtesy(part));
}

function fitting(text: string): string[] {
  return partsOf(text).map(({ start, end }) => text.slice(start, end));
}
