export function percent(share: number, digits = 0): string {
  return `${Number((share * 100).toFixed(digits))}%`;
}

/** "1 call", "1,200 calls". */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  // This avoids toLocaleString, which takes tens of milliseconds to start.
  return `${String(count).replace(/\B(?=(\d{3})+$)/g, ",")} ${count === 1 ? noun : plural}`;
}

/** "$12.50", "$0.0031". A small amount keeps two figures, so that it never shows as nothing. */
export function dollars(amount: number): string {
  return `$${amount.toFixed(amount === 0 ? 2 : Math.min(12, Math.max(2, 1 - Math.floor(Math.log10(amount)))))}`;
}

/** "a, b, c and 4 more". */
export function someOf(names: string[], most = 5): string {
  return names.slice(0, most).join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");
}
