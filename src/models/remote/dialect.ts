import { abortable, settledOrLate } from "../../core/async.js";
import { sum } from "../../core/lists.js";
import type { GenerateRequest, Reply, TokenUsage } from "../../core/model.js";
import { DEFAULT_TIMEOUT_MS, isBlank } from "../../core/model.js";
import { failureWith } from "./caller.js";

const OPTIONAL_FIELDS = ["top_k", "min_p", "top_p", "seed", "temperature", "response_format", "logprobs"] as const;
type OptionalField = (typeof OPTIONAL_FIELDS)[number];

/** Added to the token limit of a model that reasons before it replies, since the reasoning counts towards it. */
const REASONING_TOKENS = 8192;
/** How often a blank reply is asked for again. */
const BLANK_RETRIES = 2;

export interface Attempt {
  reply: Reply;
  /** Whether the reply shows that the model reasons first. */
  reasoned: boolean;
}

/** What a model accepts, learned from its refusals and replies, never from its name. */
export class Dialect {
  lengthField: "max_tokens" | "max_completion_tokens" = "max_tokens";
  #topLogprobs = 20;
  #reasonsFirst = false;
  readonly refused = new Set<OptionalField>();
  readonly #scouts = new Map<string, Promise<unknown>>();

  /** The first call of its kind holds the others back for at most `scoutingMs`, so that only it can be wasted. */
  constructor(private readonly scoutingMs = DEFAULT_TIMEOUT_MS) {}

  tokenLimit({ maxTokens }: GenerateRequest): number {
    return maxTokens + (this.#reasonsFirst ? REASONING_TOKENS : 0);
  }

  /** How many alternatives to ask for. With none, a reply can't show that its probabilities are real. */
  alternatives({ logprobs = 0 }: GenerateRequest): number {
    return Math.min(Math.max(1, logprobs), this.#topLogprobs);
  }

  hasMet(request: GenerateRequest): boolean {
    return this.#scouts.has(kindOf(request));
  }

  /** Waits for the first request of this kind, since its outcome shows what the server accepts. */
  async #scouted(request: GenerateRequest, signal?: AbortSignal): Promise<void> {
    await abortable(Promise.resolve(this.#scouts.get(kindOf(request))), signal);
  }

  /** Sends a request, and again if the outcome shows that it needs other fields. The first of its kind goes alone. */
  async send(request: GenerateRequest, attempt: () => Promise<Attempt>, signal?: AbortSignal): Promise<Reply> {
    const isFirst = !this.hasMet(request);
    if (!isFirst) await this.#scouted(request, signal);
    const work = this.#sendUntilUnderstood(attempt);
    if (isFirst) this.#scouts.set(kindOf(request), settledOrLate(work, this.scoutingMs));
    return this.#withWarnings(await work, request);
  }

  /** Like `send`, for a try that gives several replies and teaches nothing. One that lacked room to reason is left out. */
  async sendForSeveral(
    request: GenerateRequest,
    attempt: () => Promise<Attempt[]>,
    signal?: AbortSignal,
  ): Promise<(Reply | undefined)[]> {
    await this.#scouted(request, signal);
    const hadRoom = this.#reasonsFirst;
    return (await attempt()).map(({ reply, reasoned }) =>
      isBlank(reply) || (reasoned && !hadRoom && reply.finish === "length")
        ? undefined
        : this.#withWarnings(reply, request),
    );
  }

  #withWarnings(reply: Reply, { temperature }: GenerateRequest): Reply {
    if (!this.refused.has("temperature") || temperature === 1) return reply;
    return {
      ...reply,
      warnings: [{ code: "fixed-temperature", message: "The model takes no temperature, so it ran at its own." }],
    };
  }

  async #sendUntilUnderstood(attempt: () => Promise<Attempt>): Promise<Reply> {
    const wasted: Reply[] = [];
    for (;;) {
      const before = this.#state();
      try {
        const { reply, reasoned } = await attempt();
        this.#reasonsFirst ||= reasoned;
        const lackedRoom = reply.finish === "length" && this.#state() !== before;
        if (!lackedRoom && !(isBlank(reply) && wasted.length < BLANK_RETRIES)) return withWasted(reply, wasted);
        wasted.push(reply);
      } catch (error) {
        if (failureWith("blocked", error)) return { text: "", finish: "refusal" };
        const failure = failureWith("rejected", error);
        if (!failure) throw error;
        // If another call has learned something meanwhile, this may be the same complaint.
        if (this.#state() === before) this.#learn(failure.message);
        if (this.#state() === before) throw error;
      }
    }
  }

  #state(): string {
    return [this.lengthField, this.#topLogprobs, this.#reasonsFirst, ...this.refused].join();
  }

  #learn(complaint: string): void {
    const named = OPTIONAL_FIELDS.filter((field) => new RegExp(`\\b${field}\\b`, "i").test(complaint));
    const cap = Number(
      /(?:less than or equal to|at most|<=|between 0 and|max allowed:|maximum(?: is| of)?) ?(\d+)/i.exec(
        complaint,
      )?.[1],
    );
    if (/output limit was reached/i.test(complaint)) this.#reasonsFirst = true;
    else if (
      /max_completion_tokens/.test(complaint) &&
      /\bmax_tokens/.test(complaint) &&
      /instead|support/i.test(complaint)
    ) {
      this.lengthField = "max_completion_tokens";
    } else if (/log.?prob/i.test(complaint)) {
      if (cap > 1 && cap < this.#topLogprobs) this.#topLogprobs = cap;
      else if (/top_logprobs/.test(complaint) && this.#topLogprobs > 5 && !/support/i.test(complaint))
        this.#topLogprobs = 5;
      else this.refused.add("logprobs");
    } else if (/json_schema|schema|grammar/i.test(complaint)) this.refused.add("response_format");
    else if (named.length > 0) for (const field of named) this.refused.add(field);
    // A strict server may not say which field it doesn't know, and these two are the ones outside OpenAI's protocol.
    else if (/unknown|unrecogni[sz]ed|extra|unexpected|additional prop/i.test(complaint))
      this.refused.add("top_k").add("min_p");
  }
}

function withWasted(reply: Reply, wasted: Reply[]): Reply {
  if (wasted.length === 0) return reply;
  const total = (name: keyof TokenUsage) => sum([reply, ...wasted].map(({ usage }) => usage?.[name] ?? 0));
  const usage = reply.usage && {
    inputTokens: total("inputTokens"),
    reusedInputTokens: total("reusedInputTokens"),
    outputTokens: total("outputTokens"),
  };
  return { ...reply, usage, wastedCalls: wasted.length };
}

function kindOf({ logprobs, schema }: GenerateRequest): string {
  return `${logprobs !== undefined} ${schema !== undefined}`;
}
