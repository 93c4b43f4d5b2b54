import { afterThinking } from "../calls/thinking.js";
import type { Reply } from "../core/model.js";
import { confidenceIn, type Stated } from "../parse/confidence.js";
import { tidy } from "../pool/mean.js";
import { conflicting, type Finding, NOT_MENTIONED } from "./finding.js";

const VERDICT_LINE =
  /^\W*(?:(?:statement|claim) )?(\d+)\W+(supported|contradicted|conflicting|not[ -]mentioned|not supported|unsupported)\b(.*)/i;

/** After a verdict, these take it back or add another. */
const HEDGE = /^\W*?\?|^\W*(?:or|but|no|not|false|partly|partially|in part|contradicted|unsupported)\b/i;

const PASSAGE_NAME = /(?:\b(?:and|by|in|passages?:?) )*\bP(\d+)/g;
const HALF_A_VOTE = 0.5;

export interface Verdict {
  finding: Finding;
  /** False if it speaks for the claim, and its confidence was not read. */
  isWhole: boolean;
}

/** What a judge's reply says of the claim with this number. `spans` are the passages that it was shown. */
export function verdictOn(number: number, { text, finish }: Reply, spans: Finding["source"][]): Verdict | undefined {
  // The last line of a reply that was cut off may have lost its end.
  const lines = (finish === "refusal" ? "" : (afterThinking(text) ?? ""))
    .split("\n")
    .slice(0, finish === "length" ? -1 : undefined);
  const matches = lines.map((line) => VERDICT_LINE.exec(line)).filter((match) => Number(match?.[1]) === number);
  const [, , word = "", rest = ""] = matches.at(-1) ?? [];
  const stated = statedIn(rest);
  const isRead = typeof stated === "number";
  if (new Set(matches.map((match) => match?.[2]?.toLowerCase())).size !== 1 || HEDGE.test(rest)) return undefined;
  // A range or a bound may lie far under a half.
  if (!isRead && rest.includes("%")) return undefined;
  const [source = null, other = null] = [...rest.matchAll(PASSAGE_NAME)].map((match) => spans[Number(match[1]) - 1]);
  const supported: Finding = { verdict: "supported", confidence: isRead ? stated : HALF_A_VOTE, source };
  if (/^supported/i.test(word)) return { finding: supported, isWhole: isRead };
  if (/^conflicting/i.test(word)) return { finding: conflicting(supported, other), isWhole: isRead };
  // Beside these verdicts, a high percentage can only be the judge's confidence in its own verdict.
  const confidence = isRead ? tidy(Math.min(stated, 1 - stated)) : 0;
  const finding: Finding = /^contradicted/i.test(word)
    ? { verdict: "contradicted", confidence, source }
    : NOT_MENTIONED;
  return { finding: { ...finding, confidence }, isWhole: true };
}

/** The confidence stands after the names of the passages. Words before it may be a reason, but only if they hold no figure. */
function statedIn(rest: string): Stated {
  const last = [...rest.matchAll(PASSAGE_NAME)].at(-1);
  const [before, after] = last ? [rest.slice(0, last.index), rest.slice(last.index + last[0].length)] : ["", rest];
  const value = /\d/.test(before.replace(PASSAGE_NAME, "")) ? before.replace(PASSAGE_NAME, "") + after : after;
  const bare = value.replace(/^(?:[\s,;:|()[\]*"]|[-–—.] )+/, "").replace(/\|\s*$/, "");
  const stated = confidenceIn(bare);
  return stated === "unreadable" ? confidenceIn(bare.replace(/^\D*[,;:|] /, "")) : stated;
}
