import { judgingModel } from "../compare/meaning.js";
import { allFinished } from "../core/async.js";
import { failedCall } from "../core/errors.js";
import { at, groupBy, maxBy, range } from "../core/lists.js";
import { LIKELY_REPLY, type Reply } from "../core/model.js";
import type { Session } from "../core/session.js";
import { afterThinking } from "../core/thinking.js";
import { tidy } from "../pool/mean.js";
import { type Check, conflicting, type Finding, NOT_MENTIONED } from "./finding.js";
import type { Passages } from "./passages.js";

const CLAIMS_AT_ONCE = 20;
/** About 3,000 tokens, which fits the smallest context in common use. */
const WINDOW_LENGTH = 12_000;
const OVERLAP_SENTENCES = 2;
const TOKENS_PER_VERDICT = 32;

const VERDICT_LINE =
  /^\W*(?:(?:statement|claim) )?(\d+)\W+(supported|contradicted|conflicting|not[ -]mentioned|not supported|unsupported)\b(.*)/i;

/** After a verdict, these take it back or add another. */
const HEDGE = /^\W*?\?|^\W*(?:or|but|no|not|false|partly|partially|in part|contradicted|unsupported)\b/i;

/** Checks the claims with a chat model. Every window of the source is read, so that none of it is cut. */
export async function checkByChat(check: Check, session: Session): Promise<Finding[]> {
  const groups = [...groupBy(check.claims.entries(), ([index]) => Math.floor(index / CLAIMS_AT_ONCE)).values()];
  const byWindow = await allFinished(
    windowsOf(check.source).map(async (window) => {
      const found = groups.map((group) =>
        askOf(window, { ...check, claims: group.map(([, claim]) => claim) }, session),
      );
      return (await allFinished(found)).flat();
    }),
  );
  return check.claims.map((_, index) => overWindows(byWindow.map((findings) => at(findings, index))));
}

function windowsOf({ all }: Passages): number[][] {
  const windows = [...groupBy(range(all.length), (place) => Math.floor(at(all, place).start / WINDOW_LENGTH)).values()];
  return windows.map((places, index) => [...(windows[index - 1]?.slice(-OVERLAP_SENTENCES) ?? []), ...places]);
}

function overWindows(findings: Finding[]): Finding {
  const having = (verdict: Finding["verdict"]) => findings.filter((finding) => finding.verdict === verdict);
  const supported = maxBy(having("supported"), ({ confidence }) => confidence);
  const [[conflict], [contradicted]] = [having("conflicting"), having("contradicted")];
  if (supported && contradicted) return conflicting(supported, contradicted.source);
  return conflict ?? supported ?? contradicted ?? maxBy(findings, ({ confidence }) => confidence) ?? NOT_MENTIONED;
}

/** A claim that gets no verdict is asked about once more. If it gets none then, the check has failed. */
async function askOf(window: number[], check: Check, session: Session, sample = 0): Promise<Finding[]> {
  const { claims, source, question } = check;
  const content = session.prompts.checkClaims(
    window.map((place, index) => `P${index + 1}: ${JSON.stringify(at(source.all, place).text)}`).join("\n"),
    JSON.stringify(question),
    claims.map((claim, index) => `${index + 1}. ${JSON.stringify(claim)}`).join("\n"),
  );
  const request = {
    messages: [{ role: "user" as const, content }],
    temperature: 0,
    maxTokens: TOKENS_PER_VERDICT * (claims.length + 1),
    sample,
    [LIKELY_REPLY]: claims.map((_, index) => `${index + 1}. supported`).join("\n"),
  };
  const reply = at(await session.consult("check claims", [request], judgingModel(session)), 0);
  const spans = window.map((place) => source.span(place));
  const found = claims.map((_, index) => verdictOn(index + 1, reply, spans));
  const unchecked = claims.filter((_, index) => !found[index]);
  if (unchecked.length > 0 && sample > 0)
    throw failedCall(`The judge gave no verdict on ${unchecked.length} of the claims, so the answer has no score.`);
  const again = unchecked.length > 0 ? await askOf(window, { ...check, claims: unchecked }, session, 1) : [];
  return found.map((finding) => finding ?? (again.shift() as Finding));
}

function verdictOn(number: number, { text, finish }: Reply, spans: Finding["source"][]): Finding | undefined {
  // The last line of a reply that was cut off may have lost its end.
  const lines = (finish === "refusal" ? "" : (afterThinking(text) ?? ""))
    .split("\n")
    .slice(0, finish === "length" ? -1 : undefined);
  const matches = lines.map((line) => VERDICT_LINE.exec(line)).filter((match) => Number(match?.[1]) === number);
  const [, , word = "", rest = ""] = matches[0] ?? [];
  const chance = chanceIn(rest);
  if (new Set(matches.map((match) => match?.[2]?.toLowerCase())).size !== 1 || HEDGE.test(rest) || chance === null)
    return undefined;
  const [source = null, other = null] = [...rest.matchAll(/\bP(\d+)/g)].map((match) => spans[Number(match[1]) - 1]);
  const supported: Finding = { verdict: "supported", confidence: chance ?? 1, source };
  if (/^supported/i.test(word)) return supported;
  if (/^conflicting/i.test(word)) return conflicting(supported, other);
  // Beside these verdicts, a high percentage can only be the judge's confidence in its own verdict.
  const confidence = tidy(Math.min(chance ?? 0, 1 - (chance ?? 0)));
  return /^contradicted/i.test(word)
    ? { verdict: "contradicted", confidence, source }
    : { ...NOT_MENTIONED, confidence };
}

/** The percentage or the share after a verdict. Undefined if there is none, and null if it can't be read. */
function chanceIn(rest: string): number | null | undefined {
  const [written] =
    /(?:\d+ ?(?:[-–]|to) ?|-)?\d+(?:\.\d+)? ?%|(?<![\w.])0?\.\d+/.exec(rest.replace(/\bP\d+/g, " ")) ?? [];
  if (written === undefined) return undefined;
  const chance = written.endsWith("%") ? Number(written.slice(0, -1)) / 100 : Number(written);
  return chance >= 0 && chance <= 1 ? chance : null;
}
