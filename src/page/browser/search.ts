import type { Choice } from "../../review/source.js";
import { commonPrefixLength } from "../../util/lists.js";

const wordsOf = (text: string) =>
  text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
    .toLowerCase()
    .split(/[\s_\-/.,:]+/)
    .filter(Boolean);

/** Whether a word starts with some letters, but for their ending, or one that is wrong, missing, extra or swapped. */
function nearlyStarts(word: string, part: string): boolean {
  const same = commonPrefixLength([...word], [...part]);
  const [theirs, mine] = [[...word].slice(same), [...part].slice(same)];
  const goesOn = (inWord: number, inPart: number) =>
    theirs.slice(inWord).join("").startsWith(mine.slice(inPart).join(""));
  if (mine.length === 0 || part.length < 4 || /\d/.test(part)) return mine.length === 0;
  if (same >= 5 && mine.length <= 3) return true;
  return (
    goesOn(1, 1) || goesOn(1, 0) || goesOn(0, 1) || (theirs[0] === mine[1] && theirs[1] === mine[0] && goesOn(2, 2))
  );
}

/** The choices that some typed letters may mean, the likeliest first. "ca ar" finds card_arrival. */
export function search(choices: Choice[], query: string): Choice[] {
  const typed = wordsOf(query);
  if (!query.trim()) return choices;
  const whole = typed.join("");
  function rankOf({ label, description = "" }: Choice): number {
    const words = wordsOf(label);
    const starts = (among: string[]) => typed.every((part) => among.some((word) => word.startsWith(part)));
    if (!whole) return label.includes(query.trim()) ? 0 : -1;
    return [
      label === query.trim(),
      words.join("") === whole,
      words.join("").startsWith(whole),
      starts(words),
      words.join("").includes(whole),
      words
        .map(([first]) => first)
        .join("")
        .startsWith(whole),
      starts([...words, ...wordsOf(description)]),
    ].indexOf(true);
  }
  const ranked = choices.map((choice) => ({ choice, rank: rankOf(choice) })).filter(({ rank }) => rank >= 0);
  const isNear = (words: string[]) =>
    typed.every((part) => [...words, words.join("")].some((word) => nearlyStarts(word, part)));
  if (ranked.length === 0 && whole)
    ranked.push(...choices.flatMap((choice) => (isNear(wordsOf(choice.label)) ? { choice, rank: 0 } : [])));
  // Of two that fit as well, the shorter has less that was not asked for.
  return ranked
    .sort((a, b) => a.rank - b.rank || a.choice.label.length - b.choice.label.length)
    .map(({ choice }) => choice);
}
