// The way back: an application reads the labels of its exchanges, and adds those that it learns by itself.
import { inputError } from "../core/errors.js";
import { checkLabel } from "../page/check-label.js";
import { formOfExchange } from "../review/file/exchange.js";
import { factOf } from "../traffic/inbox-queue.js";
import * as stored from "../traffic/label-store.js";
import { auditsIn } from "../traffic/served-profiles.js";
import { type Database, fileIdentity } from "../traffic/store-file.js";
import type { Json } from "../util/json.js";
import { countIn } from "./queue.js";

export interface Labels {
  /** An exchange's latest label, by the id that its result had. Undefined while it has none. */
  get(id: string): Promise<stored.ExchangeLabel | undefined>;
  /** Up to 500 labels since a cursor, or from the start. A label that was changed comes again, as a new one. */
  after(cursor?: string): Promise<stored.LabelPage>;
  /** Adds what the application learned, which may teach and never certifies. Undefined if no such exchange is stored. */
  add(id: string, answer: Json): Promise<stored.ExchangeLabel | undefined>;
  close(): Promise<void>;
}

export interface KeptOpen {
  open(): Promise<Database>;
  close(): Promise<void>;
}

/** The store at a path. It is opened on first use, and again if its file was replaced. */
export function keptOpen(path: string): KeptOpen {
  let opened: { database: Promise<Database>; identity?: number } | undefined;
  async function close(): Promise<void> {
    const last = opened;
    opened = undefined;
    await last?.database.then((database) => database.close()).catch(() => undefined);
  }
  function open(): Promise<Database> {
    if (opened && opened.identity !== fileIdentity(path)) void close();
    opened ??= { database: stored.openForLabels(path), identity: fileIdentity(path) };
    opened.database.catch(close);
    return opened.database;
  }
  return { open, close };
}

/** The labels in a store of traffic, which a proxy, a middleware and an inbox may be using meanwhile. */
export function openLabels(path: string): Labels {
  return labelsIn(keptOpen(path));
}

export function labelsIn(store: KeptOpen): Labels {
  return {
    get: async (id) => stored.labelOf(await store.open(), id),
    after: async (cursor) => stored.labelsAfter(await store.open(), cursor),
    async add(id, answer) {
      if (answer == null) throw inputError("A label needs an answer.");
      const database = await store.open();
      const exchange = await stored.findExchange(database, id);
      const checked = exchange && checkLabel(answer, formOfExchange(exchange.recorded));
      return exchange && stored.addLabel(database, exchange, checked ?? null, "application", { by: "application" });
    },
    close: store.close,
  };
}

/** How the inbox stands, for a service's metrics. Undefined while its store can't be read. */
export async function inboxFigures(store: KeptOpen) {
  const read = (database: Database) => ({
    waiting: countIn(database, "waiting"),
    dropped: factOf(database, "dropped") ?? 0,
    audits: auditsIn(database),
  });
  return store
    .open()
    .then(read)
    .catch(() => undefined);
}
