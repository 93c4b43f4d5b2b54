import { range } from "../util/lists.js";

const LANGUAGES =
  "de fr es pt it nl ca sv da nb fi et lt lv pl cs sk sl hr hu ro el tr ru uk bg sr he ar fa ur hi bn mr gu ta te id ms vi th zh zh-Hant ja ko";
/** English, which settles what a billion is, and what the runtime's locale data lacks. */
const WRITTEN: [number, string][] = [
  [10, "十"],
  [12, "dozen dozens dutzend"],
  [100, "hundred hundreds hundert 百 백"],
  [1e3, "thousand thousands grand tsd tys тыс тис rb ngàn हजार 千"],
  [1e5, "lakh lakhs lac lacs"],
  [1e6, "million millions mn mln mio mill млн jt"],
  [1e7, "crore crores"],
  [1e9, "billion billions bn bln mrd mld mdr mds md млрд"],
  [1e12, "trillion trillions tn trn трлн"],
];
let factors: Map<string, number> | undefined;

/** NaN for a word whose size differs between languages. */
function allFactors(): Map<string, number> {
  const found = new Map<string, number>();
  for (const language of LANGUAGES.split(" ")) {
    const format = new Intl.NumberFormat(language, {
      notation: "compact",
      compactDisplay: "long",
      numberingSystem: "latn",
    });
    // These counts bring out each plural form.
    for (const size of range(10).flatMap((power) => [1, 1.5, 2, 5].map((count) => count * 10 ** (power + 3)))) {
      const [, count = "", word] = /^([\d.,]+)\s?([\p{L}\p{M}]+)$/u.exec(format.format(size).toLowerCase()) ?? [];
      if (!word || count.length > 4) continue;
      const factor = 10 ** Math.round(Math.log10(size / Number(count.replace(",", "."))));
      found.set(word, (found.get(word) ?? factor) === factor ? factor : Number.NaN);
    }
  }
  for (const [factor, words] of WRITTEN) for (const word of words.split(" ")) found.set(word, factor);
  return found;
}

/** In these scripts, the next word follows without a space. */
const UNSPACED = /^[\p{sc=Han}\p{sc=Hangul}\p{sc=Thai}]/u;
/** With a capital, these follow a number in addresses. */
const PLACE_NAME = /^(?:Grand|GRAND|Mill|MILL|Lac|Bin|BIN|MD|MN|TN)$/;

/** The scale words at the start of a text, as in " hundred thousand euros": what they multiply by, and their length. */
export function scaleAt(text: string): { factor: number; length: number } {
  factors ??= allFactors();
  const [, gap = "", run = ""] = /^(-|\s{1,2}(?=\p{Ll})|[^\S\n]{0,2})([\p{L}\p{M}]*)/u.exec(text) ?? [];
  const starts = UNSPACED.test(run) ? range(Math.min(run.length, 5)).map((last) => run.slice(0, last + 1)) : [run];
  const word = starts.find((start) => factors?.has(start.toLowerCase()));
  if (!word || (PLACE_NAME.test(word) && !text.startsWith(`${gap}Mill.`))) return { factor: 1, length: 0 };
  const length = gap.length + word.length;
  const rest = scaleAt(text.slice(length));
  return { factor: (factors.get(word.toLowerCase()) ?? 1) * rest.factor, length: length + rest.length };
}
