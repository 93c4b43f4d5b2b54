import { ReadableStream as WebStream } from "node:stream/web";
import type { Context } from "hono";
import { inputError } from "../core/errors.js";
import { ROUTES } from "../models/remote/endpoint.js";
import { isObject } from "../util/json.js";
import { uniqueBy } from "../util/lists.js";
import type { Env } from "./admission.js";
import { redactedEvents, redactedParts } from "./event-stream.js";
import { modelNamed } from "./paths.js";
import { relayed } from "./relay.js";
import { bodyOf } from "./requests.js";
import type { ServedModels } from "./served.js";
import type { Forwarded, Upstream } from "./upstream.js";

/** What to send, and the upstreams to try in turn until one knows of it. */
type Passing = Omit<Forwarded, "headers"> & { to: Upstream[] };

interface PassedRoute {
  method: "GET" | "POST" | "DELETE";
  path: string;
  passing(request: Context<Env>["req"], models: ServedModels): Passing | Promise<Passing>;
}

/** The rest of a query could change the upstream's own, which may hold its key. */
const PASSED_QUERY = /^(?:stream|starting_after|include(?:\[\d*\])?|include_obfuscation|beta|after|limit|order)$/;

/** An id becomes one step of the upstream's path, so it must not lead to another route, even if it is decoded again. */
function step(id = ""): string {
  if (!/^[\w@][\w.:@+-]*(?:\/[\w@][\w.:@+-]*)*$/.test(id)) throw inputError("The path holds no valid id.");
  return encodeURIComponent(id).replace(/%(?:3A|40|2B)/g, decodeURIComponent);
}

async function objectOf(request: Context<Env>["req"]) {
  const body = await bodyOf(request);
  if (!isObject(body)) throw inputError("The body must be a JSON object.");
  const { howsure: _, ...rest } = body;
  return rest;
}

/** These are for the model that would answer. */
const forItsModel = (path: string, api: Forwarded["api"]): PassedRoute => ({
  method: "POST",
  path: `/v1${path}`,
  async passing(request, models) {
    const body = await objectOf(request);
    const { upstream } = models.named(body.model);
    return { to: [upstream], api, path, body: JSON.stringify({ ...body, model: upstream.name }) };
  },
});

/** These name a model of their own. */
const forNamedModel = (path: string): PassedRoute => ({
  method: "POST",
  path: `/v1${path}`,
  async passing(request, { find, first }) {
    const body = await objectOf(request);
    const model = modelNamed(request.raw, body);
    const { upstream } = find(model) ?? first;
    // Azure has a deployment for each model.
    const root = upstream.hasDeployments ? `/deployments/${step(String(model))}` : "";
    return { to: [upstream], path: root + path, body: JSON.stringify({ ...body, model }) };
  },
});

/** The id of a stored reply doesn't say which server holds it. */
const ofStored = (api: "responses" | "chat", method: PassedRoute["method"], action = ""): PassedRoute => ({
  method,
  path: `/v1${ROUTES[api]}/:id{[\\w-]+}${action}`,
  passing: (request, { all }) => ({
    to: uniqueBy(
      all.map(({ upstream }) => upstream),
      ({ server }) => server,
    ),
    api,
    path: `${ROUTES[api]}/${step(request.param("id"))}${action}`,
    body: method === "POST" ? "" : undefined,
  }),
});

/** The only routes that go upstream without being rated. */
export const PASSED_ON: PassedRoute[] = [
  forNamedModel("/embeddings"),
  forNamedModel("/moderations"),
  forItsModel("/responses/compact", "responses"),
  forItsModel("/messages/count_tokens", "messages"),
  forItsModel("/responses/input_tokens", "responses"),
  {
    method: "GET",
    path: "/v1/models/:id{.+}",
    passing(request, { find, first }) {
      const served = find(request.param("id"));
      const api = request.header("anthropic-version") ? "messages" : undefined;
      const id = served?.upstream.name ?? request.param("id");
      return { to: [(served ?? first).upstream], api, path: `/models/${step(id)}` };
    },
  },
  ...(["responses", "chat"] as const).flatMap((api) => [ofStored(api, "GET"), ofStored(api, "DELETE")]),
  ofStored("responses", "GET", "/input_items"),
  ofStored("responses", "POST", "/cancel"),
  ofStored("chat", "GET", "/messages"),
];

export function passOn({ method, passing }: PassedRoute, models: ServedModels, timeoutMs: number) {
  return async (c: Context<Env>): Promise<Response> => {
    const { to, path, ...rest } = await passing(c.req, models);
    const query = new URLSearchParams([...new URL(c.req.url).searchParams].filter(([name]) => PASSED_QUERY.test(name)));
    const request = { ...rest, method, path: `${path}?${query}`, headers: c.req.header() };
    async function from([first, ...others]: Upstream[]): Promise<Response> {
      const upstream = first as Upstream;
      const reply = await relayed((signal) => upstream.forward(request, signal), c.var.signal, timeoutMs, true);
      if (reply.init.status === 200) {
        const parts = WebStream.from((reply.isStream ? redactedEvents : redactedParts)(reply.body, upstream));
        return new Response((parts as ReadableStream<string>).pipeThrough(new TextEncoderStream()), reply.init);
      }
      const text = upstream.redact(await reply.text());
      return reply.init.status === 404 && others.length > 0 ? from(others) : new Response(text || null, reply.init);
    }
    return from(to);
  };
}
