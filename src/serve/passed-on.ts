import { ReadableStream as WebStream } from "node:stream/web";
import type { Context } from "hono";
import { inputError } from "../core/errors.js";
import { isObject } from "../util/json.js";
import { uniqueBy } from "../util/lists.js";
import type { Env } from "./admission.js";
import { redactedEvents } from "./event-stream.js";
import { modelNamed } from "./paths.js";
import { relayed } from "./relay.js";
import { bodyOf } from "./requests.js";
import type { ServedModels } from "./served.js";
import type { Forwarded, Upstream } from "./upstream.js";

/** What to send, and the upstreams to try in turn until one knows of it. */
type Passing = Omit<Forwarded, "headers"> & { to: Upstream[] };

interface PassedRoute {
  method: "GET" | "POST";
  path: string;
  passing(request: Context<Env>["req"], models: ServedModels): Passing | Promise<Passing>;
}

/** The rest of a query could change the upstream's own, which may hold its key. */
const PASSED_QUERY = /^(?:stream|starting_after|include(?:\[\d*\])?|include_obfuscation|beta)$/;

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

/** Tokens are counted for the model that would answer. */
const counting = (path: string, api: Forwarded["api"]): PassedRoute => ({
  method: "POST",
  path: `/v1${path}`,
  async passing(request, models) {
    const body = await objectOf(request);
    const { upstream } = models.named(body.model);
    return { to: [upstream], api, path, body: JSON.stringify({ ...body, model: upstream.name }) };
  },
});

/** A response's id doesn't say which server holds it. */
const ofResponse = (method: PassedRoute["method"], action = ""): PassedRoute => ({
  method,
  path: `/v1/responses/:id{[\\w-]+}${action}`,
  passing: (request, { all }) => ({
    to: uniqueBy(
      all.map(({ upstream }) => upstream),
      ({ server }) => server,
    ),
    api: "responses",
    path: `/responses/${step(request.param("id"))}${action}`,
    body: method === "POST" ? "" : undefined,
  }),
});

/** The only routes that go upstream without being rated. */
export const PASSED_ON: PassedRoute[] = [
  {
    method: "POST",
    path: "/v1/embeddings",
    async passing(request, { find, first }) {
      const body = await objectOf(request);
      const model = modelNamed(request.raw, body);
      const { upstream } = find(model) ?? first;
      // Azure has a deployment for each model.
      const root = upstream.hasDeployments ? `/deployments/${step(String(model))}` : "";
      return { to: [upstream], path: `${root}/embeddings`, body: JSON.stringify({ ...body, model }) };
    },
  },
  counting("/messages/count_tokens", "messages"),
  counting("/responses/input_tokens", "responses"),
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
  ofResponse("GET"),
  ofResponse("POST", "/cancel"),
];

export function passOn({ passing }: PassedRoute, models: ServedModels, timeoutMs: number) {
  return async (c: Context<Env>): Promise<Response> => {
    const { to, path, ...rest } = await passing(c.req, models);
    const query = new URLSearchParams([...new URL(c.req.url).searchParams].filter(([name]) => PASSED_QUERY.test(name)));
    const request = { ...rest, path: `${path}?${query}`, headers: c.req.header() };
    async function from([upstream, ...others]: Upstream[]): Promise<Response> {
      const { forward, redact } = upstream as Upstream;
      const reply = await relayed((signal) => forward(request, signal), c.var.signal, timeoutMs);
      if (reply.isStream) {
        const events = WebStream.from(redactedEvents(reply.body, redact)) as ReadableStream<string>;
        return new Response(events.pipeThrough(new TextEncoderStream()), reply.init);
      }
      const text = redact(await reply.text());
      return reply.init.status === 404 && others.length > 0 ? from(others) : new Response(text || null, reply.init);
    }
    return from(to);
  };
}
