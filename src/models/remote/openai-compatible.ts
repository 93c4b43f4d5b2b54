import { concealed } from "../../calls/addresses.js";
import { factsOf } from "../../calls/model-facts.js";
import { cannotScore } from "../../calls/session.js";
import { reportEach } from "../../calls/wrap-model.js";
import { inputError, option } from "../../core/errors.js";
import {
  type Api,
  type Capabilities,
  DEFAULT_CONCURRENCY,
  type GenerateRequest,
  type Model,
  type ScoreRequest,
} from "../../core/model.js";
import { APIS } from "../../core/names.js";
import { type Price, pricingAt } from "../../core/price.js";
import type { Call, Target } from "../../protocols/call.js";
import { type ChatCompletion, readCompletion, usageOf } from "../../protocols/chat-reply.js";
import type { WholeReply } from "../../protocols/whole-reply.js";
import { allFinished } from "../../util/async.js";
import type { JsonObject } from "../../util/json.js";
import { range } from "../../util/lists.js";
import { mostScoringUsage } from "../most-usage.js";
import { attemptOf } from "./attempt.js";
import { billedFor, mostOfCall } from "./billing.js";
import { Caller, type CallLimits, failureWith, type Sending } from "./caller.js";
import { createFitCheck, isOllama } from "./cut-prompt.js";
import { createDialects, type Dialect } from "./dialect.js";
import { createEndpoint, type Endpoint, type EndpointOptions } from "./endpoint.js";
import { createFirstAlone } from "./first-alone.js";
import { knownOf, roomScope } from "./lessons.js";
import { fetchFor } from "./patient-fetch.js";
import { listPricing } from "./prices.js";
import { PROMPT_TOKENS, readScores, scoringRequest } from "./prompt-scores.js";
import { mayWorkApart, Samples } from "./samples.js";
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

type Accept<T> = (whole: WholeReply, json: JsonObject) => T;

/** Kept off the model, so that logging one shows no secret. */
export const upstreams = new WeakMap<Model, Remote>();

/** A model behind one of OpenAI's APIs or Anthropic's. It finds out what the model offers from its replies. */
export function openaiCompatible(options: OpenAICompatibleOptions): Model {
  const { model: name, api = "chat", reasoningEffort, capabilities, concurrency = DEFAULT_CONCURRENCY } = options;
  if (!name) throw inputError("The model has no name. Give the one that the server knows it by.");
  if (!APIS.includes(api)) throw inputError(`${option("api")} must be one of: ${APIS.join(", ")}.`);
  const endpoint = createEndpoint({ ...options, fetch: options.fetch ?? fetchFor(options.timeoutMs) });
  const host = new URL(endpoint.name).hostname;
  // The API is no part of the id, since the model is the same through each.
  const id = concealed(`${name}@${endpoint.name}${reasoningEffort ? `#effort=${reasoningEffort}` : ""}`);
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

  /** One request, paid for and retried. `accept` reads its reply, and may ask for another try. */
  function post<T>(call: Call, sending: Sending, accept: Accept<T>, n?: number) {
    const { body, read } = WIRE_FORMATS[apiOf(call)];
    const route = { api: apiOf(call), headers: call.carried?.headers };
    return caller.paid(
      () => mostOfCall(call, name, { n, api: route.api }),
      async (timed, bill) => {
        const json = await endpoint.post({ ...body(call, remote), n }, timed, route);
        const whole = read(json, call);
        bill(billedFor(whole.usage, json, call));
        return { json, counted: whole.usage?.inputTokens ?? 0, value: accept(whole, json) };
      },
      sending,
    );
  }

  async function ask<T>(call: Call, sending: Sending, accept: Accept<T>, n?: number): Promise<T> {
    const { json, counted, value } = await post(call, sending, accept, n);
    if (isOllama(json, endpoint.name))
      await checkFit(call, counted, async (padded) => (await post(padded, sending, () => undefined)).counted);
    return value;
  }

  function one(request: GenerateRequest, sending: Sending) {
    const attempt = (call: Call) => ask(call, sending, (whole) => attemptOf(whole, call));
    return firstAlone(request, () => dialectOf(request).send(request, attempt, sending.signal), sending.signal);
  }

  function several(request: GenerateRequest, n: number, sending: Sending) {
    const attempts = (call: Call, completion: ChatCompletion) =>
      range(completion.choices?.length ?? 0).map((index) => attemptOf(readCompletion(completion, index), call));
    const send = (call: Call) =>
      ask(call, { ...sending, once: true, copies: n }, (_, json) => attempts(call, json), n).catch((error) => {
        if (mayWorkApart(error)) return [];
        throw error;
      });
    return firstAlone(request, () => dialectOf(request).sendForSeveral(request, send, sending.signal), sending.signal);
  }
  const mayShare = (request: GenerateRequest) => apiOf(request) === "chat" && dialectOf(request).hasMet(request);
  const samples = new Samples({ mayShare, one, several });

  async function score(request: ScoreRequest, sending: Sending) {
    if (api !== "chat") throw cannotScore(id, PROMPT_TOKENS);
    const calls = request.continuations.map((continuation) =>
      caller.paid(
        () => mostScoringUsage({ ...request, continuations: [continuation] }, name),
        async (timed, bill) => {
          const json = await endpoint.post({ model: name, ...scoringRequest(request, continuation) }, timed);
          bill(billedFor(usageOf(json), json));
          return json;
        },
        sending,
      ),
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
    generate: (requests, call = {}) => reportEach(samples.replies(requests, call), call),
    score: (requests, call = {}) =>
      reportEach(
        requests.map((request) => score(request, call)),
        call,
      ),
  };
  // Anthropic offers none on any model, which saves the call that would find that out.
  if (api === "messages" || host === "api.anthropic.com") factsOf(model).logprobs = false;
  // A server may give log-probabilities through Chat and not through Responses.
  factsOf(model).cacheScope = (api === "responses" ? "#responses" : "") + roomScope(options);
  factsOf(model).reportsTries = true;
  upstreams.set(model, remote);
  return model;
}
