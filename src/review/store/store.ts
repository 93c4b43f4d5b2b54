import * as fs from "node:fs";
import type { z } from "zod";
import { inputError, limitError, messageOf } from "../../core/errors.js";
import { parseStored } from "../../core/validate.js";
import { isObject, type Json, tryParseJson } from "../../util/json.js";
import { type Entry, entrySchema, FORMAT, type Header, headerSchema, VERSION } from "./format.js";
import { takeLock } from "./lock.js";

export interface Contents {
  header: Header;
  entries: Entry[];
}

export interface Store extends Contents {
  path: string;
  /** The entries are on the disk when this returns. */
  add(...entries: Entry[]): void;
  close(): void;
}

/**
 * Opens a store for this process alone. One that holds no label yet is started afresh, with `fresh` as its header.
 * `migrate` gives the contents of one of version 1, from its lines.
 */
export function openStore(path: string, fresh: Header, migrate: (lines: (Json | undefined)[]) => Contents): Store {
  const unlock = takeLock(path);
  try {
    const { lines, length: saved } = readLines(path);
    const [first, ...rest] = lines;
    const isOld = isObject(first) && first.format === FORMAT && first.version === 1;
    const found = isOld ? migrate(lines) : lines.length > 0 ? parseContents(path, first, rest) : undefined;
    const kept = found?.entries.some(({ type }) => type === "label") ? found : undefined;
    const lasting = found?.entries.filter(({ type }) => type === "addresses" || type === "relabel") ?? [];
    const { header, entries } = kept ?? { header: fresh, entries: lasting };
    let length = kept && !isOld ? saved : replace(path, [header, ...entries]);
    const descriptor = fs.openSync(path, "r+");
    function add(...more: Entry[]): void {
      length += writeAt(descriptor, length, more, path);
      entries.push(...more);
    }
    function close(): void {
      fs.closeSync(descriptor);
      unlock();
    }
    return { path, header, entries, add, close };
  } catch (error) {
    unlock();
    throw error;
  }
}

function readLines(path: string) {
  const bytes = fs.existsSync(path) ? fs.readFileSync(path) : Buffer.alloc(0);
  // A last line with no end was never acknowledged.
  const length = bytes.lastIndexOf("\n") + 1;
  if (length === 0 && bytes.length > 0) throw inputError(`${path} is not a howsure review.`);
  return { lines: bytes.toString("utf8", 0, length).split("\n").slice(0, -1).map(tryParseJson), length };
}

function parseContents(path: string, first: unknown, lines: unknown[]): Contents {
  const header = parseStored(headerSchema, first, FORMAT, path, VERSION);
  return { header, entries: parseEntries(entrySchema, lines, path) };
}

/** The lines after the header. */
export function parseEntries<T>(schema: z.ZodType<T>, lines: unknown[], path: string): T[] {
  return lines.map((line, index) => {
    const { data } = schema.safeParse(line);
    if (!data) throw inputError(`Line ${index + 2} of ${path} is damaged. Restore the file from a copy.`);
    return data;
  });
}

/** Gives the number of bytes written. */
function writeAt(descriptor: number, position: number, lines: object[], path: string): number {
  const bytes = Buffer.from(lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
  try {
    // This drops what a crash or a full disk left of a line.
    fs.ftruncateSync(descriptor, position);
    if (fs.writeSync(descriptor, bytes, 0, bytes.length, position) < bytes.length) throw new Error("the disk is full");
    fs.fdatasyncSync(descriptor);
  } catch (error) {
    throw limitError(`Can't save to ${path}: ${messageOf(error)}.`);
  }
  return bytes.length;
}

/** A crash leaves the old file or the new one, and never half of either. */
function replace(path: string, lines: object[]): number {
  const descriptor = fs.openSync(`${path}.partial`, "w", 0o600);
  try {
    const length = writeAt(descriptor, 0, lines, path);
    fs.renameSync(`${path}.partial`, path);
    return length;
  } finally {
    fs.closeSync(descriptor);
  }
}
