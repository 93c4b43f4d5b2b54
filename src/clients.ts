// Gives `howsure` its type on the replies of the usual clients. The imports are not in the built declarations, so a
// project that lacks these packages is not affected.
import type {} from "@anthropic-ai/sdk";
import type {} from "openai";
import type { METHOD_NAMES } from "./core/names.js";
import type { AskOptions } from "./rater/options.js";
import type { Rating } from "./rater/rate-reply.js";

type Score = Exclude<Rating, { error: string }>;

/** A score, or the reason in place of one. A reason has no confidence and no decision, so those can be read from either. */
export type ReplyRating = Score | (Extract<Rating, { error: string }> & { [Key in keyof Score]?: undefined });

interface Rated {
  /** Added by howsure's proxy, unless it rates in the background. */
  howsure?: ReplyRating;
}

/** What a request to the proxy may set for its score. */
export interface RequestSettings
  extends Pick<
    AskOptions,
    "n" | "threshold" | "seed" | "type" | "choices" | "multiple" | "scale" | "context" | "fields" | "claims" | "sourced"
  > {
  method?: (typeof METHOD_NAMES)[number];
}

interface Asking {
  howsure?: RequestSettings;
}

declare module "openai/resources/chat/completions/completions" {
  interface ChatCompletion extends Rated {}
  interface ChatCompletionChunk extends Rated {}
  interface ChatCompletionCreateParamsBase extends Asking {}
}

declare module "openai/resources/responses/responses" {
  interface Response extends Rated {}
  interface ResponseCreateParamsBase extends Asking {}
}

declare module "@anthropic-ai/sdk/resources/messages/messages" {
  interface Message extends Rated {}
  interface RawMessageDeltaEvent extends Rated {}
  interface MessageCreateParamsBase extends Asking {}
}

declare module "@anthropic-ai/sdk/resources/beta/messages/messages" {
  interface BetaMessage extends Rated {}
  interface BetaRawMessageDeltaEvent extends Rated {}
  interface MessageCreateParamsBase extends Asking {}
}

/** The AI SDK's `providerMetadata` is plain JSON to the compiler, and can't be told more. This reads `howsure` from it, with its type. */
export function ratingIn(providerMetadata: Record<string, unknown> | undefined): ReplyRating | undefined {
  return providerMetadata?.howsure as ReplyRating | undefined;
}
