import { allFinished } from "../../core/async.js";
import { inputError, option } from "../../core/errors.js";
import { range } from "../../core/lists.js";
import {
  type Api,
  type Capabilities,
  DEFAULT_CONCURRENCY,
  type GenerateRequest,
  type Model,
  type ScoreRequest,
} from "../../core/model.js";
import { factsOf } from "../../core/model-facts.js";
import { APIS } from "../../core/names.js";
import type { Price } from "../../core/price.js";
import { pricingAt } from "../../core/price.js";
import { cannotScore } from "../../core/session.js";
import type { Call, Target } from "../../protocols/call.js";
import { type ChatCompletion, readCompletion } from "../../protocols/chat-reply.js";
import { reportEach } from "../each.js";
import { attemptOf } from "./attempt.js";
import { Caller, type CallLimits, failureWith } from "./caller.js";
import { createFitCheck, isOllama } from "./cut-prompt.js";
import { createDialects, type Dialect } from "./dialect.js";
import { createEndpoint, type Endpoint, type EndpointOptions } from "./endpoint.js";
import { Failure, verdictOn } from "./failure.js";
import { createFirstAlone } from "./first-alone.js";
import { knownOf } from "./hosts.js";
import { NO_ENDPOINT, roomScope } from "./lessons.js";
import { listPricing } from "./prices.js";
import { PROMPT_TOKENS, readScores, scoringRequest } from "./prompt-scores.js";
import { Samples } from "./samples.js";
import { WIRE_FORMATS } from "./wire-formats.js";

export interface OpenAICompatibleOptions extends EndpointOptions, CallLimits {
  /** The model's name on that server. */
  model: string;
  /** Chat Completions (the default), OpenAI's Responses or Anthropic's Messages. */
  api?: Api;
  reasoningEffort?: string;
  /** In place of its list price. */
  price?: Price;
  /** What is known in advance. `replyStart` suits llama-server, which continues a last assistant message. */
  capabilities?: Pick<Capabilities, "logprobs" | "replyStart">;
}

/** How a model's server is reached, for the proxy and for batches. */
export interface Remote extends Target {
  endpoint: Endpoint;
  api: Api;
  limits: CallLimits;
  dialectOf(request: Pick<GenerateRequest, "carried">): Dialect;
}

/** Kept off the model, so that logging one shows no secret. */
export const upstreams = new WeakMap<Model, Remote>();

/** A model behind one of OpenAI's APIs or Anthropic's. It finds out what the model offers from its replies. */
export function openaiCompatible(options: OpenAICompatibleOptions): Model {
  const { model: name, api = "chat", reasoningEffort, capabilities, concurrency = DEFAULT_CONCURRENCY } = options;
  if (!name) throw inputError("The model has no name. Give the one that the server knows it by.");
  if (!APIS.includes(api)) throw inputError(`${option("api")} must be one of: ${APIS.join(", ")}.`);
  const endpoint = createEndpoint(options);
  const host = new URL(endpoint.name).hostname;
  // The API is no part of the id, since the model is the same through each.
  const id = `${name}@${endpoint.name}${reasoningEffort ? `#effort=${reasoningEffort}` : ""}`;
  const caller = new Caller(id, options);
  const dialectOf = createDialects(options, knownOf(host, name));
  const firstAlone = createFirstAlone(options.timeoutMs);
  const remote: Remote = {
    endpoint,
    model: endpoint.deployment ?? name,
    api,
    reasoningEffort,
    limits: options,
    dialectOf,
  };
  const apiOf = ({ carried }: Pick<Call, "carried">) => carried?.api ?? api;

  const checkFit = createFitCheck();

  async function post(call: Call, timed: AbortSignal, n?: number) {
    const { body, read } = WIRE_FORMATS[apiOf(call)];
    const route = { api: apiOf(call), headers: call.carried?.headers };
    const reply = await endpoint.post({ ...body(call, remote), n }, timed, route);
    const tokensIn = (whole: typeof reply) => read(whole, call).usage?.inputTokens ?? 0;
    const count = async (padded: Call) => tokensIn(await endpoint.post(body(padded, remote), timed, route));
    if (isOllama(reply, endpoint.name)) await checkFit(call, tokensIn(reply), count);
    return reply;
  }

  function one(request: GenerateRequest, signal?: AbortSignal) {
    const { read } = WIRE_FORMATS[apiOf(request)];
    const attempt = (call: Call) =>
      caller.call(async (timed) => attemptOf(read(await post(call, timed), call), call), signal);
    return firstAlone(request, () => dialectOf(request).send(request, attempt, signal), signal);
  }

  function several(request: GenerateRequest, n: number, signal?: AbortSignal) {
    let lastTry: AbortSignal | undefined;
    const attempt = async (call: Call, timed: AbortSignal) => {
      // A server that writes the replies one after another may fit each in the time, but not all.
      if (lastTry?.reason instanceof Failure) return [];
      lastTry = timed;
      try {
        const completion: ChatCompletion = await post(call, timed, n);
        return range(completion.choices?.length ?? 0).map((index) =>
          attemptOf(readCompletion(completion, index), call),
        );
      } catch (error) {
        // Separate calls follow, with their own retries and their own reading of a refusal.
        const verdict = error instanceof Failure && !error.details.unreachable ? verdictOn(error) : undefined;
        if (verdict === "retry" || verdict === "rejected" || verdict === "blocked") return [];
        if (verdict === "no-model" && NO_ENDPOINT.test(String(error))) return [];
        throw error;
      }
    };
    const send = (call: Call) => caller.call((timed) => attempt(call, timed), signal);
    return firstAlone(request, () => dialectOf(request).sendForSeveral(request, send, signal), signal);
  }
  const mayShare = (request: GenerateRequest) => apiOf(request) === "chat" && dialectOf(request).hasMet(request);
  const samples = new Samples({ mayShare, one, several });

  async function score(request: ScoreRequest, signal?: AbortSignal) {
    if (api !== "chat") throw cannotScore(id, PROMPT_TOKENS);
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
  if (api === "messages" || host === "api.anthropic.com") factsOf(model).logprobs = false;
  // A server may give log-probabilities through Chat and not through Responses.
  factsOf(model).cacheScope = (api === "responses" ? "#responses" : "") + roomScope(options);
  upstreams.set(model, remote);
  return model;
}
