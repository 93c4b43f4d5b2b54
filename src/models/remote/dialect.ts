import { inputError, option } from "../../core/errors.js";
import {
  DEFAULT_TIMEOUT_MS,
  type GenerateRequest,
  isBlank,
  type Reply,
  type TokenUsage,
  type Warning,
} from "../../core/model.js";
import type { Call } from "../../protocols/call.js";
import { tokenUsage } from "../../protocols/whole-reply.js";
import { abortable, settledOrLate } from "../../util/async.js";
import { isObject, type Json } from "../../util/json.js";
import { sum } from "../../util/lists.js";
import type { Attempt } from "./attempt.js";
import { type CallLimits, failureWith } from "./caller.js";
import { callFor, guessesFrom, type Lessons, NO_ENDPOINT, schemaFields, withLessons } from "./lessons.js";

/** How often a blank reply is asked for again. */
const BLANK_RETRIES = 2;
/** A proxy's clients can send any number of settings, and what is learned of the oldest is then forgotten. */
const MOST_DIALECTS = 100;

/** What a model accepts, learned from its refusals and replies. */
export class Dialect {
  readonly #scouts = new Map<string, Promise<unknown>>();

  constructor(
    public lessons: Lessons,
    private readonly limits: CallLimits,
  ) {}

  hasMet(request: GenerateRequest): boolean {
    return this.#scouts.has(kindOf(request));
  }

  /** Takes over what an earlier run learned from a request of this kind. */
  recall(request: GenerateRequest, lessons: Lessons): void {
    this.lessons = withLessons(lessons, this.lessons);
    if (!this.hasMet(request)) this.#scouts.set(kindOf(request), Promise.resolve());
  }

  /** Waits for the first request of this kind, since its outcome shows what the server accepts. */
  async #scouted(request: GenerateRequest, signal?: AbortSignal): Promise<void> {
    await abortable(Promise.resolve(this.#scouts.get(kindOf(request))), signal);
  }

  /** Sends a request, and again if the outcome shows that it needs other fields. The first of its kind goes alone. */
  async send(
    request: GenerateRequest,
    attempt: (call: Call) => Promise<Attempt>,
    signal?: AbortSignal,
  ): Promise<Reply> {
    const isFirst = !this.hasMet(request);
    if (!isFirst) await this.#scouted(request, signal);
    const work = this.#sendUntilUnderstood(request, attempt);
    if (isFirst) this.#scouts.set(kindOf(request), settledOrLate(work, this.limits.timeoutMs ?? DEFAULT_TIMEOUT_MS));
    return work;
  }

  /** Like `send`, for a try that gives several replies and teaches nothing. One that lacked room to reason is left out. */
  async sendForSeveral(
    request: GenerateRequest,
    attempt: (call: Call) => Promise<Attempt[]>,
    signal?: AbortSignal,
  ): Promise<(Reply | undefined)[]> {
    await this.#scouted(request, signal);
    const { lessons } = this;
    return (await attempt(callFor(request, lessons, this.limits.reasoningTokens))).map((one) =>
      isBlank(one.reply) || (one.reasoned && !lessons.reasonsFirst && one.reply.finish === "length")
        ? undefined
        : withWarnings(one, request, lessons),
    );
  }

  async #sendUntilUnderstood(request: GenerateRequest, attempt: (call: Call) => Promise<Attempt>): Promise<Reply> {
    const wasted: Reply[] = [];
    const shaped = (lessons: Lessons) => callFor(request, lessons, this.limits.reasoningTokens);
    // An error may only be quoting this prompt, so a guess holds for this request alone until a call succeeds with it.
    const guesses: Partial<Lessons>[] = [];
    const current = () => guesses.reduce(withLessons, this.lessons);
    for (;;) {
      const call = shaped(current());
      try {
        const outcome = await attempt(call);
        this.lessons = withLessons(current(), outcome.reasoned ? { reasonsFirst: true } : {});
        const { reply } = outcome;
        const lackedRoom = reply.finish === "length" && shaped(this.lessons).maxTokens > call.maxTokens;
        if (!lackedRoom && !(isBlank(reply) && wasted.length < BLANK_RETRIES))
          return withWasted(withWarnings(outcome, request, this.lessons), wasted);
        wasted.push(reply);
      } catch (error) {
        if (failureWith("blocked", error)) return { text: "", finish: "refusal" };
        const unrouted = failureWith("no-model", error);
        const failure = unrouted && NO_ENDPOINT.test(unrouted.message) ? unrouted : failureWith("rejected", error);
        if (!failure) throw error;
        // The first, empty guess is for when another call has learned something meanwhile.
        const guess = [{}, ...guessesFrom(failure.message, request, call)].find(
          (one) => settingsOf(shaped(withLessons(current(), one))) !== settingsOf(call),
        );
        if (!guess) throw error;
        guesses.push(guess);
      }
    }
  }
}

