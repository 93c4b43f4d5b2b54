// A store is JSON Lines: a header, and then one line for each event. Lines are only ever added.
import {
  closeSync,
  constants,
  existsSync,
  fdatasyncSync,
  ftruncateSync,
  openSync,
  readFileSync,
  writeSync,
} from "node:fs";
import { z } from "zod";
import { inputError, limitError, messageOf } from "../../core/errors.js";
import { parseStored } from "../../core/validate.js";
import { tryParseJson } from "../../util/json.js";
import { eventSchema } from "../state.js";
import { takeLock } from "./lock.js";

const FORMAT = "howsure-review";

const headerSchema = z.object({
  format: z.literal(FORMAT),
  version: z.literal(1),
  seed: z.int(),
  /** Digests of the rows' questions and answers, and of all their cells. */
  questions: z.string(),
  cells: z.string(),
});

/** An output's name, and its digest once it is in place. */
const outputSchema = z.object({ type: z.literal("output"), name: z.string(), digest: z.string().optional() });
/** More rows were drawn into the sample. These digests take the place of the header's. */
const grownSchema = z.object({ type: z.literal("grown"), questions: z.string(), cells: z.string() });
const entrySchema = z.union([eventSchema, outputSchema, grownSchema]);

export type Header = Omit<z.infer<typeof headerSchema>, "format" | "version">;
export type Entry = z.infer<typeof entrySchema>;

export interface Store {
  path: string;
  header: Header;
  entries: Entry[];
  /** The entries are on the disk when this returns. */
  add(...entries: Entry[]): void;
  close(): void;
}

/** Opens a store for this process alone. One that holds no label yet is started afresh, with `fresh` as its header. */
export function openStore(path: string, fresh: Header): Store {
  const unlock = takeLock(path);
  try {
    const saved = readStore(path);
    const kept = saved?.entries.some(({ type }) => type === "label") ? saved : undefined;
    const descriptor = openSync(path, constants.O_RDWR | constants.O_CREAT, 0o600);
    let length = kept?.length ?? 0;
    function write(lines: object[]): void {
      const bytes = Buffer.from(lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
      try {
        // This drops what a crash or a full disk left of a line.
        ftruncateSync(descriptor, length);
        if (writeSync(descriptor, bytes, 0, bytes.length, length) < bytes.length) throw new Error("the disk is full");
        fdatasyncSync(descriptor);
      } catch (error) {
        throw limitError(`Can't save to ${path}: ${messageOf(error)}.`);
      }
      length += bytes.length;
    }
    if (!kept) write([{ format: FORMAT, version: 1, ...fresh }]);
    const entries = kept?.entries ?? [];
    function add(...more: Entry[]): void {
      write(more);
      entries.push(...more);
    }
    const close = () => {
      closeSync(descriptor);
      unlock();
    };
    return { path, header: kept?.header ?? fresh, entries, add, close };
  } catch (error) {
    unlock();
    throw error;
  }
}

function readStore(path: string) {
  const bytes = existsSync(path) ? readFileSync(path) : Buffer.alloc(0);
  if (bytes.length === 0) return undefined;
  // A last line with no end was never acknowledged.
  const length = bytes.lastIndexOf("\n") + 1;
  const [first = "", ...lines] = bytes.toString("utf8", 0, length).split("\n").slice(0, -1);
  const header = parseStored(headerSchema, tryParseJson(first), FORMAT, path);
  const entries = lines.map((line, index) => {
    const { data } = entrySchema.safeParse(tryParseJson(line));
    if (!data) throw inputError(`Line ${index + 2} of ${path} is damaged. Restore the file from a copy.`);
    return data;
  });
  return { header, entries, length };
}
