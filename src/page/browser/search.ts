import type { Choice } from "../../review/source.js";

const wordsOf = (text: string) =>
  text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
    .toLowerCase()
    .split(/[\s_\-/.,:]+/)
    .filter(Boolean);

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
  return ranked.sort((a, b) => a.rank - b.rank).map(({ choice }) => choice);
}
