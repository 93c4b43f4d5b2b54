import { randomBytes } from "node:crypto";
import { failedCall, HowsureError, messageOf, option, unavailable } from "../../core/errors.js";
import { sleep } from "../../util/async.js";
import type { JsonObject } from "../../util/json.js";
import type { Journal } from "../cache/journal.js";
import { SharedWork } from "../cache/shared-work.js";
import { failureWith } from "../remote/caller.js";
import type { Lessons } from "../remote/lessons.js";
import type { BatchClient, Results, Ticket } from "./client.js";
import { isTooLarge, Room } from "./room.js";
import type { BatchResult } from "./services.js";

/** Within both providers' limits. */
const MOST_REQUESTS = 50_000;
const MOST_BYTES = 180_000_000;
const SUBMISSIONS = 3;
/** In pauses: how long a batch may take to show in the provider's list. */
const LISTING_DELAY = 10;

/** What the journal keeps of a batch. It has no `id` until the provider has confirmed it. */
export interface Batch extends Ticket {
  id?: string;
  /** What was known of the model when the requests were written, which their replies are read by. */
  lessons: Lessons;
}

/** Where the journal has a request. */
export interface Place {
  batch: Batch;
  place: number;
}

export interface BatchProgress {
  step: "sent" | "found" | "ended" | "too-large";
  id: string;
  calls: number;
}

interface Surroundings {
  client: BatchClient;
  journal: Journal<Batch>;
  pauseMs: number;
  lessons(): Lessons;
  onProgress?(progress: BatchProgress): void;
}

interface Gathering {
  requests: { key: string; body: JsonObject }[];
  bytes: number;
  results: SharedWork<Results>;
}

/** Gathers requests until they stop coming, sends them as one batch, and hands each its outcome. */
export class BatchQueue {
  #open?: Gathering;
  readonly #followed = new Map<string, SharedWork<Results | undefined>>();
  readonly #room = new Room();

  constructor(private readonly around: Surroundings) {}

  async send(key: string, body: JsonObject, signal?: AbortSignal): Promise<BatchResult> {
    signal?.throwIfAborted();
    const bytes = Buffer.byteLength(JSON.stringify(body));
    const refusedBefore = this.#room.refusal;
    for (;;) {
      const leave = await this.#room.enter(bytes, signal);
      try {
        const { refusal } = this.#room;
        if (refusal && refusal !== refusedBefore) throw withoutResult(refusal.problem);
        const gathering = this.#openFor(bytes);
        gathering.bytes += bytes;
        const place = gathering.requests.push({ key, body }) - 1;
        const results = await gathering.results.wait(signal);
        if (!isTooLarge(results)) return outcomeAt(place, results);
      } finally {
        leave();
      }
    }
  }

  #openFor(bytes: number): Gathering {
    const fits = ({ requests, bytes: used, results }: Gathering) =>
      !results.isAbandoned && requests.length < MOST_REQUESTS && used + bytes <= MOST_BYTES;
    if (!this.#open || !fits(this.#open)) this.#open = this.#gather();
    return this.#open;
  }

