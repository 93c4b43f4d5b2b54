import {
  type CallOptions,
  type GenerateRequest,
  type Message,
  type Model,
  type Receipt,
  type ScoreRequest,
  scoringCalls,
} from "../core/model.js";
import { allFinished } from "../util/async.js";
import { sum } from "../util/lists.js";
import { factsOf, withFacts } from "./model-facts.js";

export interface Batch<T> {
  kind: "generate" | "score";
  requests: (GenerateRequest | ScoreRequest)[];
  options: CallOptions<T>;
  /** Passes these of the requests on to the model. */
  send(requests: (GenerateRequest | ScoreRequest)[], options: CallOptions<T>): Promise<T[]>;
}

/** The same model, with every batch passing through `around`. */
export function wrapModel(model: Model, around: <T extends Receipt>(batch: Batch<T>) => Promise<T[]>): Model {
  const { version, id, capabilities, concurrency, pricing } = model;
  const score = model.score?.bind(model);
  const wrapped: Model = {
    version,
    id,
    capabilities,
    concurrency,
    pricing,
    generate: (requests, options = {}) =>
      around({
        kind: "generate",
        requests,
        options,
        send: (some, inner) => model.generate(some as GenerateRequest[], inner),
      }),
    score:
      score &&
      ((requests, options = {}) =>
        around({ kind: "score", requests, options, send: (some, inner) => score(some as ScoreRequest[], inner) })),
  };
  return withFacts(wrapped, factsOf(model));
}

export function callsFor(model: Model, request: GenerateRequest | ScoreRequest): number {
  return "continuations" in request ? scoringCalls(model, request) : 1;
}

const CHARACTERS_PER_TOKEN = 4;
const TOKENS_PER_MESSAGE = 5;
/** About what providers charge for a large picture, and for one page of a PDF. */
const TOKENS_PER_PAGE = 1500;

/** Most providers keep no shorter prompt in their cache. */
export const CACHEABLE_TOKENS = 1024;

/** A rough count, for where no server has given one. */
export function estimateTokens(text: string | Message[]): number {
  if (typeof text === "string") return Math.round(text.length / CHARACTERS_PER_TOKEN);
  const pages = sum(text.flatMap(({ attachments = [] }) => attachments.map((one) => one.pages ?? 1)));
  const words = sum(text.map(({ content }) => content.length / CHARACTERS_PER_TOKEN + TOKENS_PER_MESSAGE));
  return Math.round(words + pages * TOKENS_PER_PAGE);
}

/** The same for all that a request sends. */
export function estimateInput({ messages, tools }: Pick<GenerateRequest, "messages" | "tools">): number {
  return estimateTokens(messages) + (tools?.length ? estimateTokens(JSON.stringify(tools)) : 0);
}

/** Sends a batch, and calls `charge` once for each result that arrives, even if another call of the batch fails. */
export async function sendCharging<T>(
  { requests, options, send }: Batch<T>,
  charge: (index: number, result: T) => void,
) {
  const charged = new Set<number>();
  const once = (result: T, index: number) => charged.has(index) || (charged.add(index) && charge(index, result));
  const onResult = (index: number, result: T) => {
    once(result, index);
    options.onResult?.(index, result);
  };
  const results = await send(requests, { ...options, onResult });
  results.slice(0, requests.length).forEach(once);
  return results;
}

/** A batch as separate calls. Each is reported as it arrives, and a failure waits for those already paid for. */
export function reportEach<T>(calls: Promise<T>[], { onResult }: CallOptions<T>): Promise<T[]> {
  return allFinished(
    calls.map(async (call, index) => {
      const result = await call;
      onResult?.(index, result);
      return result;
    }),
  );
}
