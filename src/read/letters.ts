import { option, unsupported } from "../core/errors.js";
import { LETTERS } from "../core/limits.js";
import { at } from "../core/lists.js";
import type { GenerateRequest } from "../core/model.js";
import { startingWith } from "../core/session.js";
import { logprobsProblem, readLetters } from "./letter-chances.js";
import type { Reader, Round } from "./round.js";
import { askVariants, requestFor } from "./round.js";
import { readVote } from "./votes.js";

const ALTERNATIVES = 20;
const MAX_TOKENS = 16;

/** Reads each letter's probability. As the reader "auto", it counts replies without log-probabilities as votes. */
export const LETTER_READER: Reader = {
  reads: "letters",
  async read(round) {
    const { question, variants, plan, session } = round;
    const { id, capabilities } = session.model;
    const fix = `Set ${option("read")} to vote, or use the method auto.`;
    const cannotRead = (reason: string) => unsupported(`${id} ${reason}, and the letters reader needs them. ${fix}`);
    if (plan.reader === "letters" && capabilities?.logprobs === false) throw cannotRead("has no log-probabilities");

    const requests = variants.map((_, index) => letterRequest(round, index));
    const asked = await askVariants(round, requests);
    const problem = asked.map(({ reply }) => logprobsProblem(reply)).find(Boolean);
    if (problem && plan.reader === "letters") throw cannotRead(problem);
    if (problem && requests[0]?.watchTokens) throw cannotRead(`${problem}, though it declares them`);
    if (problem) session.warn("no-logprobs", `${id} ${problem}, so the replies were counted as votes.`);
    const evidence = asked.map(({ reply, variant, shown }) => ({
      ...shown,
      ...(problem ? readVote(reply, question, variant, false) : readLetters(reply, variant, plan.softmaxTemperature)),
    }));
    return { evidence, read: problem ? "vote" : "letters" };
  },
};

function letterRequest(round: Round, index: number): GenerateRequest {
  const { model, prompts } = round.session;
  const { seed, ...request } = { ...requestFor(round, index), ...startingWith(model, prompts.replyStart) };
  if (model.capabilities?.replyStart && model.capabilities.logprobs) {
    const watchTokens = at(round.variants, index).choices.map((_, position) => ` ${LETTERS[position]}`);
    return { ...request, temperature: 0, maxTokens: 1, sample: 0, logprobs: ALTERNATIVES, watchTokens };
  }
  // A whole reply is sampled, so that it still counts as a vote if it comes back without log-probabilities.
  const wish = model.capabilities?.logprobs !== false && { logprobs: ALTERNATIVES };
  return { ...request, seed, maxTokens: round.plan.maxTokens ?? MAX_TOKENS, ...wish };
}
