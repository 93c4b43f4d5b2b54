import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { withDeadline } from "../core/async.js";
import type { Exchange } from "../core/conversation.js";
import { HowsureError, inputError, messageOf } from "../core/errors.js";
import { type JsonObject, tryParseJson } from "../core/json.js";
import type { Model } from "../core/model.js";
import { validate } from "../core/validate.js";
import { ask } from "../rater/ask.js";
import type { AskOptions } from "../rater/options.js";
import { type Rating, rateReply } from "../rater/rate-reply.js";
import { admission, type Env } from "./admission.js";
import type { Background } from "./background.js";
import type { Format } from "./formats/format.js";
import { PROXIED } from "./formats/routes.js";
import { accessGuard, errorResponse } from "./guards.js";
import { createMetrics } from "./metrics.js";
import { openApiDescription } from "./openapi.js";
import { proxy } from "./proxy.js";
import { driftWatch, logLine } from "./records.js";
import { askRequestSchema, checkN, proxiedSchema, replyOptionsSchema, withRequest } from "./requests.js";
import type { Rated } from "./telemetry.js";
import { upstreamOf, variantHeaders } from "./upstream.js";
import { wordingFor } from "./wording.js";

interface ServerOptions {
  settings: AskOptions;
  /** The model without its cache, for clients' own requests. */
  upstream: Model;
  key?: string;
  deadlineMs?: number;
  /** How long a client may take over its upload, and how long the upstream may be silent. */
  timeoutMs: number;
  /** With this, no reply waits for its score. */
  background?: Background;
  onRating(rating: Rating, about: Rated): void;
  onDrift(message: string): void;
  log(line: string): void;
  maxN: number;
  maxRequests: number;
  maxBodyBytes: number;
}

/** Where no reply is held back, the default leaves room for a model that reasons for long. */
const LONG_DEADLINE_MS = 300_000;

const DROPPED = { code: "dropped", error: "The backlog of ratings is full." };

export function createApp(options: ServerOptions): Hono<Env> {
  const { settings, key, deadlineMs, timeoutMs, background, maxN, maxBodyBytes } = options;
  const upstream = upstreamOf(options.upstream);
  const metrics = createMetrics(background?.size);
  const withDrift = driftWatch(settings.profile, metrics, options.onDrift);
  const app = new Hono<Env>();
  const forAsk = wordingFor(Object.keys(askRequestSchema.shape));
  const forProxy = wordingFor(Object.keys(replyOptionsSchema.shape), "howsure.");

  function recorded<T extends Rating>(rating: T, route: string, id?: string): T {
    const [about, watched] = [{ route, id, model: upstream.name }, withDrift(metrics.record(rating))];
    options.onRating(watched, about);
    if (background && route in PROXIED) options.log(logLine(watched, about));
    return watched;
  }

  function proxyRoute(route: string, format: Format) {
    const [schema, shared] = [proxiedSchema(format), upstream.speaking(format.api, settings)];
    return async (c: Context<Env>) => {
      const whole = await bodyOf(c);
      const { howsure: own = {} } = validate(schema, whole, "The request");
      const { howsure: _, ...body } = whole as JsonObject;
      checkN(body.n, maxN);
      const [asked, start] = [forProxy(() => withRequest(shared, own, maxN)), Date.now()];
      const request = { body, headers: c.req.header() };
      async function rate(read: () => Exchange, id?: string) {
        const exchange = () => ({ ...read(), headers: variantHeaders(request) });
        const rated = async (signal: AbortSignal, ms?: number) => {
          const rating = forProxy(() => rateReply(exchange, { ...asked, deadlineMs: ms, signal }, Date.now() - start));
          return recorded(await rating, route, id);
        };
        if (!background) return rated(c.var.signal, deadlineMs);
        const later = () =>
          background.add((signal) => rated(signal, deadlineMs ?? LONG_DEADLINE_MS)) || recorded(DROPPED, route, id);
        if (!background.draws()) return undefined;
        // Even reading the request takes time, so nothing starts before the reply's last byte has gone.
        if (!c.var.signal.aborted) c.var.signal.addEventListener("abort", later);
        return undefined;
      }
      return proxy({ format, request, upstream, waits: !background, rate, signal: c.var.signal, timeoutMs });
    };
  }

  app.get("/health", (c) => c.json({ status: "ok" }));
  app.use(accessGuard(key));
  app.get("/metrics", async (c) =>
    c.text(await metrics.registry.metrics(), 200, { "content-type": metrics.registry.contentType }),
  );
  app.get("/openapi.json", (c) => c.json(openApiDescription()));
  app.get("/v1/models", (c) =>
    c.json({ object: "list", data: [{ id: upstream.name, object: "model", created: 0, owned_by: "howsure" }] }),
  );

  app.on("POST", ["/v1/ask", ...Object.keys(PROXIED)], admission(options.maxRequests, timeoutMs, metrics));
  const tooLarge = `The body is over this server's limit of ${maxBodyBytes} bytes.`;
  app.use(bodyLimit({ maxSize: maxBodyBytes, onError: (c) => errorResponse(c, 413, "too_large", tooLarge) }));

  app.use("/v1/ask", (_, next) => forAsk(next));
  app.post("/v1/ask", async (c) => {
    const asked = withRequest(settings, validate(askRequestSchema, await bodyOf(c), "The request"), maxN);
    const ms = deadlineMs ?? LONG_DEADLINE_MS;
    const late = () => new DOMException(`No result within the deadline of ${ms / 1000} s.`, "TimeoutError");
    const result = await withDeadline({ ms, late, signal: c.var.signal }, (signal) => ask({ ...asked, signal }));
    return Response.json(recorded(result, c.req.path));
  });
  for (const [route, format] of Object.entries(PROXIED)) app.post(route, proxyRoute(route, format));

  app.notFound((c) => errorResponse(c, 404, "not_found", `There is no route ${c.req.method} ${c.req.path}.`));
  app.onError((error, c) => {
    if (error instanceof HowsureError)
      return errorResponse(c, ["input", "unsupported"].includes(error.code) ? 400 : 502, error.code, error.message);
    return error.name === "TimeoutError"
      ? errorResponse(c, 504, "deadline", error.message)
      : errorResponse(c, 500, "internal", messageOf(error));
  });
  return app;
}

async function bodyOf(c: Context<Env>): Promise<unknown> {
  const body = tryParseJson(await c.req.text());
  if (body === undefined) throw inputError("The body is not valid JSON.");
  return body;
}
