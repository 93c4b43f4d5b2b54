import type { HttpBindings } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { withDeadline } from "../core/async.js";
import { HowsureError, inputError, messageOf } from "../core/errors.js";
import { tryParseJson } from "../core/json.js";
import type { Model } from "../core/model.js";
import { validate } from "../core/validate.js";
import { ask } from "../methods/ask.js";
import type { AskOptions } from "../methods/prepare.js";
import type { Rating } from "../methods/rate-reply.js";
import { rateReply } from "../methods/rate-reply.js";
import { watchDrift } from "../stats/drift.js";
import { proxyChat } from "./chat.js";
import { accessGuard, errorResponse } from "./guards.js";
import { createMetrics } from "./metrics.js";
import { openApiDescription } from "./openapi.js";
import { askRequestSchema, type ChatRequest, chatRequestSchema, checkN, withRequest } from "./requests.js";
import { upstreamOf } from "./upstream.js";

interface ServerOptions {
  settings: AskOptions;
  /** The model without its cache, for clients' own requests. */
  upstream: Model;
  key?: string;
  deadlineMs?: number;
  /** How long a client may take over its upload, and how long the upstream may be silent. */
  timeoutMs: number;
  onDrift(message: string): void;
  maxN: number;
  maxRequests: number;
  maxBodyBytes: number;
}

/** No reply is held back on this route, so by default it leaves room for a model that reasons for long. */
const ASK_DEADLINE_MS = 300_000;

const DRIFT_REMINDER_MS = 3_600_000;

type Env = { Bindings: HttpBindings; Variables: { signal: AbortSignal } };

export function createApp(options: ServerOptions): Hono<Env> {
  const { settings, key, deadlineMs, timeoutMs, maxN, maxRequests, maxBodyBytes } = options;
  const upstream = upstreamOf(options.upstream);
  const metrics = createMetrics();
  const app = new Hono<Env>();
  const drift = watchDrift(settings.profile);
  let active = 0;
  let lastSaid = -Infinity;

  /** Counts a rating, and adds a warning to it while the traffic differs from what the profile saw. */
  function recorded<T extends Rating>(rating: T): T {
    const plain: Rating = metrics.record(rating);
    if ("error" in plain || !plain.certified) return rating;
    const warning = drift(plain);
    metrics.drifting.set(warning ? 1 : 0);
    if (!warning) return rating;
    if (Date.now() - lastSaid > DRIFT_REMINDER_MS) {
      lastSaid = Date.now();
      options.onDrift(warning.message);
    }
    return { ...rating, warnings: [...plain.warnings, warning] };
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

  // A request holds its place until its last byte has gone, or its client has. Then its calls are cancelled.
  app.on("POST", ["/v1/ask", "/v1/chat/completions"], async (c, next) => {
    const { incoming, outgoing } = c.env;
    const finish = metrics.startRequest(c.req.path);
    outgoing.once("close", () => finish(outgoing.writableFinished ? outgoing.statusCode : 499));
    if (active >= maxRequests)
      return errorResponse(429, "overloaded", `This server takes ${maxRequests} requests at once.`, {
        "retry-after": "1",
      });
    const controller = new AbortController();
    active++;
    outgoing.once("close", () => {
      active--;
      controller.abort();
    });
    c.set("signal", controller.signal);
    const stalled = setTimeout(() => {
      if (incoming.complete || outgoing.headersSent) return;
      const error = {
        message: `The body did not arrive within ${timeoutMs / 1000} s.`,
        type: "invalid_request_error",
        code: "timeout",
      };
      outgoing
        .writeHead(408, { "content-type": "application/json", connection: "close" })
        .end(JSON.stringify({ error }));
    }, timeoutMs);
    outgoing.once("close", () => clearTimeout(stalled));
    await next();
    if (outgoing.writableEnded) c.res = RESPONSE_ALREADY_SENT;
  });
  app.use(
    bodyLimit({
      maxSize: maxBodyBytes,
      onError: () => errorResponse(413, "too_large", `The body is over the limit of ${maxBodyBytes} bytes.`),
    }),
  );

  app.post("/v1/ask", async (c) => {
    const asked = withRequest(settings, validate(askRequestSchema, await bodyOf(c), "The request"), maxN);
    const ms = deadlineMs ?? ASK_DEADLINE_MS;
    const late = () => new DOMException(`No result within the deadline of ${ms / 1000} s.`, "TimeoutError");
    const deadline = { ms, late, signal: c.var.signal };
    return Response.json(recorded(await withDeadline(deadline, (signal) => ask({ ...asked, signal }))));
  });

  app.post("/v1/chat/completions", async (c) => {
    const request = validate(chatRequestSchema, await bodyOf(c), "The request") as ChatRequest;
    checkN(request.n, maxN);
    const { signal } = c.var;
    const rating = { ...withRequest(settings, request.howsure ?? {}, maxN), deadlineMs, signal };
    const start = Date.now();
    return proxyChat({
      timeoutMs,
      request,
      upstream,
      signal,
      rate: async (exchange) => recorded(await rateReply(exchange, rating, Date.now() - start)),
    });
  });

  app.notFound((c) => errorResponse(404, "not_found", `There is no route ${c.req.method} ${c.req.path}.`));
  app.onError((error) => {
    if (error instanceof HowsureError)
      return errorResponse(["input", "unsupported"].includes(error.code) ? 400 : 502, error.code, error.message);
    return error.name === "TimeoutError"
      ? errorResponse(504, "deadline", error.message)
      : errorResponse(500, "internal", messageOf(error));
  });
  return app;
}

async function bodyOf(c: Context<Env>): Promise<unknown> {
  const body = tryParseJson(await c.req.text());
  if (body === undefined) throw inputError("The body is not valid JSON.");
  return body;
}
