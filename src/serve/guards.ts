import { createHash, timingSafeEqual } from "node:crypto";
import type { MiddlewareHandler } from "hono";

/** An error in OpenAI's form, which its clients know how to raise. */
export function errorResponse(status: number, code: string, message: string, headers?: HeadersInit): Response {
  const type = status < 500 ? "invalid_request_error" : "server_error";
  return Response.json({ error: { message, type, code } }, { status, headers });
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
  return async ({ req }, next) => {
    if (key !== undefined) {
      const offered = req.header("authorization")?.replace(/^Bearer /i, "") ?? "";
      if (!timingSafeEqual(digest(offered), digest(key)))
        return errorResponse(401, "invalid_api_key", "Send this server's key as a bearer token.");
    } else if (req.header("origin") !== undefined || !isLoopback((req.header("host") ?? "").replace(/:\d+$/, ""))) {
      return errorResponse(
        403,
        "forbidden",
        "Without a key, this server answers only programs on its own machine, and no web page.",
      );
    }
    // A page can post a form anywhere without asking, but not JSON.
    if (req.method === "POST" && !/^application\/json\b/i.test(req.header("content-type") ?? "")) {
      return errorResponse(415, "unsupported_media_type", "Send the body as application/json.");
    }
    await next();
  };
}
