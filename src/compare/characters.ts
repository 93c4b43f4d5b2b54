const LOOKALIKES: [RegExp, string][] = [
  [/[‘’‚‛′ʼ‹›]/g, "'"],
  [/[“”„‟″«»「」『』]/g, '"'],
  [/[‐-―−﹣]/g, "-"],
  [/٫/g, "."],
  [/٬/g, ","],
  [/٪/g, "%"],
  [/⁄/g, "/"],
];

/** The text with each quote, dash, digit and full-width form in its plain shape. Every character keeps its place. */
export function plainCharacters(text: string): string {
  const plain = text
    .replace(/[！-～￠￡￥￦]/g, (wide) => wide.normalize("NFKC"))
    .replace(/(?![0-9\u{10000}-\u{10FFFF}])\p{Nd}/gu, plainDigit);
  return LOOKALIKES.reduce((result, [pattern, mark]) => result.replace(pattern, mark), plain);
}

/** Unicode keeps each script's digits in a run of ten, from zero up. */
function plainDigit(digit: string): string {
  let value = 0;
  while (/\p{Nd}/u.test(String.fromCharCode(digit.charCodeAt(0) - value - 1))) value++;
  return String(value % 10);
}
