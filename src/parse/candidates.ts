import { afterThinking } from "../calls/thinking.js";
import type { Reply } from "../core/model.js";
import { tryParseJson } from "../util/json.js";
import { linesOf } from "./own-words.js";
import { extractText } from "./text.js";

const BULLET = /^(?:\(?\d{1,2}[.):]|\(?[a-h]\)|[-*•])\s+/i;

/** The answers in a reply that was asked for a numbered list, whatever form it took. */
export function candidatesIn({ text, finish }: Reply): string[] {
  if (finish === "refusal") return [];
  const visible = afterThinking(text) ?? "";
  const parsed = tryParseJson(visible);
  if (Array.isArray(parsed)) return parsed.filter((item) => typeof item !== "object").map(String);

  // A list that runs on in one line: "1. Paris 2. Lyon".
  const lines = linesOf(
    /^\s*1[.)] [^\n]*\s2[.)] /.test(visible) ? visible.replace(/[,;]?\s(?=\d[.)] )/g, "\n") : visible,
  );
  if (finish === "length" && !visible.endsWith("\n")) lines.pop();
  const listed = lines.filter((line) => BULLET.test(line));
  const items = listed.length > 0 ? listed : lines.filter((line) => !line.endsWith(":"));
  return items.flatMap((item) => extractText(item.replace(BULLET, "").replace(/^\*\*(.+?)\*\*.*/, "$1")) ?? []);
}
