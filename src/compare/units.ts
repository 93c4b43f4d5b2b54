const CODES = "USD|EUR|GBP|JPY|CNY|RMB|CHF|INR|CAD|AUD|NZD|SGD|HKD|MYR|SEK|NOK|DKK|PLN|CZK|BRL|MXN|ZAR|KRW|RUB|IDR";
/** A currency's sign or code, as a pattern. */
export const CURRENCY = String.raw`[A-Z]{0,2}\$|\p{Sc}|${CODES}|RM|Rs|Rp|kr|zł`;
/** The names that follow an amount, as a pattern. */
export const CURRENCY_NAME = "[Dd]ollars?|[Ee]uros?|[Pp]ounds?|[Rr]upees?|yen|円|元|원";

const SAME_MARKS = Object.entries({
  $: /^(?:USD|US\$|dollars?)$/i,
  "€": /^(?:EUR|euros?)$/i,
  "£": /^(?:GBP|pounds?)$/i,
  "₹": /^(?:INR|Rs|rupees?)$/i,
  "¥": /^(?:yen|円|元)$/,
  "₩": /^(?:KRW|원)$/,
  "%": /^per ?cent$/,
});

/** One spelling for each currency, and for the percent sign. */
export function plainMark(mark: string): string {
  return SAME_MARKS.find(([, spellings]) => spellings.test(mark))?.[0] ?? mark;
}

const SYMBOL = "[mgslavwjnkftbchΩ]|hz|pa|wh|ah|va|ev|sv|gy|bq|wb|da|nm|mol|cal|bar|ohm|bit|bps|ib|iu|mhg|eq";
const UNIT = new RegExp(`^(?![ap]m$)[fpnµμumcdhkgt]?(?:${SYMBOL})$`, "iu");
const PREFIXED_UNIT = new RegExp(`^[kmgt](?:${SYMBOL})$`, "iu");

/**
 * Whether a word is a unit's symbol, whose case tells milli from mega and bits from bytes. That goes by its shape, and by
 * its place: after a number or a slash, or as the whole text.
 */
export function isUnit(word: string, before: string, text: string): boolean {
  const hasPrefix = /^\p{Ll}\p{Lu}\p{L}{0,2}$/u.test(word);
  if (/(?:[\d½¼¾][^\S\n]*-?°?|\p{L}[/·])$/u.test(before)) return hasPrefix || UNIT.test(word);
  return PREFIXED_UNIT.test(word) && (hasPrefix || (text.length < 12 && text.trim().split("/")[0] === word));
}
