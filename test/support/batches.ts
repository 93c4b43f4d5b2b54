import { serve } from "./serve-for-test.js";
import { refusing } from "./server.js";
import { apiAt, wholePrompt, wireReply } from "./wire.js";

const jsonLines = (lines) => lines.map((line) => `${JSON.stringify(line)}\n`).join("");

/**
 * A server with OpenAI's and Anthropic's batch APIs, which returns results in reverse order. `script(prompt, body)` gives
 * a reply, or `{status, message}` for a request that fails. A batch ends when it is looked at, unless `isHeld` is set.
 * `onCreate(batch, response)` may answer in place of the server, by returning a reply or "silence".
 */
export async function serveBatches(script) {
  const files = new Map();
  const state = { batches: [], live: [], isHeld: false, onCreate: () => undefined };

  function run(api, body) {
    const reply = script(wholePrompt(body), body);
    const error = { type: "invalid_request_error", message: reply.message };
    return reply.status
      ? { status: reply.status, json: { type: "error", error } }
      : { status: 200, json: wireReply(api, reply, body) };
  }

  function described({ id, api, requests, metadata, created, failure }, isOver) {
    if (api === "messages") {
      const counts = { processing: isOver ? 0 : requests.length, succeeded: isOver ? requests.length : 0 };
      return {
        id,
        processing_status: isOver ? "ended" : "in_progress",
        request_counts: counts,
        created_at: created.toISOString(),
      };
    }
    const file = (name) => (isOver && files.get(`${id}-${name}`) ? `${id}-${name}` : null);
    const status = failure ? "failed" : isOver ? "completed" : "in_progress";
    const errors = failure && { data: [{ message: failure }] };
    return {
      id,
      status,
      errors,
      metadata,
      created_at: Math.floor(created / 1000),
      output_file_id: file("out"),
      error_file_id: file("error"),
    };
  }

  function create(api, body, response) {
    const requests = body.requests ?? files.get(body.input_file_id).trim().split("\n").map(JSON.parse);
    if (new Set(requests.map((one) => /^[\w-]{1,64}$/.exec(one.custom_id)[0])).size < requests.length)
      return refusing(400, "custom_id must be unique");
    const batch = { id: `batch_${state.batches.length}`, api, requests, metadata: body.metadata, created: new Date() };
    state.batches.push(batch);
    const done = requests.map(({ custom_id, params, body = params }) => ({ custom_id, ...run(api, body) })).reverse();
    const asOpenai = ({ custom_id, status, json }) => ({
      custom_id,
      error: null,
      response: { status_code: status, body: json },
    });
    const asAnthropic = ({ custom_id, status, json }) => ({
      custom_id,
      result: status === 200 ? { type: "succeeded", message: json } : { type: "errored", error: json },
    });
    files.set(batch.id, jsonLines(done.map(asAnthropic)));
    const own = state.onCreate(batch, response);
    files.set(
      `${batch.id}-out`,
      batch.failure ? "" : jsonLines(done.filter(({ status }) => status === 200).map(asOpenai)),
    );
    files.set(`${batch.id}-error`, jsonLines(done.filter(({ status }) => status !== 200).map(asOpenai)));
    return own === "silence" ? undefined : (own ?? { json: described(batch, false) });
  }

  const server = await serve(async (body, { request, response, raw }) => {
    const { pathname: path, searchParams: query } = new URL(request.url, "http://loopback");
    if (path === "/v1/files") {
      const form = await new Response(raw, { headers: request.headers }).formData();
      files.set(`file-${files.size}`, await form.get("file").text());
      return form.get("purpose") === "batch" ? { id: `file-${files.size - 1}` } : refusing(400, "Wrong purpose");
    }
    const [, id, content] = /\/(?:files|batches)\/([\w-]+)(\/content|\/results)?$/.exec(path) ?? [];
    if (content) return void response.end(files.get(id));
    if (id) {
      const batch = state.batches.find((one) => one.id === id);
      return batch ? { json: described(batch, !state.isHeld) } : refusing(404, "No such batch");
    }
    if (body.model) {
      state.live.push(body);
      return run(apiAt(path), body);
    }
    if (request.method === "POST") return create(apiAt(body.endpoint ?? path), body, response);
    // One batch a page, so that a search has to turn the pages.
    const newest = state.batches.toReversed();
    const start = newest.findIndex(({ id }) => id === (query.get("after") ?? query.get("after_id"))) + 1;
    return {
      data: newest.slice(start, start + 1).map((batch) => described(batch, !state.isHeld)),
      has_more: start + 1 < newest.length,
    };
  });
  return Object.assign(state, server, {
    /** Every call that was billed, live or in a batch. */
    paid: () => [
      ...state.live,
      ...state.batches.flatMap(({ requests }) => requests.map(({ params, body = params }) => body)),
    ],
  });
}
