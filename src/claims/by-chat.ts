import type { Session } from "../calls/session.js";
import { judgingModel } from "../compare/meaning.js";
import { failedCall } from "../core/errors.js";
import { LIKELY_REPLY } from "../core/model.js";
import { CHANCE_REMINDER } from "../prompts/claims.js";
import { allFinished } from "../util/async.js";
import { at, groupBy, maxBy, range } from "../util/lists.js";
import { type Check, conflicting, type Finding, NOT_MENTIONED } from "./finding.js";
import type { Passages } from "./passages.js";
import { verdictOn } from "./verdict.js";

const CLAIMS_AT_ONCE = 20;
/** About 3,000 tokens, which fits the smallest context in common use. */
const WINDOW_LENGTH = 12_000;
const OVERLAP_SENTENCES = 2;
const TOKENS_PER_VERDICT = 32;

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

/**
 * A claim that gets no verdict, or is found supported without a confidence, is asked about once more. Without a verdict
 * then, the check has failed.
 */
async function askOf(window: number[], check: Check, session: Session): Promise<Finding[]> {
  const first = await verdictsOf(window, check, session, 0);
  const lacking = range(first.length).filter((index) => first[index]?.isWhole !== true);
  const claims = lacking.map((index) => at(check.claims, index));
  const reminder = first.some((verdict) => verdict?.isWhole === false) ? `\n\n${CHANCE_REMINDER}` : "";
  const again = claims.length > 0 ? await verdictsOf(window, { ...check, claims }, session, 1, reminder) : [];
  const verdicts = first.flatMap((verdict, index) => again[lacking.indexOf(index)] ?? verdict ?? []);
  const unchecked = first.length - verdicts.length;
  if (unchecked > 0)
    throw failedCall(`The judge gave no verdict on ${unchecked} of the claims, so the answer has no score.`);
  if (verdicts.some(({ isWhole }) => !isWhole))
    session.warn(
      "no-confidence",
      "The judge found a claim supported but gave no readable confidence. That counts as half a vote.",
    );
  return verdicts.map(({ finding }) => finding);
}

async function verdictsOf(window: number[], check: Check, session: Session, sample: number, reminder = "") {
  const { claims, source, question } = check;
  const content = session.prompts.checkClaims(
    window.map((place, index) => `P${index + 1}: ${JSON.stringify(at(source.all, place).text)}`).join("\n"),
    JSON.stringify(question),
    claims.map((claim, index) => `${index + 1}. ${JSON.stringify(claim)}`).join("\n"),
  );
  const request = {
    messages: [{ role: "user" as const, content: content + reminder }],
    temperature: 0,
    maxTokens: TOKENS_PER_VERDICT * (claims.length + 1),
    sample,
    [LIKELY_REPLY]: claims.map((_, index) => `${index + 1}. supported, 50%`).join("\n"),
  };
  const reply = at(await session.consult("check claims", [request], judgingModel(session)), 0);
  const spans = window.map((place) => source.span(place));
  return claims.map((_, index) => verdictOn(index + 1, reply, spans));
}