/** A model accepts other fields in each API and at each level of reasoning, so each of those has a dialect of its own. */
export function createDialects(
  limits: CallLimits,
  start: Lessons = { refused: [] },
): (request: Pick<GenerateRequest, "carried">) => Dialect {
  const { reasoningTokens = 0 } = limits;
  if (!Number.isInteger(reasoningTokens) || reasoningTokens < 0)
    throw inputError(`${option("reasoningTokens")} must be a whole number, 0 or more.`);
  const dialects = new Map<string, Dialect>();
  return ({ carried }) => {
    // OpenRouter ignores a field that its upstream lacks, unless the request says otherwise.
    const isExacting = JSON.stringify(carried ?? {}).includes('"require_parameters":true');
    const key = JSON.stringify([carried?.api, reasoningIn(carried?.answer), isExacting]);
    // Anthropic takes no temperature from a request that turns thinking on.
    const thinks = carried?.api === "messages" && /^(?:enabled|adaptive)$/.test(Object(carried.answer?.thinking).type);
    const dialect =
      dialects.get(key) ?? new Dialect(withLessons(start, { refused: thinks ? ["temperature"] : [] }), limits);
    dialects.set(key, dialect);
    if (dialects.size > MOST_DIALECTS) dialects.delete(dialects.keys().next().value as string);
    return dialect;
  };
}

function reasoningIn(fields: Json | undefined): Json[] {
  return Object.entries(isObject(fields) ? fields : {}).flatMap(([name, value]) =>
    /reasoning|thinking|effort/i.test(name) ? [name, value] : reasoningIn(value),
  );
}

function settingsOf(call: Call): string {
  return JSON.stringify({ ...call, messages: undefined });
}

function withWarnings({ reply, lostTemperature }: Attempt, request: GenerateRequest, { refused }: Lessons): Reply {
  const warnings: Warning[] = [];
  if ((lostTemperature || refused.includes("temperature")) && request.temperature !== 1)
    warnings.push({ code: "fixed-temperature", message: "The model takes no temperature, so it ran at its own." });
  if (Object.values(schemaFields(request)).some((field) => refused.includes(field))) {
    const message =
      "The server refused to enforce this schema, so only the prompt asked for it. Replies are still checked against it.";
    warnings.push({ code: "schema-refused", message });
  }
  return warnings.length > 0 ? { ...reply, warnings } : reply;
}

function withWasted(reply: Reply, wasted: Reply[]): Reply {
  if (wasted.length === 0) return reply;
  const total = (name: keyof TokenUsage) => sum([reply, ...wasted].map(({ usage }) => usage?.[name] ?? 0));
  const usage =
    reply.usage &&
    tokenUsage(total("inputTokens"), total("outputTokens"), total("reusedInputTokens"), total("cacheWriteTokens"));
  return { ...reply, usage, wastedCalls: wasted.length };
}

/** Requests of one kind send the same optional fields. */
export function kindOf({ logprobs, schema }: GenerateRequest): string {
  return `${logprobs !== undefined} ${schema !== undefined}`;
}
