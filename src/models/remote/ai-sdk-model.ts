import { textOf } from "../../core/conversation.js";
import { inputError, messageOf } from "../../core/errors.js";
import { DEFAULT_CONCURRENCY, type GenerateRequest, type Model, type Reply } from "../../core/model.js";
import { fingerprint } from "../../core/random.js";
import type { SdkPart } from "../../protocols/ai-sdk.js";
import { sdkPrompt, sdkReply } from "../../protocols/ai-sdk.js";
import { reportEach } from "../each.js";
import { Caller, type CallLimits } from "./caller.js";
import { type ChatCompletion, finishOf, showsReasoning, tokensOf, type WireToken } from "./chat-completion.js";
import { type Attempt, Dialect } from "./dialect.js";
import { Failure } from "./failure.js";
import { listPricing } from "./prices.js";

/** The part of an AI SDK 6 or 7 language model that is used, so that nothing depends on the `ai` package. */
export interface AiSdkLanguageModel {
  readonly provider: string;
  readonly modelId: string;
  doGenerate(options: never): PromiseLike<unknown>;
}

export interface AiSdkModelOptions extends CallLimits {
  /** Passed on with every call. */
  providerOptions?: Record<string, Record<string, unknown>>;
}

export interface AiSdkResult {
  content: SdkPart[];
  finishReason: { unified: string; raw?: string };
  usage: { inputTokens: { total?: number; cacheRead?: number }; outputTokens: { total?: number; reasoning?: number } };
  providerMetadata?: Record<string, { logprobs?: (WireToken | WireToken[])[] }>;
  response?: { modelId?: string; body?: ChatCompletion };
}

/** Any model of the AI SDK, version 6 or 7. */
export function aiSdkModel(model: AiSdkLanguageModel, options: AiSdkModelOptions = {}): Model {
  if (typeof model?.doGenerate !== "function")
    throw inputError("aiSdkModel takes a provider's model object, not its name.");
  const { providerOptions, concurrency = DEFAULT_CONCURRENCY } = options;
  const id = `${model.provider}:${model.modelId}${providerOptions ? `#${fingerprint(providerOptions)}` : ""}`;
  const caller = new Caller(id, options);
  const dialect = new Dialect(options.timeoutMs);

  function generate(request: GenerateRequest, signal?: AbortSignal) {
    const attempt = async (abortSignal: AbortSignal) => {
      const call = { ...callOptions(request, model.provider, providerOptions, dialect), abortSignal };
      return readResult((await Promise.resolve(model.doGenerate(call as never)).catch(asFailure)) as AiSdkResult);
    };
    return dialect.send(request, () => caller.call(attempt, signal), signal);
  }

  return {
    version: 1,
    id,
    concurrency,
    pricing: listPricing(model.modelId, { providerId: model.provider.split(".")[0] }),
    generate: (requests, call = {}) =>
      reportEach(
        requests.map((request) => generate(request, call.signal)),
        call,
      ),
  };
}

function callOptions(
  request: GenerateRequest,
  provider: string,
  given: AiSdkModelOptions["providerOptions"],
  dialect: Dialect,
) {
  const { refused } = dialect;
  const wantsLogprobs = request.logprobs !== undefined && !refused.has("logprobs");
  const top = dialect.alternatives(request);
  const family = provider.split(".")[0] ?? "";
  // OpenAI's provider takes a count. The compatible one passes unknown keys into the request. The rest ignore both.
  const [key, wish] = ["openai", "azure"].includes(family)
    ? ["openai", { logprobs: top }]
    : [family, { logprobs: true, top_logprobs: top }];
  return {
    prompt: sdkPrompt(request.messages),
    maxOutputTokens: dialect.tokenLimit(request),
    temperature: refused.has("temperature") ? undefined : request.temperature,
    seed: refused.has("seed") ? undefined : request.seed,
    responseFormat:
      request.schema && !refused.has("response_format") ? { type: "json", schema: request.schema } : undefined,
    providerOptions: wantsLogprobs ? { ...given, [key]: { ...given?.[key], ...wish } } : given,
  };
}

function asFailure(error: unknown): never {
  const { statusCode, responseBody, responseHeaders, name, isRetryable } = Object(error);
  if (name === "AI_LoadAPIKeyError") throw new Failure(messageOf(error), { status: 401 });
  // An error with no status that the SDK wouldn't retry is a fault in the call, not in the network.
  const isPassing = isRetryable || /JSONParse|InvalidResponse|EmptyResponse/.test(name);
  const status = statusCode >= 300 ? statusCode : isPassing || statusCode ? undefined : 400;
  throw new Failure(messageOf(error), { status, body: responseBody, headers: responseHeaders });
}

function readResult({ content, finishReason, usage, providerMetadata = {}, response }: AiSdkResult): Attempt {
  // Chat gives a flat list of tokens, Responses one for each part, and the compatible provider only its raw body.
  const listed = Object.values(providerMetadata)
    .find((metadata) => Array.isArray(metadata?.logprobs))
    ?.logprobs?.flat();
  const text = textOf(sdkReply(content));
  const reply: Reply = {
    text,
    finish: finishOf(finishReason.unified === "other" ? finishReason.raw : finishReason.unified, text),
    ...tokensOf(listed ?? response?.body?.choices?.[0]?.logprobs?.content),
    usage: {
      inputTokens: usage.inputTokens.total,
      reusedInputTokens: usage.inputTokens.cacheRead,
      outputTokens: usage.outputTokens.total,
    },
    servedBy: response?.modelId,
  };
  const reasoned = Boolean(usage.outputTokens.reasoning) || content.some(({ type }) => type === "reasoning");
  return { reply, reasoned: reasoned || showsReasoning(reply) };
}
