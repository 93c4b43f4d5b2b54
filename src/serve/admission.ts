import type { HttpBindings } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import type { MiddlewareHandler } from "hono";
import { errorBody } from "./formats/routes.js";
import { errorResponse } from "./guards.js";
import type { Metrics } from "./metrics.js";

export type Env = { Bindings: HttpBindings; Variables: { signal: AbortSignal } };

/** A request holds its place until its last byte has gone, or its client has. Then its calls are cancelled. */
export function admission(maxRequests: number, timeoutMs: number, metrics: Metrics) {
  let active = 0;
  return (route: string): MiddlewareHandler<Env> =>
    async (c, next) => {
      const { incoming, outgoing } = c.env;
      const finish = metrics.startRequest(route);
      outgoing.once("close", () => finish(outgoing.writableFinished ? outgoing.statusCode : 499));
      if (active >= maxRequests)
        return errorResponse(c, 429, "overloaded", `This server takes ${maxRequests} requests at once.`, {
          "retry-after": "1",
        });
      const controller = new AbortController();
      active++;
      c.set("signal", controller.signal);
      const stalled = setTimeout(() => {
        if (incoming.complete || outgoing.headersSent) return;
        const body = errorBody(c.req.path, 408, "timeout", `The body did not arrive within ${timeoutMs / 1000} s.`);
        outgoing.writeHead(408, { "content-type": "application/json", connection: "close" }).end(JSON.stringify(body));
      }, timeoutMs);
      outgoing.once("close", () => {
        active--;
        clearTimeout(stalled);
        controller.abort();
      });
      await next();
      if (outgoing.writableEnded) c.res = RESPONSE_ALREADY_SENT;
    };
}
