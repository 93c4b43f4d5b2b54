import { codeOf } from "../../core/errors.js";
import { CACHE_MARKS, type GenerateRequest, type Reply } from "../../core/model.js";
import { at, groupBy } from "../../util/lists.js";
import { failureWith, type Sending } from "./caller.js";
import { NO_ENDPOINT } from "./lessons.js";

interface Senders {
  /** Whether the request's API has `n`, and a request of its kind has shown what else the server accepts. */
  mayShare(request: GenerateRequest): boolean;
  one(request: GenerateRequest, sending: Sending): Promise<Reply>;
  /** One try at `count` replies in one request. It gives as many as came, and none if the server refused. */
  several(request: GenerateRequest, count: number, sending: Sending): Promise<(Reply | undefined)[]>;
}

const MOST_PROBES = 32;
const MOST_FAILURES = 3;

/** Separate calls need less time and money each, and have their own retries and their own reading of a refusal. */
export function mayWorkApart(error: unknown): boolean {
  const passing = failureWith("retry", error);
  if (passing) return !passing.details.unreachable;
  if (failureWith("no-model", error)) return NO_ENDPOINT.test(String(error));
  return codeOf(error) === "limit" || Boolean(failureWith("rejected", error) ?? failureWith("blocked", error));
}

/** Asks for the samples of one prompt with the protocol's `n`, so that the prompt is paid for once. */
export class Samples {
  /** Servers ignore `n`, refuse it, or give every reply the same seed, so only replies that differ prove it. */
  #isHonoured = false;
  #probesLeft = MOST_PROBES;
  #failuresInARow = 0;

  constructor(private readonly send: Senders) {}

  /** A reply for each request. */
  replies(requests: GenerateRequest[], sending: Sending): Promise<Reply>[] {
    const replies = new Map<number, Promise<Reply>>();
    const promptOf = (index: number) => {
      const request = at(requests, index);
      return request.temperature > 0 ? JSON.stringify({ ...request, sample: 0, seed: 0 }) : index;
    };
    for (const indexes of groupBy(requests.keys(), promptOf).values()) {
      const alike = indexes.map((index) => at(requests, index));
      for (const [place, reply] of this.#alike(alike, sending).entries()) replies.set(at(indexes, place), reply);
    }
    return requests.map((_, index) => replies.get(index) as Promise<Reply>);
  }

  #alike(requests: GenerateRequest[], sending: Sending): Promise<Reply>[] {
    const first = at(requests, 0);
    // The first of its kind goes without `n`, so that a refusal teaches the dialect the right thing.
    const mayShare = requests.length > 1 && this.send.mayShare(first) && this.#failuresInARow < MOST_FAILURES;
    let shared: Promise<(Reply | undefined)[]> | undefined;
    if (mayShare && this.#isHonoured) shared = this.#together(first, requests.length, sending);
    else if (mayShare && this.#probesLeft > 0) shared = this.#probe(first, sending);
    const sharing = this.#isHonoured ? requests.length : 1;
    return requests.map(async (request, place) => {
      const reply = shared && place < sharing ? (await shared)[place] : undefined;
      return reply ?? this.send.one(request, sending);
    });
  }

  /** No seed is sent, because some servers would use the same one for every reply. */
  async #together(request: GenerateRequest, count: number, sending: Sending): Promise<(Reply | undefined)[]> {
    // One request uses its prompt once, so it is not worth a write to the cache, unless another pass follows.
    const messages = request.messages.map((message) =>
      request.purpose === "propose" ? message : { ...message, [CACHE_MARKS]: undefined },
    );
    const replies = await this.send.several({ ...request, messages, seed: undefined }, count, sending);
    this.#failuresInARow = replies.length < count ? this.#failuresInARow + 1 : 0;
    return replies;
  }

  /** Only the first reply is used. Keeping the second just when it differs would bias the votes. */
  async #probe(request: GenerateRequest, sending: Sending): Promise<(Reply | undefined)[]> {
    this.#probesLeft--;
    const [first, second] = await this.send.several(request, 2, sending);
    if (!first || !second) this.#probesLeft = 0;
    else if (first.text !== second.text) this.#isHonoured = true;
    return [first];
  }
}
