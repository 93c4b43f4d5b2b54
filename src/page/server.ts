import { timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { type AddressInfo, isIPv6 } from "node:net";
import { hostname } from "node:os";
import { dirname, join } from "node:path";
import { getRequestListener } from "@hono/node-server";
import { Hono, type MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { inputError, messageOf, option } from "../core/errors.js";
import { LIMITS } from "../core/limits.js";
import type { Attachment } from "../core/model.js";
import { validate } from "../core/validate.js";
import type { Addresses, Seat } from "../review/store/format.js";
import { settledOrLate } from "../util/async.js";
import { seatsFor } from "./addresses.js";
import { THEME } from "./theme.js";
import { type Action, actionSchema, type Decision, type View } from "./view.js";

/** All that the page is served from. `reviewer` is the name of whoever asks, and is absent for a person alone. */
export interface Desk {
  /** Resolves when there is something to show. The page is answered after a moment in any case, and asks again. */
  ready(reviewer?: string): Promise<void>;
  /** An open page asks for this every second or two, with the row that it is `showing`, which a restart should leave it. */
  view(reviewer?: string, showing?: number): View;
  /** A label is safe when this resolves. An error's message is shown on the page. */
  act(action: Action, reviewer?: string): Promise<void>;
  /** Up to `count` of the reviewer's answers that match a search, the latest first. */
  answers(search: string, count: number, reviewer?: string): Decision[];
  file(row: number, position: number): Attachment | undefined;
}

type Env = { Variables: Seat };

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

/**
 * Another site's requests carry its own origin, or after a trick with DNS its own host. A shared page may have any name,
 * and a proxy may change the host, so there the browser's own word counts too.
 */
function isFromPage(header: (name: string) => string | undefined, isShared: boolean): boolean {
  const [host = "", origin] = [header("host"), header("origin")];
  if (!isShared)
    return /^(?:127\.0\.0\.1|localhost)(?::\d+)?$/.test(host) && (origin ?? `http://${host}`) === `http://${host}`;
  if (origin === undefined || header("sec-fetch-site") === "same-origin") return true;
  return [host, header("x-forwarded-host")].includes(origin.replace(/^https?:\/\//, ""));
}

function guard(seats: Seat[], isShared: boolean): MiddlewareHandler<Env> {
  return async (c, next) => {
    const offered = Buffer.from(c.req.path.split("/")[1] ?? "");
    const seat = seats.find(
      ({ token }) => offered.length === token.length && timingSafeEqual(offered, Buffer.from(token)),
    );
    if (!seat || !isFromPage((name) => c.req.header(name), isShared))
      return c.text("Open the whole address that howsure review printed.", 403);
    c.set("reviewer", seat.reviewer);
    c.set("token", seat.token);
    for (const [name, value] of Object.entries(HEADERS)) c.header(name, value);
    await next();
  };
}

function createApp(desk: Desk, seats: Seat[], isShared: boolean, onRequest: () => void) {
  const [script, style] = [built("page.js"), THEME + built("page.css")];
  async function view({ reviewer }: Seat, showing?: number) {
    onRequest();
    await settledOrLate(desk.ready(reviewer), PATIENCE_MS);
    return desk.view(reviewer, showing);
  }
  return new Hono<Env>()
    .use(guard(seats, isShared))
    .get("/:token", (c) => c.redirect(`${c.var.token}/`))
    .get("/:token/", (c) => c.html(HTML))
    .get("/:token/page.js", (c) => c.body(script, 200, { "content-type": "text/javascript; charset=utf-8" }))
    .get("/:token/page.css", (c) => c.body(style, 200, { "content-type": "text/css; charset=utf-8" }))
    .get("/:token/pdf/:name", async (c) => {
      const code = await pdfScript(c.req.param("name"));
      return code ? c.body(code, 200, { "content-type": "text/javascript; charset=utf-8" }) : c.notFound();
    })
    .get("/:token/view", async (c) => c.json({ view: await view(c.var, Number(c.req.query("showing"))) }))
    .get("/:token/answers", (c) => {
      const { search = "", count } = c.req.query();
      return c.json({ answers: desk.answers(search, Number(count) || 100, c.var.reviewer) });
    })
    .post("/:token/act", bodyLimit({ maxSize: 4 * LIMITS.size }), async (c) => {
      try {
        await desk.act(validate(actionSchema, await c.req.json(), "The request"), c.var.reviewer);
      } catch (error) {
        return c.json({ view: await view(c.var), notice: messageOf(error) }, 409);
      }
      return c.json({ view: await view(c.var) });
    })
    .get("/:token/files/:row/:position", (c) => {
      const attachment = desk.file(Number(c.req.param("row")), Number(c.req.param("position")));
      if (!attachment || !("base64" in attachment)) return c.notFound();
      return c.body(Buffer.from(attachment.base64(), "base64"), 200, { "content-type": attachment.mediaType });
    })
    .onError((error, c) => c.json({ notice: messageOf(error) }, 500));
}

export interface PageOptions {
  /** The names of a team. */
  reviewers?: string[];
  /** By default, loopback. */
  host?: string;
  port?: number;
  /** What an earlier run gave as `kept`. Its port is taken again if that is free. */
  before?: Addresses;
  onRequest?: () => void;
}

/** Each reviewer's address holds a token, without which nothing is served. */
export async function servePage(desk: Desk, { reviewers, host, port, before, onRequest = () => {} }: PageOptions = {}) {
  const seats = seatsFor(reviewers, before?.seats);
  const app = createApp(desk, seats, host !== undefined, onRequest);
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  const listen = async (on = 0) => once(server.listen(on, host || "127.0.0.1"), "listening");
  await (port === undefined ? listen(before?.port).catch(() => listen()) : listen(port)).catch((error) => {
    const flag = option(/^E(?:ADDRINUSE|ACCES)$/.test(error.code) ? "port" : "host");
    throw inputError(`Can't serve the page: ${messageOf(error)}. Choose another with ${flag}.`);
  });
  const bound = server.address() as AddressInfo;
  const name = ["0.0.0.0", "::"].includes(bound.address) ? hostname() : host || bound.address;
  const addresses = seats.map(({ token }) => `http://${isIPv6(name) ? `[${name}]` : name}:${bound.port}/${token}/`);
  const absent = before?.seats.filter((seat) => !seats.includes(seat)) ?? [];
  return {
    /** One for each reviewer, in their order. */
    addresses,
    address: addresses[0] as string,
    kept: { port: bound.port, seats: [...seats, ...absent] } satisfies Addresses,
    async close() {
      const idle = setInterval(() => server.closeIdleConnections(), 20);
      // A reply that is on its way may finish. A connection that a browser opened in advance is never idle.
      await settledOrLate(once(server.close(), "close"), 2 * PATIENCE_MS);
      clearInterval(idle);
      server.closeAllConnections();
    },
  };
}

/** One of the scripts of the PDF.js that is installed, for the page to draw PDFs with. Undefined for any other name. */
async function pdfScript(name: string): Promise<string | undefined> {
  if (!/^pdfjs[\w-]*\.mjs$/.test(name)) return undefined;
  const folder = dirname(createRequire(import.meta.url).resolve("unpdf/pdfjs"));
  return readFile(join(folder, name), "utf8").catch(() => undefined);
}
