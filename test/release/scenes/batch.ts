import { BASE_URL, providerReply } from "./models.js";
import { outcomeOf } from "./outcome.js";
import { KINDS, lots, unlabelled } from "./questions.js";

export const BATCH_APIS = ["chat", "messages"];

/** A line of a batch's results, which both APIs can read. */
function resultOf(path, { custom_id, params, body = params }) {
  const reply = providerReply(path, body);
  const outcome = params
    ? { result: { type: "succeeded", message: reply } }
    : { response: { status_code: 200, body: reply } };
  return { custom_id, ...outcome };
}

/** A provider with one batch, which has ended by the time that it is looked at. `posted` gets the path of each POST. */
function provider({ results, posted }) {
  const batch = { id: "batch_1", status: "completed", processing_status: "ended", output_file_id: "out" };
  return async (url, { method, body, headers }) => {
    const { pathname: path } = new URL(url);
    if (method !== "POST")
      return /content$|results$/.test(path)
        ? new Response(results.map((line) => `${JSON.stringify(line)}\n`).join(""))
        : Response.json(batch);
    posted.push(path);
    if (path.endsWith("/files")) {
      const lines = await (await new Response(body, { headers }).formData()).get("file").text();
      for (const line of lines.trim().split("\n")) results.push(resultOf("/chat", JSON.parse(line)));
      return Response.json({ id: "in" });
    }
    const json = JSON.parse(body);
    if (json.model) return Response.json(providerReply(path, json));
    results.push(...(json.requests ?? []).map((request) => resultOf(path, request)));
    return Response.json(batch);
  };
}

/** Scores four rows in a batch, with the cache in this folder. `results` holds what the provider has of that batch. */
export async function scoreInBatch({ library, node }, api, folder, results, { onProgress, signal } = {}) {
  const [cache, posted, outcomes] = [await node.openCache(folder), [], []];
  const fetch = provider({ results, posted });
  const direct = library.openaiCompatible({
    model: api === "chat" ? "letters" : "plain",
    api,
    baseURL: BASE_URL,
    fetch,
  });
  const model = node.withBatch(direct, cache, { pauseMs: 50, onProgress });
  try {
    const rows = lots(4).map((lot) => unlabelled(KINDS.choice(lot)));
    for await (const { result, error } of library.score(rows, { model, signal }))
      outcomes.push(outcomeOf(result ?? error));
  } finally {
    cache.close();
  }
  return { posted, outcomes };
}
