// What stands around a number's digits and changes its value: a scale, a sign, a credit or a bound.
import { scaleAt } from "./scale-words.js";
import { CURRENCY, CURRENCY_NAME, plainMark } from "./units.js";

const SPACE = String.raw`[^\S\n]?`;
const OPENING = new RegExp(
  String.raw`(?<bound>(?:[≤≥±≠√^]|(?<![-=>]|<[^<>]*|(?:^|\n)\s*(?=> ))[<>]=?|\+\/-) ?)?(?<bracket>\( ?)?` +
    String.raw`(?<minus>(?<![\p{L}\d)%*-])-|[▲△]|(?<![\d.] *)\bCR |\b(?:[Mm]inus|[Nn]egative) )?` +
    String.raw`(?:(?<![a-zA-Z])(?<currency>${CURRENCY})\.?[^\S\n]{0,3}(?<inner>-|\( ?)?)?$`,
  "u",
);
const MARK = new RegExp(
  String.raw`^\.?${SPACE}([%‰]|(?:per ?cent|${CURRENCY}|${CURRENCY_NAME})(?![a-zA-Z]|\.? ?\d))`,
  "u",
);
const LETTERS: Record<string, number> = { k: 1e3, m: 1e6, mm: 1e6, b: 1e9, t: 1e12, l: 1e5, cr: 1e7 };

export interface Marks {
  /** What the digits may be multiplied by, sign and all. There is none for a bound, such as "<5". */
  factors: number[];
  scale: number;
  /** The sign of its currency, or "%". */
  mark?: string;
  /** How many characters before and after the digits are shown as the amount, and how many can't be parted from it. */
  shown: [number, number];
  joined: [number, number];
}

export function marksAround(before: string, digits: string, after: string): Marks {
  const opening = OPENING.exec(before);
  const { bound, bracket = "", minus, currency, inner } = opening?.groups ?? {};
  const scale = letterScale(after, currency, digits) ?? scaleAt(after);
  const [unit = "", name = currency] = MARK.exec(after.slice(scale.length)) ?? [];
  const mark = name && plainMark(currency ?? name);
  const rest = after.slice(scale.length + unit.length);
  const isMoney = mark ? mark !== "%" : /[.,]\d{2,3}$/.test(digits);
  const hasMinus = Boolean(minus) || inner === "-";
  // Accounts write a negative amount in brackets, or with CR or a minus after it.
  const closing = bracket || inner?.startsWith("(") ? /^ ?\)/.exec(rest) : null;
  const credit = closing ?? /^[^\S\n]{0,3}(?:CR|Cr|cr)\b|^-(?![\w-]| ?[\d\p{Sc}])/u.exec(rest);
  // Brackets around a count, or in the middle of a sentence, may as well hold a remark.
  const isCredit = credit && (isMoney || /r/i.test(credit[0])) && !(closing && /^ ?\),? \p{Ll}/u.test(rest));
  const signs = hasMinus || isCredit ? [-1] : credit ? [1, -1] : [1];
  const length = opening?.[0].length ?? 0;
  const lead = hasMinus ? length - bracket.length : 0;
  return {
    factors: bound ? [] : signs.map((sign) => sign * scale.factor),
    scale: scale.factor,
    mark,
    shown: [lead, scale.length],
    joined: [
      bound || (isCredit && closing) ? length : lead,
      scale.length + (isCredit ? unit.length + credit[0].length : mark === "%" ? unit.length : 0),
    ],
  };
}

/** Beside a currency, a letter is a scale. Without one, only 3k and 3M are, since 3m is a length and 3B a flat. */
function letterScale(after: string, currency: string | undefined, digits: string) {
  const [all = "", letter = ""] = /^[^\S\n]?(MM|mm|[Cc]r|[kKmMbBTL])/.exec(after) ?? [];
  const rest = after.slice(all.length);
  const precedesCurrency = /^[^%‰]/.test(MARK.exec(rest)?.[1] ?? "");
  if (!letter || (/^[\p{L}\d]|^-\p{L}/u.test(rest) && !precedesCurrency)) return undefined;
  // A German TEUR is a thousand euros.
  if (letter === "T" && precedesCurrency) return { factor: 1e3, length: all.length };
  // With rupees, L is lakh, and Cr is crore unless it follows a balance.
  const isScale = /^(?:L|cr)$/i.test(letter)
    ? plainMark(currency ?? "") === "₹" && !/\d{3}\.\d\d$/.test(digits)
    : (currency && all !== " T") || precedesCurrency || /^[kKM]$/.test(all);
  return isScale ? { factor: LETTERS[letter.toLowerCase()] ?? 1, length: all.length } : undefined;
}
