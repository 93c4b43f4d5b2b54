import type { Span } from "../core/result.js";

/** The marks that may end a sentence, with what closes it, or a line break. A hard-wrapped line goes on in lower case. */
const ENDING =
  /(?<![.!?…])[.!?…]+["'”’)\]*_]{0,4}(?: ?[[【](?:\^[\w-]{1,20}|[a-z ]{0,10}\d[^[\]【】\n]{0,24})[\]】](?! \p{Ll})|[⁰¹²³⁴-⁹]){0,5}(?=\s)|:(?= 1[.)] \p{L})|[。！？।؟]+[」』”）]?|\n(?![ \t]{0,8}\p{Ll}(?![.)]))/gu;
/** These never end a sentence. */
const TITLE =
  /(?<![\p{L}\d.'’°])(?:Dr|Mrs?|Ms|Prof|St|Mt|Gen|Col|Lt|Sgt|Capt|Rev|Hon|Sen|Gov|Mme|Sra?|Hr|vs?|cf|ca|approx|bzw|e\.g|i\.e|z\. ?B)\.$/u;
/** These end one only if a word follows that usually opens a sentence. */
const ABBREVIATION = /(?<![\p{L}\d'’°])(?:\p{Lu}|(?:\p{L}\.)+\p{L}|Inc|Ltd|Co|Corp|Jr|Ave|Ph\.D|etc|al)\.$/u;
const BEFORE_NUMBER = /\b(?:No|Nr|Fig|Vol|Art|Sec|pp?|c|Rs|Jan|Feb|Mar|Apr|Aug|Sept?|Oct|Nov|Dec)\.$/;
const OPENER =
  /^\s*(?:The|This|That|These|Those|There|Then|They|Their|He|His|She|Her|It|Its|We|You|I|An?|In|On|At|After|If|But|However)[ ,'’]/;
const GERMAN_ORDINAL = /(?<!\p{L})(?:[Aa]m|[Ii]m|vom|zum|[Dd]e[rmns]|[Dd]ie|[Dd]as|bis|ab|seit) \d\d?\.$/u;
const NUMBERED = /(?:^|\n|[:.;!?] +)\W{0,3}(?:\d\d?|[a-z])\.$/;
const MARKER = /^(?:\s+|[-*+•>](?=\s)|#+(?=\s)|\(?(?:\d\d?|[a-z])[.)](?=\s)|(?:\*\*)?Step \d+[:.](?:\*\*)?)*/;

/** Longer sentences are cut at a comma or a space, so that each part fits the entailment model in any script. */
const MOST_BYTES = 700;

/** Where each sentence of a text stands, without list markers and surrounding space. */
export function sentencesOf(text: string): Span[] {
  const ends = [...text.matchAll(ENDING)]
    .map(({ index, 0: mark }) => index + mark.length)
    .filter((end) => endsSentence(text, end));
  return [0, ...ends].flatMap((start, index) => {
    const whole = text.slice(start, ends[index]);
    const span = {
      start: start + (MARKER.exec(whole.slice(0, 200))?.[0].length ?? 0),
      end: start + whole.trimEnd().length,
    };
    return /[\p{L}\p{N}]/u.test(text.slice(span.start, span.end)) ? partsOf(text, span) : [];
  });
}

function endsSentence(text: string, end: number): boolean {
  const [before, after] = [text.slice(Math.max(0, end - 24), end), text.slice(end, end + 16)];
  if (!/[.!?…]["'”’)\]*_]*$/.test(before)) return true;
  if (/^ *\p{Ll}(?![.)])/u.test(after) && !/\p{L}{4}\.$|\d\.$/u.test(before)) return false;
  if (TITLE.test(before) || GERMAN_ORDINAL.test(before)) return false;
  // "Total: 12." ends a sentence, where "Steps: 1." opens a list.
  if (NUMBERED.test(before) && !/: *(?!1\.)\d+\.$/.test(before)) return false;
  if (BEFORE_NUMBER.test(before) && /^ *\d/.test(after)) return false;
  return !ABBREVIATION.test(before) || OPENER.test(after);
}

/** A stretch of a text in parts that each fit the entailment model. */
export function partsOf(text: string, { start, end }: Span = { start: 0, end: text.length }): Span[] {
  const parts: Span[] = [];
  for (let from = start; from < end; ) {
    const { read } = new TextEncoder().encodeInto(
      text.slice(from, Math.min(end, from + MOST_BYTES + 1)),
      new Uint8Array(MOST_BYTES),
    );
    const fits = text.slice(from, from + read);
    const breaks = [/^.{100,}[;,，；、]\s*/s, /^.{100,}\s/s].map((pattern) => pattern.exec(fits)?.[0]);
    const part = from + read === end ? fits : (breaks.find(Boolean) ?? fits);
    parts.push({ start: from, end: from + part.trimEnd().length });
    from += part.length;
  }
  return parts;
}
