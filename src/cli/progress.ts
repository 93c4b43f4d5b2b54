import { percent } from "../util/format.js";
import { say, showStatus } from "./terminal.js";

const REDRAW_MS = 100;
/** A log gets a line now and then in place of a bar. */
const LOG_MS = 15_000;

export function bar(share: number, width: number): string {
  const filled = Math.round(Math.min(1, share) * width);
  return "█".repeat(filled) + "░".repeat(width - filled);
}

export function duration(milliseconds: number): string {
  const seconds = milliseconds / 1000;
  if (seconds < 90) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** Returns a function to call with the work done. `free` work, such as cached rows, is left out of the time left. */
export function startProgress(label: string, describe = (done: number, total: number) => `${done}/${total}`) {
  const start = Date.now();
  let shownAt = start;
  return (done: number, total: number, free = 0): void => {
    const now = Date.now();
    if (done >= total) showStatus("");
    if (done >= total || now - shownAt < (process.stderr.isTTY ? REDRAW_MS : LOG_MS)) return;
    shownAt = now;
    const left = done > free ? `, ${duration(((now - start) * (total - done)) / (done - free))} left` : "";
    const figures = `${percent(done / total)} (${describe(done, total)})${left}`;
    if (process.stderr.isTTY) showStatus(`${label} ${bar(done / total, 20)} ${figures}`);
    else say(`${label}: ${figures}`);
  };
}
