import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { setImmediate } from "node:timers/promises";
import { getRequestListener } from "@hono/node-server";
import { inputError, messageOf } from "../../core/errors.js";
import { keptOpen } from "../../inbox/labels.js";
import { createApp } from "../../serve/app.js";
import { createBackground } from "../../serve/background.js";
import { isLoopback } from "../../serve/guards.js";
import { createRecorder, type RecordOptions } from "../../serve/recorder.js";
import { createTelemetry } from "../../serve/telemetry.js";
import { openService, type ServiceFlags } from "../open-service.js";
import { say, sayWarning, stopSignal } from "../terminal.js";

interface ServeFlags extends ServiceFlags, RecordOptions {
  port: number;
  host: string;
  deadline?: number;
  background?: number;
  maxN: number;
  maxRequests: number;
  maxBody: number;
}

/** A server answers many clients at once, so it allows more calls than a file's run does. */
const CONCURRENCY = 64;
/** A client's own request may ask for a long reply, so it gets more time than a variant does. */
const SILENCE_SECONDS = 300;
const GRACE_MS = 30_000;

export async function run(flags: ServeFlags): Promise<void> {
  const { port, host, maxN, maxRequests } = flags;
  const key = process.env.HOWSURE_SERVER_KEY || undefined;
  if (!key && !isLoopback(host))
    throw inputError(
      `Anyone who can reach ${host} could spend your model's key. Set HOWSURE_SERVER_KEY, which clients then send as theirs.`,
    );
  const recorder = createRecorder(flags, sayWarning);
  const { models, profiles } = await openService({ concurrency: CONCURRENCY, ...flags });
  recorder?.serves(profiles);
  await recorder?.check();
  const store = flags.record === undefined ? undefined : keptOpen(flags.record);

  const background = flags.background === undefined ? undefined : createBackground(flags.background, flags.seed);
  const telemetry = createTelemetry(process.env, sayWarning);
  const app = createApp({
    models,
    profiles,
    key,
    background,
    recorder,
    store,
    onRating: telemetry.report,
    onWarning: sayWarning,
    log: say,
    maxN,
    maxRequests,
    deadlineMs: flags.deadline === undefined ? undefined : flags.deadline * 1000,
    timeoutMs: (flags.timeout ?? SILENCE_SECONDS) * 1000,
    maxBodyBytes: Math.round(flags.maxBody * 1e6),
  });
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  // Longer than clients keep an idle connection, so that the server never closes one just as it is reused.
  server.keepAliveTimeout = 65_000;
  const stop = stopSignal();
  await once(server.listen({ port, host, backlog: 2048 }), "listening").catch((error) => {
    throw inputError(
      `Can't listen on ${host} port ${port}: ${error.code === "EADDRINUSE" ? "it is in use. Choose another with --port" : messageOf(error)}.`,
    );
  });
  say(
    `Listening on http://${host.includes(":") ? `[${host}]` : host}:${(server.address() as AddressInfo).port}/v1 for ${models.map(({ bare }) => bare.id).join(", ")}`,
  );

  if (!stop.aborted) await once(stop, "abort");
  server.close();
  const idle = setInterval(() => server.closeIdleConnections(), 100);
  const cutOff = setTimeout(() => server.closeAllConnections(), GRACE_MS + (flags.deadline ?? 30) * 1000);
  await once(server, "close");
  clearInterval(idle);
  clearTimeout(cutOff);
  // The server closes just before its last connections do, and those may still add a rating.
  await setImmediate();
  await background?.drain(AbortSignal.timeout(GRACE_MS));
  await store?.close();
  await recorder?.close();
  await telemetry.flush();
}
