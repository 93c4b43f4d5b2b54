import { factsOf } from "../calls/model-facts.js";
import type { GenerateRequest } from "../core/model.js";
import { at } from "../util/lists.js";
import { logprobsProblem } from "./letter-chances.js";
import { askVariants, type Round } from "./round.js";
/** Thrown where a plan gives way to one that needs no log-probabilities. */
export class NoLogprobs extends Error {}

/**
 * Like `askVariants`. Where the plan depends on a model having log-probabilities, and no reply has shown that yet,
 * the first request asks for them and goes alone, so that no more calls are wasted.
 */
export async function askAfterTrial(round: Round, requests: GenerateRequest[]) {
  const { variants, plan, session } = round;
  const facts = factsOf(session.model);
  if (!plan.hasFallback || facts.logprobs !== undefined) return askVariants(round, requests);
  const first = at(await askVariants(round, [{ logprobs: 1, ...at(requests, 0) }]), 0);
  if (first.reply.tokens?.length) facts.logprobs = true;
  // A blank or a refusal has no such problem, and shows nothing either way.
  else if (logprobsProblem(first.reply)) {
    facts.logprobs = false;
    facts.onNoLogprobs?.();
    throw new NoLogprobs();
  }
  return [first, ...(await askVariants({ ...round, variants: variants.slice(1) }, requests.slice(1)))];
}
