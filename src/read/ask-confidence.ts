import { factsOf } from "../calls/model-facts.js";
import type { Session } from "../calls/session.js";
import { afterThinking } from "../calls/thinking.js";
import { DEFAULT_TIMEOUT_MS, type GenerateRequest, type Reply } from "../core/model.js";
import { confidenceIn } from "../parse/confidence.js";
import { EASY_EXCHANGE } from "../prompts/follow-ups.js";
import { abortable, settledOrLate } from "../util/async.js";
import { at } from "../util/lists.js";

const MISSES_BEFORE_TEST = 6;

/**
 * Sends requests for a confidence that replies lacked, and gives what `read` finds in each. It sends none to a model
 * that has shown that it never gives one. Until that is known, questions take turns, so that few calls are wasted.
 */
export async function askConfidences(
  requests: GenerateRequest[],
  session: Session,
  read: (reply: Reply, place: number) => number | undefined,
): Promise<(number | undefined)[]> {
  const facts = factsOf(session.model);
  if (requests.length === 0) return [];
  // Where calls go in batches, each turn would take a batch of its own.
  while (facts.confidenceTurn && !facts.firstBatched) await abortable(facts.confidenceTurn, session.options.signal);
  const asking = ask();
  if (facts.statesConfidence === undefined) {
    facts.confidenceTurn = settledOrLate(asking, DEFAULT_TIMEOUT_MS).then(() => {
      facts.confidenceTurn = undefined;
    });
  }
  return asking;

  async function ask() {
    // The verdict rests on a fixed question, so that it is the same whichever rows came first.
    if (facts.statesConfidence === undefined && (facts.confidenceMisses ?? 0) >= MISSES_BEFORE_TEST) {
      const passes = await givesOne(at(requests, 0), session);
      facts.statesConfidence ||= passes;
    }
    if (facts.statesConfidence === false) return [];
    const found = (await session.consult("stated confidence", requests)).map(read);
    if (found.some((chance) => chance !== undefined)) facts.statesConfidence = true;
    else facts.confidenceMisses = (facts.confidenceMisses ?? 0) + found.length;
    return found;
  }
}

async function givesOne({ maxTokens }: GenerateRequest, session: Session): Promise<boolean> {
  const request = { messages: [...EASY_EXCHANGE], temperature: 0, maxTokens, sample: 0 };
  const { text } = at(await session.consult("stated confidence", [request]), 0);
  return typeof confidenceIn(afterThinking(text) ?? "") === "number";
}
