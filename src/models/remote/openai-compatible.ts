import { allFinished } from "../../core/async.js";
import { inputError } from "../../core/errors.js";
import { range } from "../../core/lists.js";
import {
  type Capabilities,
  DEFAULT_CONCURRENCY,
  type GenerateRequest,
  type Model,
  type ScoreRequest,
} from "../../core/model.js";
import { factsOf } from "../../core/model-facts.js";
import type { Price } from "../../core/price.js";
import { pricingAt } from "../../core/price.js";
import { cannotScore } from "../../core/session.js";
import { reportEach } from "../each.js";
import { Caller, type CallLimits, failureWith } from "./caller.js";
import { type ChatCompletion, chatRequest, readCompletion } from "./chat-completion.js";
import { Dialect } from "./dialect.js";
import { createEndpoint, type Endpoint, type EndpointOptions } from "./endpoint.js";
import { Failure, verdictOn } from "./failure.js";
import { listPricing } from "./prices.js";
import { PROMPT_TOKENS, readScores, scoringRequest } from "./prompt-scores.js";
import { Samples } from "./samples.js";

export interface OpenAICompatibleOptions extends EndpointOptions, CallLimits {
  /** The model's name on that server. */
  model: string;
  reasoningEffort?: string;
  /** In place of its list price. */
  price?: Price;
  /** What is known in advance. `replyStart` suits llama-server, which continues a last assistant message. */
  capabilities?: Pick<Capabilities, "logprobs" | "replyStart">;
}

/** Where the proxy passes a client's own request on to. Kept off the model, so that logging one shows no secret. */
export const upstreams = new WeakMap<Model, { endpoint: Endpoint; model: string }>();

/** These hosts trim no unlikely tokens by default, and refuse or ignore the fields that switch trimming off. */
const HOSTED = /(?:^|\.)(?:openai\.com|azure\.com|anthropic\.com|googleapis\.com)$/;

/** A model behind OpenAI's chat completions protocol. It finds out what the model offers from its replies. */
export function openaiCompatible(options: OpenAICompatibleOptions): Model {
  const { model: name, reasoningEffort, capabilities, concurrency = DEFAULT_CONCURRENCY } = options;
  if (!name) throw inputError("The model has no name. Give the one that the server knows it by.");
  const endpoint = createEndpoint(options);
  const id = `${name}@${endpoint.name}${reasoningEffort ? `#effort=${reasoningEffort}` : ""}`;
  const caller = new Caller(id, options);
  const dialect = new Dialect(options.timeoutMs);
  if (HOSTED.test(new URL(endpoint.name).hostname)) dialect.refused.add("top_p").add("top_k").add("min_p");

  const post = (request: GenerateRequest, timed: AbortSignal, n?: number): Promise<ChatCompletion> =>
    endpoint.post({ model: name, ...chatRequest(request, dialect), reasoning_effort: reasoningEffort, n }, timed);

  function one(request: GenerateRequest, signal?: AbortSignal) {
    const attempt = async (timed: AbortSignal) => readCompletion(await post(request, timed), request);
    return dialect.send(request, () => caller.call(attempt, signal), signal);
  }

  function several(request: GenerateRequest, n: number, signal?: AbortSignal) {
    let lastTry: AbortSignal | undefined;
    const attempt = async (timed: AbortSignal) => {
      // A server that writes the replies one after another may fit each in the time, but not all.
      if (lastTry?.reason instanceof Failure) return [];
      lastTry = timed;
      try {
        const completion = await post(request, timed, n);
        return range(completion.choices?.length ?? 0).map((index) => readCompletion(completion, request, index));
      } catch (error) {
        // Separate calls follow, with their own retries and their own reading of a refusal.
        const verdict = error instanceof Failure && !error.details.unreachable ? verdictOn(error) : undefined;
        if (verdict === "retry" || verdict === "rejected" || verdict === "blocked") return [];
        throw error;
      }
    };
    return dialect.sendForSeveral(request, () => caller.call(attempt, signal), signal);
  }
  const samples = new Samples(dialect, { one, several });

  async function score(request: ScoreRequest, signal?: AbortSignal) {
    const calls = request.continuations.map((continuation) =>
      caller.call((timed) => endpoint.post({ model: name, ...scoringRequest(request, continuation) }, timed), signal),
    );
    try {
      return readScores(await allFinished(calls), id);
    } catch (error) {
      const complaint = failureWith("rejected", error)?.message ?? "";
      throw /prompt_logprobs|add_generation_prompt|continue_final|max_tokens/.test(complaint)
        ? cannotScore(id, PROMPT_TOKENS)
        : error;
    }
  }

  const model: Model = {
    version: 1,
    id,
    capabilities,
    concurrency,
    pricing: options.price ? pricingAt(options.price) : listPricing(name, { providerApiUrl: endpoint.name }),
    generate: (requests, call = {}) => reportEach(samples.replies(requests, call.signal), call),
    score: (requests, call = {}) =>
      reportEach(
        requests.map((request) => score(request, call.signal)),
        call,
      ),
  };
  // Anthropic offers none on any model, which saves the call that would find that out.
  if (new URL(endpoint.name).hostname === "api.anthropic.com") factsOf(model).logprobs = false;
  upstreams.set(model, { endpoint, model: name });
  return model;
}
