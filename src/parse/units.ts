/** Each line has the spellings of one unit. Any other two words are two units. */
const SPELLINGS = [
  "$ US$ USD dollar",
  "€ EUR euro",
  "£ GBP",
  "% percent",
  "° degree",
  "km kilometer kilometre",
  "m meter metre",
  "cm centimeter centimetre",
  "mm millimeter millimetre",
  "ft foot feet",
  "kg kilogram",
  "g gram",
  "lb lbs",
  "l L liter litre",
  "ml mL milliliter millilitre",
  "h hr hrs hour",
  "min mins minute",
  "s sec secs second",
  "/ per",
].map((line) => line.split(" "));
const USUAL = new Map(SPELLINGS.flatMap((all) => all.map((spelling) => [spelling, all[0]])));

/** The unit that the words and signs around a number name, in one spelling. Empty if there are none. */
export function unitOf(text: string): string {
  const parts =
    text.replace(/\b(?:in (?:total|all)|total|left|each)\b/gi, "").match(/[A-Z]{0,2}\$|[\p{L}\p{M}]+|\S/gu) ?? [];
  // A symbol keeps its case, since mW is not MW. An ordinary word loses its capital and its plural.
  const plain = parts.map((part) =>
    /^\p{L}\p{Ll}{2,}$/u.test(part) && !/^.bps$/.test(part) ? part.toLowerCase().replace(/s$/, "") : part,
  );
  return [...new Set(plain.map((part, place) => USUAL.get(parts[place] ?? "") ?? USUAL.get(part) ?? part))].join(" ");
}
