import { failedCall, HowsureError, inputError, networkCause } from "../../core/errors.js";
import { isObject, type Json, type JsonObject, tryParseJson } from "../../core/json.js";
import { LIMITS } from "../../core/limits.js";
import { Failure } from "./failure.js";

export interface EndpointOptions {
  /** Up to `/chat/completions`, as in https://api.openai.com/v1. A query, such as Azure's api-version, is kept. */
  baseURL: string;
  apiKey?: string;
  headers?: Record<string, string>;
  fetch?: typeof fetch;
}

/** The chat completions route of one server. It alone holds the key. */
export interface Endpoint {
  /** The base URL without anything that could be secret. */
  name: string;
  send(body: string, signal: AbortSignal): Promise<Response>;
  /** The reply's JSON. Anything else is thrown as a `Failure`. */
  post(body: object, signal: AbortSignal): Promise<JsonObject>;
  redact(text: string): string;
}

const UNREACHABLE = /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ENETUNREACH|CERT|bad port/i;

export function createEndpoint({
  baseURL,
  apiKey: rawKey,
  headers: extra,
  fetch: send = fetch,
}: EndpointOptions): Endpoint {
  const url = URL.canParse(baseURL) ? new URL(baseURL) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) throw inputError("The base URL must start with http:// or https://.");
  if (url.username || url.password) throw inputError("The base URL holds a password. Pass it as the key instead.");
  const apiKey = rawKey?.trim();
  if (apiKey && /[^\x20-\x7e]/.test(apiKey))
    throw inputError("The key holds a line break or a character that no key has. Copy it again.");
  const base = url.pathname.replace(/\/+$/, "").replace(/\/chat\/completions$/, "");
  url.pathname = `${base}/chat/completions`;
  const isAzure = /\.azure\.(com|us|cn)$/.test(url.hostname) || base.includes("/openai/deployments/");
  const auth = apiKey && (isAzure ? { "api-key": apiKey } : { authorization: `Bearer ${apiKey}` });
  const headers = { "content-type": "application/json", ...auth, ...extra } as Record<string, string>;
  const inQuery = [...url.searchParams]
    .filter(([name]) => /key|token|secret|sig|code/i.test(name))
    .map(([, value]) => value);
  // A server may echo one as it stands in a URL or in JSON.
  const secrets = [apiKey ?? "", ...Object.values(extra ?? {}), ...inQuery]
    .filter((secret) => secret.length >= 6)
    .flatMap((secret) => [secret, encodeURIComponent(secret), secret.replaceAll("/", "\\/")]);

  const endpoint: Endpoint = {
    name: url.origin + base,
    redact: (text) => secrets.reduce((clean, secret) => clean.replaceAll(secret, "[key]"), text),
    // A redirect is never followed, or the key could go to another host.
    send: (body, signal) => send(url, { method: "POST", headers, body, signal, redirect: "manual" }),
    async post(body, signal) {
      let response: Response;
      let text: string;
      try {
        response = await endpoint.send(JSON.stringify(body), signal);
        text = await decoded(withinLimit(response));
      } catch (error) {
        if (error instanceof HowsureError) throw error;
        const cause = endpoint.redact(networkCause(error));
        throw new Failure(`the connection failed (${cause})`, { unreachable: UNREACHABLE.test(cause) });
      }
      const json = tryParseJson(text);
      if (response.ok && isObject(json) && !json.error) return json;
      throw failureOf(response, endpoint.redact(text));
    },
  };
  return endpoint;
}

/** A reply's body in parts. It fails as soon as they pass the limit on a reply. */
export async function* withinLimit({ body }: Response): AsyncGenerator<Uint8Array> {
  let bytes = 0;
  for await (const chunk of body ?? []) {
    bytes += chunk.length;
    if (bytes > LIMITS.reply) throw failedCall(`The server's reply is over the limit of ${LIMITS.reply / 1e6} MB.`);
    yield chunk;
  }
}

export async function decoded(chunks: AsyncIterable<Uint8Array>): Promise<string> {
  const decoder = new TextDecoder();
  let text = "";
  for await (const chunk of chunks) text += decoder.decode(chunk, { stream: true });
  return text + decoder.decode();
}

function failureOf(response: Response, body: string): Failure {
  const parsed = tryParseJson(body);
  const json: Json | undefined = Array.isArray(parsed) ? parsed[0] : parsed;
  const error = isObject(json) ? (json.error ?? json) : undefined;
  const said = isObject(error) ? (error.message ?? error.detail ?? error) : (error ?? body);
  const message = (typeof said === "string" ? said : JSON.stringify(said)).replace(/\s+/g, " ").slice(0, 400);
  const param =
    isObject(error) && typeof error.param === "string" && !message.includes(error.param) ? ` (${error.param})` : "";
  // OpenRouter can put an error, with its real status, inside a 200.
  const inner = isObject(error) && typeof error.code === "number" && error.code >= 400 ? error.code : undefined;
  const status = response.ok ? inner : response.status;
  const lead = status ? `status ${status}` : error ? "an error" : "a reply that is not JSON";
  return new Failure(`${lead}: ${message}${param}`, { status, body, headers: Object.fromEntries(response.headers) });
}
