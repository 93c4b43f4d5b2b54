import type { Exchange } from "../core/conversation.js";
import { Account } from "../models/account.js";
import {
  type AiSdkLanguageModel,
  type AiSdkModelOptions,
  type AiSdkResult,
  aiSdkModel,
} from "../models/remote/ai-sdk-model.js";
import { withSpending } from "../models/spending.js";
import type { SdkPart } from "../protocols/ai-sdk.js";
import { type SdkCall, sdkExchange } from "../protocols/ai-sdk-exchange.js";
import { settingsInSdk } from "../protocols/own-settings.js";
import { failedRating, type RateOptions, rateReply } from "../rater/rate-reply.js";
import { fingerprint } from "../util/random.js";
import { createRecorder, type RecordOptions } from "./recorder.js";

export interface ConfidenceOptions
  extends Omit<RateOptions, "model" | "question" | "messages" | "answer" | "tools" | "signal">,
    AiSdkModelOptions,
    RecordOptions {}

interface StreamPart extends SdkPart {
  id?: string;
  delta?: string;
  finishReason?: { unified: string; raw?: string };
}

interface Wrapping {
  params: unknown;
  model: AiSdkLanguageModel;
}

export interface ConfidenceMiddleware {
  readonly specificationVersion: "v3";
  wrapGenerate<R>(wrapping: Wrapping & { doGenerate(): PromiseLike<R> }): Promise<R>;
  wrapStream<R>(wrapping: Wrapping & { doStream(): PromiseLike<R> }): Promise<R>;
}

/** AI SDK middleware that puts each reply's confidence in `providerMetadata.howsure`. */
export function confidence(options: ConfidenceOptions = {}): ConfidenceMiddleware {
  const { id, providerOptions, concurrency, timeoutMs, retries, reasoningTokens, ...rest } = options;
  const { record: _, recordDays: __, recordMegabytes: ___, ...settings } = rest;
  const recorder = createRecorder(options, (message) => console.warn(`howsure: ${message}`));
  const { profile } = options;
  if (profile)
    recorder?.serves([{ name: `middleware-${fingerprint(profile.guarantee, profile.pins).slice(0, 6)}`, profile }]);
  // Models are kept, so that what is learned about one and its rate limit lasts between calls.
  const models = new WeakMap<object, Promise<RateOptions>>();
  const account = options.maxCost === undefined ? undefined : new Account(options.maxCost);
  const withModel = async (model: AiSdkLanguageModel) =>
    withSpending(
      {
        ...settings,
        model: aiSdkModel(model, { id, providerOptions, concurrency, timeoutMs, retries, reasoningTokens }),
      },
      account,
    );

  async function withRating<T extends Omit<StreamPart, "type">>(
    ending: T,
    content: SdkPart[],
    wrapping: Wrapping,
    start: number,
  ) {
    const ready = models.get(wrapping.model) ?? withModel(wrapping.model);
    models.set(wrapping.model, ready);
    const call = wrapping.params as SdkCall;
    let known: Exchange | undefined;
    const exchange = () =>
      (known ??= sdkExchange(call, { provider: wrapping.model.provider, content, finishReason: ending.finishReason }));
    const howsure = await ready.then(async (its) => {
      const recording = recorder?.begin({ route: "middleware", options: its });
      const rating = await rateReply(
        exchange,
        { ...its, signal: call.abortSignal },
        Date.now() - start,
        recording?.rated,
      );
      const seen = known && (() => ({ exchange: known, settings: settingsInSdk(call, known as Exchange) }));
      return recording?.end(rating, seen) ?? rating;
    }, failedRating);
    return { ...ending, providerMetadata: { ...ending.providerMetadata, howsure } };
  }

  return {
    specificationVersion: "v3",
    async wrapGenerate<R>(wrapping: Wrapping & { doGenerate(): PromiseLike<R> }) {
      const start = Date.now();
      const result = (await wrapping.doGenerate()) as R & AiSdkResult;
      return withRating(result, result.content, wrapping, start);
    },
    async wrapStream<R>(wrapping: Wrapping & { doStream(): PromiseLike<R> }) {
      const start = Date.now();
      const result = (await wrapping.doStream()) as R & { stream: ReadableStream<StreamPart> };
      const content: StreamPart[] = [];
      const rating = new TransformStream<StreamPart, StreamPart>({
        async transform(part, controller) {
          collect(content, part);
          controller.enqueue(part.type === "finish" ? await withRating(part, content, wrapping, start) : part);
        },
      });
      return { ...result, stream: result.stream.pipeThrough(rating) };
    },
  };
}

/** Builds a streamed reply's content. A text's start and end say whether it is commentary, and its deltas don't. */
function collect(content: StreamPart[], part: StreamPart): void {
  const { type, id, delta = "", providerMetadata } = part;
  if (["tool-call", "tool-result", "source", "error"].includes(type)) content.push(part);
  if (!type.startsWith("text-")) return;
  const open = type === "text-start" ? undefined : content.findLast((one) => one.type === "text" && one.id === id);
  if (!open) content.push({ type: "text", id, text: delta, providerMetadata });
  else
    Object.assign(open, { text: open.text + delta }, type === "text-end" && providerMetadata && { providerMetadata });
}
