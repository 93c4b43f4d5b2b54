// A long answer is judged claim by claim. Its label is the answer without the wrong ones.
import type { Span } from "../../core/result.js";
import { display, isObject, type Json } from "../../util/json.js";
import type { Item, ShownClaim } from "../source.js";
import type { Given } from "../state.js";

/** It stands where a claim was, until its line has been tidied. */
const GAP = "\uFFFF";
const NUMBERED = /^(\s*)(\d+)([.)]\s)/;
/** What only held a claim: a bullet or a number, the marks of a heading, a quote or a table's row, and its citations. */
const HUSK = new RegExp(String.raw`^[\s>#|]*(?:[-*+•]|\d+[.)])?(?:[\s*_|.${GAP}]|\[\d+\])*$`);

/** An answer without some of its claims. A line that they leave empty goes too, and its list closes up. */
export function strikeOut(answer: string, claims: Span[]): string {
  if (claims.length === 0) return answer;
  const cut = (text: string, { start, end }: Span) => text.slice(0, start) + GAP + text.slice(end).replace(/^ +/, "");
  /** By depth: the last number of the list that is open there, and how many of its items are gone. */
  const lists = new Map<string, { last: number; gone: number }>();
  const lines = claims
    .reduceRight(cut, answer)
    .split("\n")
    .flatMap((line) => {
      const isGone = line.includes(GAP) && HUSK.test(line);
      const [, depth = "", number] = NUMBERED.exec(line) ?? [];
      const before = lists.get(depth);
      const gone = before && Number(number) === before.last + 1 ? before.gone : 0;
      if (number) lists.set(depth, { last: Number(number), gone: gone + +isGone });
      if (isGone) return [];
      const tidy = line.includes(GAP) ? line.replaceAll(GAP, "").replace(/ +(\r?)$/, "$1") : line;
      return gone > 0 ? tidy.replace(NUMBERED, `$1${Number(number) - gone}$3`) : tidy;
    });
  return lines
    .join("\n")
    .replace(/(\r?\n){3,}/g, "$1$1")
    .trim();
}

/** Each claim is looked for by its text, since a spreadsheet may have changed the answer's spaces. */
export function claimsIn({ answer, claims = [] }: Pick<Item, "answer" | "claims">): ShownClaim[] {
  let end = 0;
  return claims.flatMap((claim) => {
    const start = isObject(claim as unknown) && claim.text ? display(answer).indexOf(claim.text, end) : -1;
    if (start < 0) return [];
    end = start + claim.text.length;
    return { ...claim, start, end };
  });
}

/** What a label says of each claim. One that is gone was struck out as wrong, unless other words changed too. */
export function verdictsOn(item: Pick<Item, "answer" | "claims">, label: Json): Given["claims"] {
  const claims = claimsIn(item);
  if (claims.length === 0 || typeof label !== "string") return undefined;
  const plain = (text: string) => text.replace(/\r\n?/g, "\n").trim();
  const kept = new Set<ShownClaim>();
  let rest = plain(label);
  // The longest go first, since one claim may be a part of another.
  for (const claim of claims.toSorted((a, b) => b.text.length - a.text.length)) {
    const text = plain(claim.text).replace(NUMBERED, "");
    if (rest.includes(text)) kept.add(claim);
    rest = rest.replace(text, GAP);
  }
  const gone = claims.filter((claim) => !kept.has(claim));
  const verdict = plain(strikeOut(display(item.answer), gone)) === plain(label) ? "wrong" : "rewritten";
  return claims.map((claim) => ({ text: claim.text, verdict: kept.has(claim) ? "right" : verdict }));
}
