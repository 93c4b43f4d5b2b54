import { listOf } from "../../protocols/whole-reply.js";
import { sleep } from "../../util/async.js";
import type { JsonObject } from "../../util/json.js";
import { Caller } from "../remote/caller.js";
import { Failure, verdictOn } from "../remote/failure.js";
import type { Remote } from "../remote/openai-compatible.js";
import { type BatchResult, jsonLines, type RemoteBatch, type Service, serviceFor } from "./services.js";

/** A file of requests or results can hold 200 MB. */
const TRANSFER_MS = 900_000;
/** The provider's clock and this machine's may differ. */
const CLOCK_SKEW_MS = 3_600_000;
const LONGEST_POLL_MS = 60_000;

/** Names a batch before the provider has. Each request's id is the tag and its place. */
export interface Ticket {
  tag: string;
  created: number;
  size: number;
}

export interface Results {
  /** By each request's place. */
  outcomes: Map<number, BatchResult>;
  problem?: string;
}

/** The calls that make and follow one model's batches. */
export class BatchClient {
  readonly #service: Service;
  readonly #caller: Caller;

  constructor(
    name: string,
    private readonly remote: Remote,
    private readonly pauseMs: number,
  ) {
    this.#service = serviceFor(remote.api, remote.endpoint);
    this.#caller = new Caller(`A batch for ${name}`, { retries: remote.limits.retries, timeoutMs: TRANSFER_MS });
  }

  #json(path: string, body: object | undefined, signal: AbortSignal): Promise<JsonObject> {
    return this.remote.endpoint.post(body, signal, { api: this.remote.api, path: this.#service.path + path });
  }

  #get(path: string, signal: AbortSignal): Promise<JsonObject> {
    return this.#caller.call((timed) => this.#json(path, undefined, timed), signal);
  }

  /** Resolves to the batch's id, or to the failure after which it is unknown whether the provider has it. */
  async submit({ tag }: Ticket, bodies: JsonObject[], signal: AbortSignal): Promise<string | Failure> {
    const requests = bodies.map((body, place) => ({ id: `${tag}-${place}`, body }));
    const start = await this.#caller.call((timed) => this.#service.prepare(tag, requests, timed), signal);
    let last: Failure | undefined;
    // Only a refusal is tried again here. After any other failure, a second try could start a second batch.
    const attempt = async (timed: AbortSignal) => {
      if (last && verdictOn(last) === "retry") return last;
      last = new Failure("no reply in time");
      try {
        return this.#service.describe(await this.#json("", start, timed)).id;
      } catch (error) {
        if (error instanceof Failure) last = error;
        throw error;
      }
    };
    return this.#caller.call(attempt, signal).catch((error) => {
      if (last && verdictOn(last) === "retry") return last;
      throw error;
    });
  }

  /** The id of a batch that was being sent when its run stopped, if it arrived. */
  async search(ticket: Ticket, signal: AbortSignal): Promise<string | undefined> {
    for await (const { id, tag, size } of this.#since(ticket.created - CLOCK_SKEW_MS, signal)) {
      if (tag === ticket.tag) return id;
      // Only the ids in its results can prove that a batch of the right size is this one.
      if (size === ticket.size && (await this.results(ticket, id, signal)).outcomes.size > 0) return id;
    }
    return undefined;
  }

  /** Providers list the newest first. */
  async *#since(time: number, signal: AbortSignal): AsyncGenerator<RemoteBatch> {
    for (let after = ""; ; ) {
      const { data, has_more: hasMore } = await this.#get(`?limit=100${after}`, signal);
      const page = listOf(data as JsonObject[]).map(this.#service.describe);
      yield* page.filter(({ created }) => !(created < time));
      const oldest = page.at(-1);
      if (!hasMore || !oldest || oldest.created < time) return;
      after = `&${this.#service.after}=${encodeURIComponent(oldest.id)}`;
    }
  }

  /** Waits for the batch to end. Its results come in any order, so they are matched by their ids. */
  async results({ tag }: Ticket, id: string, signal: AbortSignal): Promise<Results> {
    const { endpoint, api } = this.remote;
    const look = async (timed: AbortSignal) =>
      this.#service.describe(await this.#json(`/${encodeURIComponent(id)}`, undefined, timed));
    let batch = await this.#caller.call(look, signal);
    for (let wait = this.pauseMs; !batch.isOver; wait = Math.min(LONGEST_POLL_MS, wait * 1.3)) {
      await sleep(wait, signal);
      batch = await this.#caller.call(look, signal);
    }
    const outcomes = new Map<number, BatchResult>();
    const read = async (response: Response) => {
      for await (const line of jsonLines(response)) {
        const [owner, place] = String(line.custom_id).split("-");
        if (owner === tag) outcomes.set(Number(place), this.#service.outcome(line));
      }
    };
    for (const path of batch.files)
      await this.#caller.call((timed) => endpoint.open(undefined, timed, { api, path }, read), signal);
    return { outcomes, problem: batch.problem };
  }
}
