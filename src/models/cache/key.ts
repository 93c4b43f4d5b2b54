import { createHash } from "node:crypto";
import { factsOf } from "../../calls/model-facts.js";
import type { GenerateRequest, Model } from "../../core/model.js";
import { canonicalJson } from "../../util/json.js";

type Request = Pick<GenerateRequest, "messages" | "purpose" | "schema" | "strict" | "tools" | "carried">;

/** With `id`, it is the name that the keys are hashed from. Without, it is the one that may be stored. */
export function cacheName(model: Model, id = model.id): string {
  return id + (factsOf(model).cacheScope ?? "");
}

/** What stands behind a URL or a file's id can change unseen. */
export function isCacheable({ messages }: Request): boolean {
  return messages.every(({ attachments = [] }) => attachments.every((attachment) => "sha256" in attachment));
}

/** Part of the cache's format: changing it orphans what users have stored. An attachment's JSON holds its digest. */
export function cacheKey(model: string, kind: string, { purpose: _, carried = {}, ...request }: Request): string {
  const { api = "chat", answer = {} } = carried;
  const whole = {
    ...request,
    // The order of a schema's keys is the order in which the model writes the fields, so it counts.
    schema: JSON.stringify(request.schema),
    strict: request.strict || undefined,
    tools: request.tools?.length ? JSON.stringify(request.tools) : undefined,
    carried: api !== "chat" || Object.keys(answer).length > 0 ? { api, answer } : undefined,
  };
  return createHash("sha256")
    .update(canonicalJson([model, kind, whole]))
    .digest("base64url");
}
