/** ROUGE-L's F-measure: the longest common subsequence of words, against both lengths. No stemming. */
export function rougeL(a: string, b: string): number {
  const [first = [], second = []] = [a, b].map((text) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []);
  let lengths: number[] = [];
  for (const word of first) {
    const next = [0];
    second.forEach((other, index) => {
      next.push(word === other ? (lengths[index] ?? 0) + 1 : Math.max(lengths[index + 1] ?? 0, next[index] ?? 0));
    });
    lengths = next;
  }
  const common = lengths.at(-1) ?? 0;
  return common === 0 ? 0 : (2 * common) / (first.length + second.length);
}