  /** The outcome of a request that an earlier run sent. Undefined if the provider never took its batch. */
  async resume({ batch, place }: Place, signal?: AbortSignal): Promise<BatchResult | undefined> {
    let followed = this.#followed.get(batch.tag);
    if (!followed || followed.isAbandoned) {
      followed = new SharedWork(async (stop) => {
        const id = batch.id ?? (await this.#search(batch, stop));
        return id === undefined ? undefined : this.#follow({ ...batch, id }, "found", stop);
      });
      this.#followed.set(batch.tag, followed);
    }
    const results = await followed.wait(signal);
    return results && !isTooLarge(results) ? outcomeAt(place, results) : undefined;
  }

  /** Whether the provider may have this request. */
  hasSent(key: string): boolean {
    try {
      return this.around.journal.find(key) !== undefined;
    } catch {
      // A run that is cancelled may have closed its cache already.
      return true;
    }
  }

  #gather(): Gathering {
    const requests: Gathering["requests"] = [];
    const results: SharedWork<Results> = new SharedWork(async (signal) => {
      for (let seen = -1; seen < requests.length; await sleep(this.around.pauseMs, signal)) seen = requests.length;
      if (this.#open?.results === results) this.#open = undefined;
      const size = requests.length;
      const ended = await this.#submit(requests.splice(0), signal).then(
        (batch) => this.#follow(batch, "sent", signal),
        (error) => {
          // Azure and some gateways say so at once, where OpenAI lets the batch fail.
          const refused = { outcomes: new Map(), problem: messageOf(error) };
          if (isTooLarge(refused)) return refused;
          throw error;
        },
      );
      if (isTooLarge(ended)) this.#room.shrink({ size, bytes: gathering.bytes, problem: ended.problem ?? "" });
      return ended;
    });
    const gathering = { requests, bytes: 0, results };
    return gathering;
  }

  /** The journal hears of a batch before the provider does, so that no moment of a kill leaves one unknown. */
  async #submit(requests: Gathering["requests"], signal: AbortSignal): Promise<Batch & { id: string }> {
    const { client, journal, lessons } = this.around;
    for (let tries = 1; ; tries++) {
      const batch = {
        tag: randomBytes(8).toString("hex"),
        created: Date.now(),
        size: requests.length,
        lessons: lessons(),
      };
      journal.begin(
        batch,
        requests.map(({ key }) => key),
      );
      const sent = await client
        .submit(
          batch,
          requests.map(({ body }) => body),
          signal,
        )
        .catch((error) => {
          if (!signal.aborted) journal.drop(batch);
          throw failureWith("no-model", error)
            ? unavailable(`This server has no batch API. Run it without ${option("batch")}.`, error)
            : unavailable(messageOf(error), error);
        });
      const id = typeof sent === "string" ? sent : await this.#search(batch, signal);
      if (id !== undefined) return { ...batch, id };
      if (tries === SUBMISSIONS) throw unavailable(`The batch could not be sent: ${messageOf(sent)}`);
    }
  }

  async #search(batch: Batch, signal: AbortSignal): Promise<string | undefined> {
    const { client, journal, pauseMs } = this.around;
    const look = () => client.search(batch, signal).catch(resumable);
    const id = (await look()) ?? (await sleep(LISTING_DELAY * pauseMs, signal).then(look));
    if (id === undefined) journal.drop(batch);
    return id;
  }

  async #follow(batch: Batch & { id: string }, step: "sent" | "found", signal: AbortSignal): Promise<Results> {
    const { client, journal, onProgress } = this.around;
    const { id, size: calls } = batch;
    journal.update(batch);
    onProgress?.({ step, id, calls });
    const results = await client.results(batch, id, signal).catch((error) => {
      if (!failureWith("no-model", error)) return resumable(error);
      journal.drop(batch);
      throw unavailable(
        `The provider no longer has the batch ${id} or its results. The next run sends its calls anew.`,
      );
    });
    if (isTooLarge(results)) journal.drop(batch);
    onProgress?.({ step: isTooLarge(results) ? "too-large" : "ended", id, calls });
    return results;
  }
}

/** Trouble in reaching a batch says nothing of its requests, so it stops the run and leaves the journal as it is. */
function resumable(error: unknown): never {
  if (!(error instanceof HowsureError)) throw error;
  throw unavailable(`${error.message} The batch is not lost: the next run picks it up.`);
}

function outcomeAt(place: number, { outcomes, problem }: Results): BatchResult {
  const outcome = outcomes.get(place);
  if (!outcome) throw withoutResult(problem);
  return outcome;
}

function withoutResult(problem = "no reason given"): HowsureError {
  return failedCall(`The batch ended without a result for this call: ${problem.replace(/\.$/, "")}.`);
}
