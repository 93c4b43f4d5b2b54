import type { Context } from "hono";
import type { Exchange } from "../core/conversation.js";
import { codeOf } from "../core/errors.js";
import { validate } from "../core/validate.js";
import { settingsOnWire } from "../protocols/own-settings.js";
import { type AskOptions, withBudget } from "../rater/options.js";
import { failedRating, prepareReply, prepareRequest, type Rating, rateReply } from "../rater/rate-reply.js";
import { createRater } from "../rater/rater.js";
import { withDeadline } from "../util/async.js";
import type { JsonObject } from "../util/json.js";
import type { Env } from "./admission.js";
import type { Background } from "./background.js";
import type { Format } from "./formats/format.js";
import { modelNamed } from "./paths.js";
import { chooseProfile, type NamedProfile, withProfile } from "./profiles.js";
import { proxy } from "./proxy.js";
import type { Recorder } from "./recorder.js";
import { askRequestSchema, bodyOf, checkN, proxiedSchema, replyOptionsSchema, withRequest } from "./requests.js";
import type { ServedModels } from "./served.js";
import type { Rated } from "./telemetry.js";
import { variantHeaders } from "./upstream.js";
import { wordingFor } from "./wording.js";

export interface RatingOptions {
  /** Each request gets the one whose conditions it meets. */
  profiles: NamedProfile[];
  deadlineMs?: number;
  /** How long a client may take over its upload, and how long the upstream may be silent. */
  timeoutMs: number;
  /** With this, no reply waits for its score. */
  background?: Background;
  maxN: number;
  recorder?: Recorder;
}

/** Every rating passes through this, on its way to the client or in the background. */
export type Watch = <T extends Rating>(rating: T, about: Rated) => T;

/** Where no reply is held back, the default leaves room for a model that reasons for long. */
const LONG_DEADLINE_MS = 300_000;

const DROPPED = { code: "dropped", error: "The backlog of ratings is full." };

/** Passes a request on to its model, and rates the reply. */
export function proxyRoute(route: string, format: Format, models: ServedModels, options: RatingOptions, watch: Watch) {
  const { profiles, deadlineMs, timeoutMs, background, maxN, recorder } = options;
  const schema = proxiedSchema(format);
  const forProxy = wordingFor(Object.keys(replyOptionsSchema.shape), "howsure.");
  const shared = new Map(
    models.all.map(({ upstream, settings }) => [upstream, upstream.speaking(format.api, settings)]),
  );
  return async (c: Context<Env>) => {
    const whole = await bodyOf(c.req);
    const { howsure: own = {} } = validate(schema, whole, "The request");
    const { howsure: _, ...body } = whole as JsonObject;
    checkN(body.n, maxN);
    const { upstream } = models.named(modelNamed(c.req.raw, body));
    const [asked, start] = [forProxy(() => withRequest(shared.get(upstream) as AskOptions, own, maxN)), Date.now()];
    const request = { body, headers: c.req.header() };
    const ownId = recorder && crypto.randomUUID();
    async function rate(read: () => Exchange, id?: string) {
      const about = { route, id, model: upstream.name };
      const rated = (signal: AbortSignal, ms?: number) =>
        forProxy(async () => {
          let known: Exchange | undefined;
          const exchange = () => (known ??= { ...read(), headers: variantHeaders(request) });
          const choice = await chooseProfile(
            profiles,
            asked,
            (its) => prepareReply(exchange(), its),
            (its) => prepareRequest(exchange(), its),
          );
          const recording = recorder?.begin({ route, replyId: id, options: choice.options }, ownId);
          const limited = { ...choice.options, deadlineMs: ms, signal };
          const rating = choice.stamp(await rateReply(exchange, limited, Date.now() - start, recording?.rated));
          const seen =
            known && (() => ({ exchange: known, settings: settingsOnWire(format.api, body, known as Exchange) }));
          return watch((await recording?.end(rating, seen)) ?? rating, about);
        });
      if (!background) return rated(c.var.signal, deadlineMs);
      const later = () =>
        background.add((signal) => rated(signal, deadlineMs ?? LONG_DEADLINE_MS)) || watch(DROPPED, about);
      if (!background.draws()) return undefined;
      // Even reading the request takes time, so nothing starts before the reply's last byte has gone.
      if (!c.var.signal.aborted) c.var.signal.addEventListener("abort", later);
      return undefined;
    }
    const reply = await proxy({ format, request, upstream, waits: !background, rate, signal: c.var.signal, timeoutMs });
    // In the background a reply has no result to hold its id.
    if (ownId && reply.ok) reply.headers.set("x-howsure-id", ownId);
    return reply;
  };
}

/** Asks a question, as the library's `ask` does. */
export function askRoute(models: ServedModels, { profiles, deadlineMs, maxN, recorder }: RatingOptions, watch: Watch) {
  const ms = deadlineMs ?? LONG_DEADLINE_MS;
  const late = () => new DOMException(`No result within the deadline of ${ms / 1000} s.`, "TimeoutError");
  // A lone profile also says what is asked, so a question gets it whether or not it holds.
  const lone = profiles.length === 1 ? profiles[0] : undefined;
  return async (c: Context<Env>) => {
    const { model, ...request } = validate(askRequestSchema, await bodyOf(c.req), "The request");
    const { upstream, settings } = models.chosen(model);
    const asked = withRequest(settings, request, maxN);
    const { options, stamp } = lone
      ? withProfile(asked, lone)
      : await chooseProfile(profiles, asked, (its) => createRater(its).prepare(its));
    const recording = recorder?.begin({ route: c.req.path, options });
    const record = await withDeadline({ ms, late, signal: c.var.signal }, async (signal) =>
      createRater(await withBudget({ ...options, signal })).rate(options),
    ).catch(async (error) => {
      // A question that was refused was never asked.
      if (codeOf(error) !== "input") await recording?.end(failedRating(error));
      throw error;
    });
    recording?.rated(record);
    const result = stamp(record.result);
    return Response.json(watch((await recording?.end(result)) ?? result, { route: c.req.path, model: upstream.name }));
  };
}
