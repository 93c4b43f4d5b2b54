import { Hono } from "hono";
import { HowsureError, messageOf } from "../core/errors.js";
import { inboxFigures, type KeptOpen, labelsIn } from "../inbox/labels.js";
import type { Rating } from "../rater/rate-reply.js";
import { admission, type Env } from "./admission.js";
import { PROXIED } from "./formats/routes.js";
import { accessGuard, errorResponse, sizeGuard } from "./guards.js";
import { labelRoutes } from "./label-routes.js";
import { createMetrics } from "./metrics.js";
import { openApiDescription } from "./openapi.js";
import { PASSED_ON, passOn } from "./passed-on.js";
import { usualPath } from "./paths.js";
import { askRoute, proxyRoute, type RatingOptions, type Watch } from "./rated-routes.js";
import { logLine, trafficWatch } from "./records.js";
import { askRequestSchema } from "./requests.js";
import { type ServedModel, servedModels, UnknownModel } from "./served.js";
import type { Rated } from "./telemetry.js";
import { wordingFor } from "./wording.js";

interface ServerOptions extends RatingOptions {
  models: ServedModel[];
  key?: string;
  /** Where exchanges are recorded, and their labels kept. */
  store?: KeptOpen;
  onRating(rating: Rating, about: Rated): void;
  /** Told of what the traffic as a whole shows, such as drift. */
  onWarning(message: string): void;
  log(line: string): void;
  maxRequests: number;
  maxBodyBytes: number;
}

export function createApp(options: ServerOptions): Hono<Env> {
  const { key, profiles, timeoutMs, background, maxBodyBytes, store } = options;
  const models = servedModels(options.models);
  const metrics = createMetrics(background?.size, store && (() => inboxFigures(store)));
  const names = models.all.map(({ upstream }) => upstream.name);
  const withWarnings = trafficWatch(profiles, names, metrics, options.onWarning);
  const watch: Watch = (rating, about) => {
    const watched = withWarnings(metrics.record(rating), about.model);
    options.onRating(watched, about);
    if (background && about.route in PROXIED) options.log(logLine(watched, about));
    return watched;
  };

  const app = new Hono<Env>({ getPath: usualPath });
  app.get("/health", (c) => c.json({ status: "ok" }));
  app.use(accessGuard(key));
  app.get("/metrics", async (c) => c.text(await metrics.text(), 200, { "content-type": metrics.registry.contentType }));
  app.get("/openapi.json", (c) => c.json(openApiDescription()));
  app.get("/v1/models", (c) =>
    c.json({ object: "list", data: names.map((id) => ({ id, object: "model", created: 0, owned_by: "howsure" })) }),
  );

  const admitted = admission(options.maxRequests, timeoutMs, metrics);
  for (const path of ["/v1/ask", ...Object.keys(PROXIED)]) app.post(path, admitted(path));
  for (const { method, path } of PASSED_ON) app.on(method, path, admitted(path.replace(/\{.*\}/, "")));
  app.post("*", sizeGuard(maxBodyBytes));
  app.route("/v1/labels", labelRoutes(store && labelsIn(store)));

  const forAsk = wordingFor(Object.keys(askRequestSchema.shape));
  app.post("/v1/ask", (_, next) => forAsk(next), askRoute(models, options, watch));
  for (const [path, format] of Object.entries(PROXIED))
    app.post(path, proxyRoute(path, format, models, options, watch));
  for (const route of PASSED_ON) app.on(route.method, route.path, passOn(route, models, timeoutMs));

  app.notFound((c) => errorResponse(c, 404, "not_found", `There is no route ${c.req.method} ${c.req.path}.`));
  app.onError((error, c) => {
    if (error instanceof UnknownModel) return errorResponse(c, 404, "model_not_found", error.message);
    if (error instanceof HowsureError)
      return errorResponse(c, ["input", "unsupported"].includes(error.code) ? 400 : 502, error.code, error.message);
    return error.name === "TimeoutError"
      ? errorResponse(c, 504, "deadline", error.message)
      : errorResponse(c, 500, "internal", messageOf(error));
  });
  return app;
}
