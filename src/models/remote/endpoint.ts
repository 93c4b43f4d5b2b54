import { failedCall, HowsureError, inputError, networkCause } from "../../core/errors.js";
import { LIMITS } from "../../core/limits.js";
import type { Api } from "../../core/model.js";
import { isObject, type JsonObject, tryParseJson } from "../../util/json.js";
import { Failure, failureOf } from "./failure.js";
import { checkHeaders, keyHeaders, layered, redacting } from "./headers.js";

export interface EndpointOptions {
  /** Up to the route, such as `/chat/completions`, as in https://api.openai.com/v1. A query, such as Azure's api-version, is kept. */
  baseURL: string;
  apiKey?: string;
  /** Sent with every call, and kept as secret as the key. */
  headers?: Record<string, string>;
  fetch?: typeof fetch;
}

export const ROUTES: Record<Api, string> = {
  chat: "/chat/completions",
  responses: "/responses",
  messages: "/messages",
};

/** The last version of Messages that takes a temperature. */
const ANTHROPIC_VERSION = "2023-06-01";

export interface Route {
  /** It decides how the key is sent, and the usual path. By default, chat. */
  api?: Api;
  /** From the base URL on. */
  path?: string;
  /** By default, POST with a body and GET without. */
  method?: string;
  /** They replace the usual ones, but never the key. */
  headers?: Record<string, string>;
}

type Body = string | FormData | undefined;

/** The routes of one server. It alone holds the key. */
export interface Endpoint {
  /** The base URL without anything that could be secret. */
  name: string;
  /** On Azure, the deployment that the base URL names. Its other routes want that as the model. */
  deployment?: string;
  send(body: Body, signal: AbortSignal, route?: Route): Promise<Response>;
  /** Like `send`, but a lost connection or a status of failure is thrown as a `Failure`. */
  open<T>(body: Body, signal: AbortSignal, route: Route, read: (response: Response) => Promise<T>): Promise<T>;
  /** The reply's JSON. Anything else is thrown as a `Failure`. */
  post(body: object | undefined, signal: AbortSignal, route?: Route): Promise<JsonObject>;
  /** For a failure, which may quote any header. */
  redact(text: string): string;
  /** For a reply, whose own words must stay as they are even where a header has them too. */
  redactKeys(text: string): string;
}

const decoder = new TextDecoder();
const UNREACHABLE = /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ENETUNREACH|CERT|bad port/i;

export function createEndpoint({
  baseURL,
  apiKey: rawKey,
  headers: extra = {},
  fetch: send = fetch,
}: EndpointOptions): Endpoint {
  const url = URL.canParse(baseURL) ? new URL(baseURL) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) throw inputError("The base URL must start with http:// or https://.");
  if (url.username || url.password) throw inputError("The base URL holds a password. Pass it as the key instead.");
  const apiKey = rawKey?.trim();
  if (apiKey && /[^\x20-\x7e]/.test(apiKey))
    throw inputError("The key holds a line break or a character that no key has. Copy it again.");
  const base = url.pathname.replace(/\/+$/, "").replace(/\/(?:chat\/completions|responses|messages)$/, "");
  checkHeaders(extra);
  const [, resource, deployment] = /^(.*\/openai)\/deployments\/([^/]+)$/.exec(base) ?? [];
  const isAzure = /\.azure\.(com|us|cn)$/.test(url.hostname) || base.includes("/openai/deployments/");
  /** For each API, the way of sending the key that the server has taken. */
  const accepted = new Map<Api, Record<string, string>>();
  const keys = [...url.searchParams, ...Object.entries(extra)]
    .flatMap(([name, value]) => (/key|token|secret|sig|code|auth|cookie|password/i.test(name) ? String(value) : []))
    .concat(apiKey ?? []);

  const endpoint: Endpoint = {
    name: url.origin + base,
    deployment,
    redact: redacting([...keys, ...Object.values(extra).map(String)]),
    // A server that needs no key is given a word in its place, such as "ollama".
    redactKeys: redacting(keys.filter((key) => !/^[a-z]+$/i.test(key))),
    async send(
      body,
      signal,
      { api = "chat", path = ROUTES[api], headers: own, method = body === undefined ? "GET" : "POST" } = {},
    ) {
      const [pathname, query] = path.split("?");
      // Of the routes that are used here, Azure has only Chat Completions beneath a deployment.
      const root = pathname === ROUTES.chat ? base : (resource ?? base);
      const target = Object.assign(new URL(url), { pathname: root + pathname });
      for (const [name, value] of new URLSearchParams(query)) target.searchParams.append(name, value);
      const usual = {
        ...(typeof body === "string" && { "content-type": "application/json" }),
        ...(api === "messages" && { "anthropic-version": ANTHROPIC_VERSION }),
      };
      const withKey = async (key: Record<string, string> = {}) => {
        const headers = layered(usual, own, key, extra);
        // A redirect is never followed, or the key could go to another host.
        const response = await send(target, { method, headers, body, signal, redirect: "manual" });
        if (response.ok) accepted.set(api, key);
        return response;
      };
      // Some servers refuse a request that holds the key twice, so the ways are tried in turn.
      const [first, second] = accepted.has(api) || !apiKey ? [accepted.get(api)] : keyHeaders(apiKey, api, isAzure);
      const response = await withKey(first);
      if (response.status !== 401 || !second) return response;
      await response.body?.cancel();
      return withKey(second);
    },
    async open(body, signal, route, read) {
      try {
        const response = await endpoint.send(body, signal, route);
        if (response.ok) return await read(response);
        throw failed(response, await decoded(withinLimit(response)), body);
      } catch (error) {
        if (error instanceof HowsureError || error instanceof Failure) throw error;
        const cause = endpoint.redact(networkCause(error));
        throw new Failure(`the connection failed (${cause})`, { unreachable: UNREACHABLE.test(cause) });
      }
    },
    post(fields, signal, route = {}) {
      const body = fields instanceof FormData ? fields : JSON.stringify(fields);
      return endpoint.open(body, signal, route, async (response) => {
        const text = await decoded(withinLimit(response));
        const json = tryParseJson(text);
        if (isObject(json) && !json.error) return json;
        throw failed(response, text, body);
      });
    },
  };
  const failed = ({ status, headers }: Response, text: string, sent: Body) =>
    failureOf({ status, body: endpoint.redact(text), headers: Object.fromEntries(headers) }, String(sent));
  return endpoint;
}

/** A reply's body in parts. It fails as soon as they pass the limit on a reply. */
export async function* withinLimit({ body }: Response, limit = LIMITS.reply): AsyncGenerator<Uint8Array> {
  let bytes = 0;
  for await (const chunk of body ?? []) {
    bytes += chunk.length;
    if (bytes > limit) throw failedCall(`The server's reply is over the limit of ${limit / 1e6} MB.`);
    yield chunk;
  }
}

export async function decoded(chunks: AsyncIterable<Uint8Array>): Promise<string> {
  const parts: Uint8Array[] = [];
  for await (const chunk of chunks) parts.push(chunk);
  // Most replies come in one part, and a decoder that is fed in pieces is slow to start.
  return parts.length === 1 ? decoder.decode(parts[0]) : new Blob(parts as BlobPart[]).text();
}
