import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { Hono, type MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { z } from "zod";
import { inputError, messageOf, option } from "../core/errors.js";
import { LIMITS } from "../core/limits.js";
import { validate } from "../core/validate.js";
import { settledOrLate } from "../util/async.js";
import { pdfScript } from "./pdf-js.js";
import type { Session } from "./session.js";
import { THEME } from "./theme.js";

const row = z.int().min(0);
const actionSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("label"), row, answer: z.json() }),
  z.object({ type: z.literal("undo"), row }),
  z.object({ type: z.enum(["unskip", "write", "stop"]) }),
]);

const HTML = `<!doctype html><html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1"><title>howsure review</title>
<link rel="icon" href="data:,"><link rel="stylesheet" href="page.css"><script type="module" src="page.js"></script>
<body><noscript>This page needs JavaScript.</noscript><div id="app"></div></body></html>`;

const HEADERS = {
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; frame-src 'self'; frame-ancestors 'self'; base-uri 'none'; form-action 'none'",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
  "cache-control": "no-store",
};

/** After this long, the page is told that there is nothing to show yet, and asks again. */
const PATIENCE_MS = 400;

const built = (name: string) => readFileSync(new URL(`../../dist/page/browser/${name}`, import.meta.url), "utf8");

/** Only the page itself gets in. Another site's requests carry its own origin, or after a trick with DNS its own host. */
function guard(token: string): MiddlewareHandler {
  return async (c, next) => {
    const [host = "", origin] = [c.req.header("host"), c.req.header("origin")];
    const offered = Buffer.from(c.req.path.split("/")[1] ?? "");
    const isOwn =
      /^(?:127\.0\.0\.1|localhost)(?::\d+)?$/.test(host) && (origin ?? `http://${host}`) === `http://${host}`;
    if (!isOwn || offered.length !== token.length || !timingSafeEqual(offered, Buffer.from(token)))
      return c.text("Open the whole address that howsure review printed.", 403);
    for (const [name, value] of Object.entries(HEADERS)) c.header(name, value);
    await next();
  };
}

function createApp(session: Session, token: string, onRequest: () => void): Hono {
  const [script, style] = [built("page.js"), THEME + built("page.css")];
  async function view() {
    onRequest();
    await settledOrLate(session.ready(), PATIENCE_MS);
    return session.view();
  }
  return new Hono()
    .use(guard(token))
    .get("/:token", (c) => c.redirect(`/${token}/`))
    .get("/:token/", (c) => c.html(HTML))
    .get("/:token/page.js", (c) => c.body(script, 200, { "content-type": "text/javascript; charset=utf-8" }))
    .get("/:token/page.css", (c) => c.body(style, 200, { "content-type": "text/css; charset=utf-8" }))
    .get("/:token/pdf/:name", async (c) => {
      const code = await pdfScript(c.req.param("name"));
      return code ? c.body(code, 200, { "content-type": "text/javascript; charset=utf-8" }) : c.notFound();
    })
    .get("/:token/view", async (c) => c.json({ view: await view() }))
    .post("/:token/act", bodyLimit({ maxSize: 4 * LIMITS.size }), async (c) => {
      try {
        await session.act(validate(actionSchema, await c.req.json(), "The request"));
      } catch (error) {
        return c.json({ view: await view(), notice: messageOf(error) }, 409);
      }
      return c.json({ view: await view() });
    })
    .get("/:token/files/:row/:position", (c) => {
      const { source } = session.opened;
      const file = source.items[Number(c.req.param("row"))]?.files?.[Number(c.req.param("position"))];
      const attachment = file === undefined ? undefined : source.attachment(file);
      if (!attachment || !("base64" in attachment)) return c.notFound();
      return c.body(Buffer.from(attachment.base64(), "base64"), 200, { "content-type": attachment.mediaType });
    })
    .onError((error, c) => c.text(messageOf(error), 500));
}

/** Serves the page on loopback. Its address holds a token, without which nothing is served. */
export async function servePage(session: Session, { port = 0, onRequest = () => {} } = {}) {
  const token = randomBytes(16).toString("hex");
  const app = createApp(session, token, onRequest);
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  await once(server.listen(port, "127.0.0.1"), "listening").catch((error) => {
    throw inputError(`Can't listen on port ${port}: ${messageOf(error)}. Choose another with ${option("port")}.`);
  });
  return {
    address: `http://127.0.0.1:${(server.address() as AddressInfo).port}/${token}/`,
    async close() {
      const idle = setInterval(() => server.closeIdleConnections(), 20);
      // A reply that is on its way may finish. A connection that a browser opened in advance is never idle.
      await settledOrLate(once(server.close(), "close"), 2 * PATIENCE_MS);
      clearInterval(idle);
      server.closeAllConnections();
    },
  };
}
