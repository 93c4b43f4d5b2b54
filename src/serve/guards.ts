import { createHash, timingSafeEqual } from "node:crypto";
import type { Context, MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { errorBody } from "./formats/routes.js";

export function errorResponse(
  c: Context,
  status: number,
  code: string,
  message: string,
  headers?: HeadersInit,
): Response {
  return Response.json(errorBody(c.req.path, status, code, message), { status, headers });
}

export function sizeGuard(maxSize: number): MiddlewareHandler {
  const message = `The body is over this server's limit of ${maxSize} bytes.`;
  const limit = bodyLimit({ maxSize, onError: (c) => errorResponse(c, 413, "too_large", message) });
  return (c, next) => {
    // A body without a length is counted and put in a copy of the request, and Node's adapter gives one that can't be copied.
    if (c.req.header("content-length") === undefined) {
      const { url, method, headers, body } = c.req.raw;
      c.req.raw = new Request(url, { method, headers, body, duplex: "half" } as RequestInit);
    }
    return limit(c, next);
  };
}

export function isLoopback(host: string): boolean {
  return /^(?:localhost|127(?:\.\d{1,3}){3}|::1|\[::1\])$/i.test(host);
}

/**
 * With a key, only those who have it get in. Without one, only programs on this machine do: a browser marks a
 * page's requests with an Origin, and one that was tricked by DNS still sends the page's own name as the Host.
 */
export function accessGuard(key: string | undefined): MiddlewareHandler {
  const digest = (text: string) => createHash("sha256").update(text).digest();
  return async (c, next) => {
    const { req } = c;
    if (key !== undefined) {
      const offered = [
        req.header("authorization")?.replace(/^Bearer /i, ""),
        req.header("x-api-key"),
        req.header("api-key"),
      ];
      if (!offered.some((one = "") => timingSafeEqual(digest(one), digest(key))))
        return errorResponse(
          c,
          401,
          "invalid_api_key",
          "Send this server's key as a bearer token, x-api-key or api-key.",
        );
    } else if (req.header("origin") !== undefined || !isLoopback((req.header("host") ?? "").replace(/:\d+$/, ""))) {
      return errorResponse(
        c,
        403,
        "forbidden",
        "Without a key, this server answers only programs on its own machine, and no web page.",
      );
    }
    // A page can post a form anywhere without asking, but not JSON. Cancelling takes no body, and an id that no page knows.
    const hasBody = req.method === "POST" && !/^\/v1\/responses\/[^/]+\/cancel$/.test(req.path);
    if (hasBody && !/^application\/json\b/i.test(req.header("content-type") ?? "")) {
      return errorResponse(c, 415, "unsupported_media_type", "Send the body as application/json.");
    }
    await next();
  };
}
