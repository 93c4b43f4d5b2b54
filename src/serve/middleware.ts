import type { JsonSchema } from "../core/json.js";
import type { Model } from "../core/model.js";
import { type Exchange, type RateOptions, rateReply } from "../methods/rate-reply.js";
import {
  type AiSdkLanguageModel,
  type AiSdkModelOptions,
  type AiSdkResult,
  aiSdkModel,
} from "../models/remote/ai-sdk-model.js";

export interface ConfidenceOptions
  extends Omit<RateOptions, "model" | "question" | "messages" | "answer" | "signal">,
    AiSdkModelOptions {}

interface Part {
  type: string;
  text?: string;
  delta?: string;
  toolName?: string;
  /** The provider ran the tool itself, so the answer is the text that follows. */
  providerExecuted?: boolean;
  input?: unknown;
  output?: { value?: unknown };
  finishReason?: { unified: string };
  providerMetadata?: object;
}

interface Call {
  prompt: { role: Exchange["turns"][number]["role"]; content: string | Part[] }[];
  responseFormat?: { type: string; schema?: JsonSchema };
  tools?: { name: string; description?: string; inputSchema?: JsonSchema }[];
  abortSignal?: AbortSignal;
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
  // Kept, so that what is learned about a model and its rate limit lasts between calls.
  const models = new WeakMap<object, Model>();

  async function withRating<T extends Pick<Part, "finishReason" | "providerMetadata">>(
    ending: T,
    content: Part[],
    wrapping: Wrapping,
    signal?: AbortSignal,
  ) {
    const model = models.get(wrapping.model) ?? aiSdkModel(wrapping.model, options);
    models.set(wrapping.model, model);
    const howsure = await rateReply(() => toExchange(wrapping.params as Call, content, ending.finishReason?.unified), {
      ...options,
      model,
      signal,
    });
    return { ...ending, providerMetadata: { ...ending.providerMetadata, howsure } };
  }

  return {
    specificationVersion: "v3",
    async wrapGenerate<R>(wrapping: Wrapping & { doGenerate(): PromiseLike<R> }) {
      const result = (await wrapping.doGenerate()) as R & AiSdkResult;
      return withRating(result, result.content, wrapping, (wrapping.params as Call).abortSignal);
    },
    async wrapStream<R>(wrapping: Wrapping & { doStream(): PromiseLike<R> }) {
      const result = (await wrapping.doStream()) as R & { stream: ReadableStream<Part> };
      const content: Part[] = [];
      const rating = new TransformStream<Part, Part>({
        async transform(part, controller) {
          if (part.type === "text-delta") content.push({ type: "text", text: part.delta });
          if (part.type === "tool-call" || part.type === "error") content.push(part);
          controller.enqueue(
            part.type === "finish"
              ? await withRating(part, content, wrapping, (wrapping.params as Call).abortSignal)
              : part,
          );
        },
      });
      return { ...result, stream: result.stream.pipeThrough(rating) };
    },
  };
}

function toExchange({ prompt, responseFormat, tools = [] }: Call, content: Part[], finish = ""): Exchange {
  return {
    turns: prompt.map(({ role, content: parts }) => ({
      role,
      text: typeof parts === "string" ? parts : textOfParts(parts),
    })),
    schema: responseFormat?.type === "json" ? (responseFormat.schema ?? { type: "object" }) : undefined,
    tools: tools.map(({ name, description, inputSchema }) => ({ name, description, parameters: inputSchema })),
    text: content.map((part) => (part.type === "text" ? part.text : "")).join(""),
    toolCalls: content
      .filter(({ type, providerExecuted }) => type === "tool-call" && !providerExecuted)
      .map(({ toolName = "", input }) => ({ name: toolName, arguments: String(input) })),
    isComplete: ["stop", "tool-calls"].includes(finish) && !content.some(({ type }) => type === "error"),
  };
}

function textOfParts(parts: Part[]): string | null {
  if (parts.some(({ type }) => type === "file")) return null;
  const texts = parts.map(({ type, text, toolName, input, output }) => {
    if (type === "tool-call") return `Called ${toolName} with ${JSON.stringify(input)}`;
    if (type === "tool-result") return JSON.stringify(output?.value);
    return type === "text" ? text : "";
  });
  return texts.filter(Boolean).join("\n");
}
