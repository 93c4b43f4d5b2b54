export function percent(share: number, digits = 0): string {
  return `${Number((share * 100).toFixed(digits))}%`;
}

/** "1 call", "1,200 calls". */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  // This avoids toLocaleString, which takes tens of milliseconds to start.
  return `${String(count).replace(/\B(?=(\d{3})+$)/g, ",")} ${count === 1 ? noun : plural}`;
}
