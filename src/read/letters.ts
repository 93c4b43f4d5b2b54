import { startingWith } from "../calls/session.js";
import { option, unsupported } from "../core/errors.js";
import { LETTERS } from "../core/limits.js";
import type { GenerateRequest } from "../core/model.js";
import type { Variant } from "../core/question.js";
import { readOrAskAgain } from "./ask-again.js";
import { logprobsProblem, readLetters } from "./letter-chances.js";
import { askAfterTrial, NoLogprobs } from "./logprobs-trial.js";
import { type Reader, type Round, requestFor } from "./round.js";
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

    const asked = await askAfterTrial(
      round,
      variants.map((variant) => letterRequest(round, variant)),
    );
    // Some servers list no alternatives when the model is sure. That is believed if another reply has real ones.
    const hasReal = asked.some(({ reply }) => reply.tokens?.length && !logprobsProblem(reply));
    const problem = asked
      .map(({ reply }) => !(hasReal && reply.tokens?.length) && logprobsProblem(reply))
      .find(Boolean);
    if (problem && plan.hasFallback) throw new NoLogprobs();
    if (problem && plan.reader === "letters") throw cannotRead(problem);
    if (problem && capabilities?.replyStart && capabilities.logprobs)
      throw cannotRead(`${problem}, though it declares them`);
    if (problem) session.warn("no-logprobs", `${id} ${problem}, so the replies were counted as votes.`);
    const evidence = await readOrAskAgain(round, asked, (reply, variant) =>
      problem ? readVote(reply, question, variant, false) : readLetters(reply, variant, round),
    );
    return { evidence, read: problem ? "vote" : "letters" };
  },
};

function letterRequest(round: Round, variant: Variant): GenerateRequest {
  const { model, prompts } = round.session;
  const { seed, ...request } = { ...requestFor(round, variant), ...startingWith(model, prompts.replyStart) };
  if (model.capabilities?.replyStart && model.capabilities.logprobs) {
    const watchTokens = variant.choices.map(({ label }, position) =>
      variant.lettered ? ` ${LETTERS[position]}` : label,
    );
    // Tokenizers keep a digit apart from the space before it.
    const replyStart = variant.lettered ? prompts.replyStart : `${prompts.replyStart} `;
    return { ...request, replyStart, temperature: 0, maxTokens: 1, sample: 0, logprobs: ALTERNATIVES, watchTokens };
  }
  // A whole reply is sampled, so that it still counts as a vote if it comes back without log-probabilities.
  const wish = model.capabilities?.logprobs !== false && { logprobs: ALTERNATIVES };
  return { ...request, seed, maxTokens: round.plan.maxTokens ?? MAX_TOKENS, ...wish };
}
