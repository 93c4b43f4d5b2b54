const MINOR_WORDS = new Set(
  `a an the of and or but in on at to for from by with as is are was were be been being it its this that these those they
  their them he his him she her you your we our i has have had do does did can may will would should could which who also
  such there then than so if s into about when while both`.split(/\s+/),
);

/** The words that carry a text's meaning, cut to their stems. Scripts without spaces give their characters. */
export function termsOf(text: string): Set<string> {
  const plain = text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/(?<=\d),(?=\d{3})/g, "");
  const words =
    plain.match(/(?:(?<!\S)-)?\d+(?:\.\d+)*|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|[\p{L}\p{M}]+/gu) ??
    [];
  const stem = (word: string) => word.replace(/(?<=\p{L}{3})(?:ing|ed|es|e|s|ly)$/u, "").slice(0, 6);
  return new Set(words.filter((word) => !MINOR_WORDS.has(word)).map((word) => (/\d/.test(word) ? word : stem(word))));
}
