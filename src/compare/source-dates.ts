import type { Span } from "../core/result.js";
import { range } from "../util/lists.js";

export interface WrittenDate extends Span {
  /** As YYYY-M-D. There are two where day and month could be either way round, with the day first in the first. */
  days: string[];
}

const LANGUAGES = ["en", "de", "fr", "es", "it", "pt", "nl"];
let months: Map<string, number> | undefined;

function monthNamed(name: string): number | undefined {
  months ??= new Map([
    ["sept", 9],
    ...LANGUAGES.flatMap((language) =>
      (["long", "short"] as const).flatMap((month) => {
        const names = new Intl.DateTimeFormat(language, { month, timeZone: "UTC" });
        return range(12).map(
          (index) => [names.format(Date.UTC(2000, index)).toLowerCase().replace(".", ""), index + 1] as const,
        );
      }),
    ),
  ]);
  return months.get(name.toLowerCase());
}

const DAY = String.raw`(?<day>\d\d?)(?:st|nd|rd|th|er)?`;
const NAME = String.raw`(?<name>\p{L}{3,10})\.?`;
const GAP = String.raw`(?:\s(?:of|de)\s|[-/.,]?\s{0,2})`;
const PATTERNS = [
  String.raw`(?<year>\d{4})(?:[-/]|\. ?)(?<month>\d\d?)(?:[-/]|\. ?)(?<day>\d\d?)`,
  String.raw`(?<year>\d{4})\s?[年년]\s?(?<month>\d\d?)\s?[月월]\s?(?<day>\d\d?)(?:\s?[日일号號])?`,
  String.raw`(?<day>\d\d?)(?<mark>[-/.]) ?(?<either>\d\d?)\k<mark> ?(?<year>\d{4}|\d\d)`,
  String.raw`${DAY}${GAP}${NAME}${GAP}(?<year>\d{4}|\d\d(?![:,]))`,
  String.raw`(?<!\p{L})${NAME}\s${DAY}(?:,\s?|\s)(?<year>\d{4})`,
].map((pattern) => new RegExp(String.raw`(?<!\d[-/.]?)${pattern}(?![/.]?\d)`, "giu"));

/** Every date in a text, in the usual spellings of several languages. */
export function datesIn(text: string): WrittenDate[] {
  return PATTERNS.flatMap((pattern) =>
    [...text.matchAll(pattern)].flatMap(({ groups: { year = "", month, day, either, name } = {}, index, 0: all }) => {
      const readings = either
        ? [
            [either, day],
            [day, either],
          ]
        : [[month ?? monthNamed(name ?? ""), day]];
      const whole = year.length === 4 ? year : Number(year) + (Number(year) < 69 ? 2000 : 1900);
      const days = readings
        .map((parts) => parts.map(Number))
        .filter(([month = 0, day = 0]) => month >= 1 && month <= 12 && day >= 1 && day <= 31)
        .map((parts) => [whole, ...parts].join("-"));
      return days.length > 0 ? [{ start: index, end: index + all.length, days }] : [];
    }),
  );
}

/** 03/04/2024 may be either of two days, but it is never 04/03/2024. */
export function sameDay(a: WrittenDate, b: WrittenDate): boolean {
  return a.days.length > 1 && b.days.length > 1 ? a.days[0] === b.days[0] : a.days.some((day) => b.days.includes(day));
}
