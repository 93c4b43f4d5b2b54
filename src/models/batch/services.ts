import type { Api } from "../../core/model.js";
import { listOf } from "../../protocols/whole-reply.js";
import { isObject, type JsonObject, tryParseJson } from "../../util/json.js";
import { type Endpoint, ROUTES } from "../remote/endpoint.js";
import { Failure } from "../remote/failure.js";

/** What became of one request: the status and the body that a live call would have had. */
export interface BatchResult {
  status: number;
  body: string;
}

/** A batch as its provider describes it. */
export interface RemoteBatch {
  id: string;
  created: number;
  isOver: boolean;
  /** What the provider keeps that can tell one batch from another: OpenAI a tag, and Anthropic only the size. */
  tag?: string;
  size?: number;
  /** The paths of its results. */
  files: string[];
  /** Why requests that have no result have none. */
  problem?: string;
}

/** One provider's batch API. */
export interface Service {
  path: string;
  /** Does all that costs nothing, and gives the body of the call that starts the batch. */
  prepare(tag: string, requests: { id: string; body: JsonObject }[], signal: AbortSignal): Promise<object>;
  describe(batch: JsonObject): RemoteBatch;
  /** The name of the parameter that asks for the next page of the list. */
  after: string;
  outcome(line: JsonObject): BatchResult;
}

/** A request that was not run gets a status that nothing is learned from. */
const notRun = (error: unknown): BatchResult => ({ status: 500, body: JSON.stringify({ error }) });

export function serviceFor(api: Api, endpoint: Endpoint): Service {
  return api === "messages" ? ANTHROPIC : openai(`/v1${ROUTES[api]}`, endpoint);
}

function openai(url: string, endpoint: Endpoint): Service {
  return {
    path: "/batches",
    after: "after",
    async prepare(tag, requests, signal) {
      const lines = requests.map(({ id, body }) => `${JSON.stringify({ custom_id: id, method: "POST", url, body })}\n`);
      const form = new FormData();
      form.set("purpose", "batch");
      form.set("file", new Blob(lines, { type: "application/jsonl" }), `howsure-${tag}.jsonl`);
      const file = await endpoint.post(form, signal, { path: "/files" });
      return { input_file_id: file.id, endpoint: url, completion_window: "24h", metadata: { howsure: tag } };
    },
    describe: ({
      id,
      status,
      created_at: created,
      metadata,
      errors,
      output_file_id: output,
      error_file_id: failed,
    }) => ({
      id: idOf(id),
      created: Number(created) * 1000,
      isOver: ["completed", "expired", "cancelled", "failed"].includes(String(status)),
      tag: Object(metadata).howsure,
      files: [output, failed].flatMap((file) => (file ? `/files/${encodeURIComponent(String(file))}/content` : [])),
      problem:
        listOf<JsonObject>(Object(errors).data)
          .map(({ message }) => message)
          .join(" ") || `its status is ${status}`,
    }),
    outcome: ({ response, error }) =>
      isObject(response) && !error
        ? { status: Number(response.status_code), body: JSON.stringify(response.body ?? null) }
        : notRun(error),
  };
}

const STATUSES = new Map([
  ["invalid_request_error", 400],
  ["billing_error", 402],
]);

const ANTHROPIC: Service = {
  path: "/messages/batches",
  after: "after_id",
  prepare: async (_, requests) => ({ requests: requests.map(({ id, body }) => ({ custom_id: id, params: body })) }),
  describe: ({ id, processing_status: status, created_at: created, request_counts: counts }) => ({
    id: idOf(id),
    created: Date.parse(String(created)),
    isOver: status === "ended",
    size: Object.values<number>(Object(counts)).reduce((total, count) => total + count, 0),
    // Its `results_url` names the same path, but could lead the key to another host.
    files: [`/messages/batches/${encodeURIComponent(String(id))}/results`],
  }),
  outcome({ result }) {
    const { type, message, error } = Object(result);
    if (type === "succeeded") return { status: 200, body: JSON.stringify(message ?? null) };
    if (type !== "errored") return notRun({ message: `the batch ended with this request ${type}` });
    return { status: STATUSES.get(error?.error?.type) ?? 500, body: JSON.stringify(error ?? null) };
  },
};

function idOf(id: unknown): string {
  if (typeof id !== "string") throw new Failure("a batch without an id");
  return id;
}

/** The lines of a file of results, which may be far larger than any one reply. */
export async function* jsonLines({ body }: Response): AsyncGenerator<JsonObject> {
  const decoder = new TextDecoder();
  let rest = "";
  const parsed = (line: string) => {
    const json = tryParseJson(line);
    if (!isObject(json)) throw new Failure("a file of results with a broken line");
    return json;
  };
  for await (const chunk of body ?? []) {
    const lines = (rest + decoder.decode(chunk, { stream: true })).split("\n");
    rest = lines.pop() ?? "";
    yield* lines.filter((line) => line.trim()).map(parsed);
  }
  if (rest.trim()) yield parsed(rest);
}
