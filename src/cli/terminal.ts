import type { Warning } from "../core/model.js";
import { counted } from "../util/format.js";

/** The text without control characters, so that a model's or a file's text can't move the cursor or retitle the window. */
export function plain(text: string): string {
  return text.replace(/(?![\n\t])\p{Cc}/gu, "\uFFFD");
}

const ERASE_LINE = "\r\x1b[K";
let statusShown = false;

/** A line on standard error, where progress and warnings go. */
export function say(line: string): void {
  showStatus("");
  process.stderr.write(`${plain(line)}\n`);
}

/** A line that the next one replaces. Only for a terminal. */
export function showStatus(line: string): void {
  if (!line && !statusShown) return;
  statusShown = line !== "";
  process.stderr.write(ERASE_LINE + line.slice(0, (process.stderr.columns || 80) - 1));
}

export function print(text: string): void {
  showStatus("");
  process.stdout.write(`${text}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

export function sayWarning(message: string): void {
  say(`warning: ${message}`);
}

/** The options that tell the user what was noticed in a file. */
export const NOTICES = {
  onNotice: sayWarning,
  onLabels: (labels: string[]) =>
    say(
      `Took the ${counted(labels.length, "label")} in the file as the choices. Use --labels to give others, or --type text for none.`,
    ),
};

export function sayWarnings(warnings: Warning[]): void {
  for (const { message } of warnings) sayWarning(message);
}

/** Fires on the first SIGTERM or Ctrl-C, so that work in hand can finish. A second one ends the process. */
export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  const stop = () => {
    process.off("SIGTERM", stop).off("SIGINT", stop);
    say("Stopping once the work in hand is done.");
    controller.abort();
  };
  process.on("SIGTERM", stop).on("SIGINT", stop);
  return controller.signal;
}
