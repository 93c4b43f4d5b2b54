import { factsOf } from "../../calls/model-facts.js";
import { reportEach } from "../../calls/wrap-model.js";
import { textOf } from "../../core/conversation.js";
import { inputError, messageOf } from "../../core/errors.js";
import { DEFAULT_CONCURRENCY, type GenerateRequest, type Model } from "../../core/model.js";
import { isCommentary, type SdkPart, sdkReply } from "../../protocols/ai-sdk.js";
import { familyOf, sdkCallOptions } from "../../protocols/ai-sdk-request.js";
import type { Call } from "../../protocols/call.js";
import { type ChatCompletion, wireTokens } from "../../protocols/chat-reply.js";
import {
  callsOf,
  finishOf,
  tokensOf,
  tokenUsage,
  type WholeReply,
  type WireToken,
} from "../../protocols/whole-reply.js";
import { fingerprint } from "../../util/random.js";
import { attemptOf } from "./attempt.js";
import { billedFor, mostOfCall } from "./billing.js";
import { Caller, type CallLimits, type Sending } from "./caller.js";
import { createFitCheck, isOllama } from "./cut-prompt.js";
import { createDialects } from "./dialect.js";
import { complaintIn, Failure } from "./failure.js";
import { createFirstAlone } from "./first-alone.js";
import { redacting } from "./headers.js";
import { roomScope } from "./lessons.js";
import { listPricing } from "./prices.js";

/** The part of an AI SDK 6 or 7 language model that is used, so that nothing depends on the `ai` package. */
export interface AiSdkLanguageModel {
  readonly specificationVersion?: string;
  readonly provider: string;
  readonly modelId: string;
  doGenerate(options: never): PromiseLike<unknown>;
}

export interface AiSdkModelOptions extends CallLimits {
  /** Its name in caches and profiles. The SDK shows no address, so two servers with one model name each need their own. */
  id?: string;
  /** Passed on with every call. */
  providerOptions?: Record<string, Record<string, unknown>>;
}

export interface AiSdkResult {
  content: SdkPart[];
  finishReason: { unified: string; raw?: string };
  usage: {
    inputTokens: { total?: number; cacheRead?: number; cacheWrite?: number };
    outputTokens: { total?: number; reasoning?: number };
  };
  warnings?: { type: string; feature?: string }[];
  providerMetadata?: Record<string, { logprobs?: (WireToken | WireToken[])[] }>;
  response?: { modelId?: string; body?: ChatCompletion };
}

/** Any model of the AI SDK, version 6 or 7. */
export function aiSdkModel(model: AiSdkLanguageModel, options: AiSdkModelOptions = {}): Model {
  if (typeof model?.doGenerate !== "function")
    throw inputError("aiSdkModel takes a provider's model object, not its name.");
  const { provider, modelId, specificationVersion } = model;
  const { providerOptions, concurrency = DEFAULT_CONCURRENCY } = options;
  const id = (options.id || `${provider}:${modelId}`) + (providerOptions ? `#${fingerprint(providerOptions)}` : "");
  const caller = new Caller(id, options);
  const dialectOf = createDialects(options);
  const firstAlone = createFirstAlone(options.timeoutMs);
  const checkFit = createFitCheck();

  function send(call: Call, abortSignal: AbortSignal) {
    const given = { ...sdkCallOptions(call, { provider, specificationVersion, providerOptions }), abortSignal };
    const failed = (error: unknown) => asFailure(error, redacting(Object.values(given.headers ?? {})));
    return Promise.resolve(model.doGenerate(given as never)).catch(failed) as Promise<AiSdkResult>;
  }

  /** One request, paid for and retried. `accept` reads its reply, and may ask for another try. */
  function paid<T>(call: Call, sending: Sending, accept: (whole: WholeReply) => T) {
    return caller.paid(
      () => mostOfCall(call, modelId, { settings: providerOptions }),
      async (timed, bill) => {
        const result = await send(call, timed);
        const whole = readResult(result);
        bill(billedFor(whole.usage, result.response?.body, call));
        return { result, counted: whole.usage?.inputTokens ?? 0, value: accept(whole) };
      },
      sending,
    );
  }

  async function attempt(call: Call, sending: Sending) {
    const { result, counted, value } = await paid(call, sending, (whole) => attemptOf(whole, call));
    if (isOllama(result.response?.body))
      await checkFit(call, counted, async (padded) => (await paid(padded, sending, () => undefined)).counted);
    const lostTemperature = result.warnings?.some(
      ({ type, feature }) => type === "unsupported" && feature === "temperature",
    );
    return { ...value, lostTemperature };
  }

  function generate(request: GenerateRequest, sending: Sending) {
    const send = () => dialectOf(request).send(request, (call) => attempt(call, sending), sending.signal);
    return firstAlone(request, send, sending.signal);
  }

  const wrapped: Model = {
    version: 1,
    id,
    concurrency,
    pricing: listPricing(modelId, { providerId: familyOf(provider) }),
    generate: (requests, call = {}) =>
      reportEach(
        requests.map((request) => generate(request, call)),
        call,
      ),
  };
  factsOf(wrapped).cacheScope = roomScope(options);
  factsOf(wrapped).reportsTries = true;
  return wrapped;
}

