import { allFinished } from "../../core/async.js";
import { inputError } from "../../core/errors.js";
import type { Capabilities, GenerateRequest, Model, ScoreRequest } from "../../core/model.js";
import { Caller, type CallLimits, DEFAULT_CONCURRENCY, failureWith } from "./caller.js";
import { chatRequest, readCompletion } from "./chat-completion.js";
import { Dialect } from "./dialect.js";
import { callEach } from "./each.js";
import { createEndpoint, type Endpoint, type EndpointOptions } from "./endpoint.js";
import { cannotScore, readScores, scoringRequest } from "./prompt-scores.js";

export interface OpenAICompatibleOptions extends EndpointOptions, CallLimits {
  /** The model's name on that server. */
  model: string;
  reasoningEffort?: string;
  /** What is known in advance. `replyStart` suits llama-server, which continues a last assistant message. */
  capabilities?: Pick<Capabilities, "logprobs" | "replyStart">;
}

/** Where the proxy passes a client's own request on to. Kept off the model, so that logging one shows no secret. */
export const upstreams = new WeakMap<Model, { endpoint: Endpoint; model: string }>();

/** These trim nothing by default, and refuse or ignore the fields that switch trimming off. */
const HOSTED = /(?:^|\.)(?:openai\.com|azure\.com|anthropic\.com|googleapis\.com)$/;

/** A model behind OpenAI's chat completions protocol. It finds out what the model offers from its replies. */
export function openaiCompatible(options: OpenAICompatibleOptions): Model {
  const { model: name, reasoningEffort, capabilities, concurrency = DEFAULT_CONCURRENCY } = options;
  if (!name) throw inputError("The model has no name. Give the one that the server knows it by.");
  const endpoint = createEndpoint(options);
  const id = `${name}@${endpoint.name}${reasoningEffort ? `#effort=${reasoningEffort}` : ""}`;
  const caller = new Caller(id, options);
  const dialect = new Dialect();
  if (HOSTED.test(new URL(endpoint.name).hostname)) dialect.refused.add("top_p").add("top_k").add("min_p");

  function generate(request: GenerateRequest, signal?: AbortSignal) {
    const attempt = async (timed: AbortSignal) => {
      const body = { model: name, ...chatRequest(request, dialect), reasoning_effort: reasoningEffort };
      return readCompletion(await endpoint.post(body, timed), request);
    };
    return dialect.send(request, () => caller.call(attempt, signal), signal);
  }

  async function score(request: ScoreRequest, signal?: AbortSignal) {
    const calls = request.continuations.map((continuation) =>
      caller.call((timed) => endpoint.post({ model: name, ...scoringRequest(request, continuation) }, timed), signal),
    );
    try {
      return readScores(await allFinished(calls), id);
    } catch (error) {
      const complaint = failureWith("rejected", error)?.message ?? "";
      throw /prompt_logprobs|add_generation_prompt|continue_final|max_tokens/.test(complaint) ? cannotScore(id) : error;
    }
  }

  const model: Model = {
    version: 1,
    id,
    capabilities,
    concurrency,
    generate: (requests, call = {}) => callEach(requests, call, (request) => generate(request, call.signal)),
    score: (requests, call = {}) => callEach(requests, call, (request) => score(request, call.signal)),
  };
  upstreams.set(model, { endpoint, model: name });
  return model;
}
