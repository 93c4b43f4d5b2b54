import { display } from "./json.js";

/** A share that is not all or nothing gets more digits, so that it never shows as 100% or as 0%. */
export function percent(share: number, digits = 0): string {
  const shown = Number((share * 100).toFixed(digits));
  const misleads = (shown === 100 && share < 1) || (shown === 0 && share > 0);
  return misleads && digits < 4 ? percent(share, digits + 1) : `${shown}%`;
}

/** "1 call", "1,200 calls". */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  // This avoids toLocaleString, which takes tens of milliseconds to start.
  return `${String(count).replace(/(?<!\.\d*)\B(?=(\d{3})+(\.|$))/g, ",")} ${count === 1 ? noun : plural}`;
}

/** "$12.50", "$0.0031". A small amount keeps two figures, so that it never shows as nothing. */
export function dollars(amount: number): string {
  return `$${amount.toFixed(amount === 0 ? 2 : Math.min(12, Math.max(2, 1 - Math.floor(Math.log10(amount)))))}`;
}

/** "a, b, c and 4 more". */
export function someOf(names: string[], most = 5): string {
  return names.slice(0, most).join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");
}

/** The threshold with as few digits as still accept exactly the same rows. */
export function shortestBetween(below: number, threshold: number): number {
  for (let digits = 2; digits < 12; digits++) {
    const rounded = Math.floor(threshold * 10 ** digits + 1e-6) / 10 ** digits;
    if (rounded > below && rounded <= threshold) return rounded;
  }
  return threshold;
}

/** A long text loses its middle. No cut falls inside a character, such as an emoji. */
export function clip(value: unknown, length: number): string {
  const text = display(value);
  if (text.length <= length) return text;
  const characters = new Intl.Segmenter().segment(text);
  const tail = characters.containing(text.length - Math.floor(length * 0.4) - 1);
  const [end, start] = [characters.containing(length * 0.6)?.index, tail && tail.index + tail.segment.length];
  return `${text.slice(0, end)} […] ${text.slice(start)}`;
}

/** An estimate gets two figures, so that it doesn't look exact. */
export const roughly = (count: number) => Number(count.toPrecision(2));