function asFailure(error: unknown, redact: (text: string) => string): never {
  const { statusCode, responseBody, responseHeaders: headers, requestBodyValues, name, isRetryable } = Object(error);
  const body = responseBody && redact(responseBody);
  if (name === "AI_LoadAPIKeyError") throw new Failure(messageOf(error), { status: 401 });
  // An error with no status that the SDK wouldn't retry is a fault in the call, not in the network.
  const isPassing = isRetryable || /JSONParse|InvalidResponse|EmptyResponse/.test(name);
  const status = statusCode >= 300 ? statusCode : isPassing || statusCode ? undefined : 400;
  const message = statusCode >= 300 && body ? complaintIn(body) : redact(messageOf(error));
  throw new Failure(message, { status, body, headers, sent: () => JSON.stringify(requestBodyValues ?? "") });
}

function readResult(result: AiSdkResult): WholeReply {
  const {
    content,
    finishReason,
    usage: { inputTokens: input, outputTokens: output },
    response,
  } = result;
  const turn = sdkReply(content);
  const text = textOf(turn);
  const calls = turn.parts.flatMap((part) =>
    part.type === "tool-call" ? { name: part.name, arguments: part.arguments } : [],
  );
  const reason = finishReason.unified === "other" ? finishReason.raw : finishReason.unified;
  return {
    text,
    finish: finishOf(reason, text !== "" || calls.length > 0),
    reason,
    ...tokensOf(tokensIn(result)),
    ...callsOf(calls),
    usage:
      input.total === undefined ? undefined : tokenUsage(input.total, output.total, input.cacheRead, input.cacheWrite),
    servedBy: response?.modelId,
    reasoned: Boolean(output.reasoning) || content.some((part) => part.type === "reasoning" || isCommentary(part)),
  };
}

/** Chat gives a flat list of tokens, Responses one for each part, and the compatible provider only its raw body. */
function tokensIn({ content, providerMetadata = {}, response }: AiSdkResult): WireToken[] | null | undefined {
  const listed = Object.values(providerMetadata).find((metadata) => Array.isArray(metadata?.logprobs))?.logprobs;
  if (!listed) return wireTokens(response?.body?.choices?.[0]?.logprobs);
  const texts = content.filter(({ type }) => type === "text");
  if (!texts.some(isCommentary)) return listed.flat();
  // Unless each part has its list, there is no telling which tokens are the answer's.
  return listed.length === texts.length
    ? texts.flatMap((part, index) => (isCommentary(part) ? [] : (listed[index] ?? [])))
    : undefined;
}
