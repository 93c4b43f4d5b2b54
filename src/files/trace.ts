import { deflateRawSync, inflateRawSync } from "node:zlib";
import { LIMITS } from "../core/limits.js";
import { fingerprint } from "../core/random.js";
import type { Setup } from "../records/setup.js";
import { setupSchema } from "../records/setup.js";

// A trace is one cell of text that a spreadsheet leaves alone: "t1:TAG:RAW SCORE:SETUP". The tag names the setup, which is
// written out only the first time that it comes up.

export interface Trace {
  tag: string;
  raw: number;
  /** The setup, compressed. */
  packed?: string;
}

const TRACE = /^t1:([\da-f]{16}):([\d.e-]+)(?::([\w-]+))?$/;

export function traceText({ tag, raw, packed }: Trace): string {
  return ["t1", tag, raw, ...(packed ? [packed] : [])].join(":");
}

export function parseTrace(cell: string): Trace | undefined {
  const [, tag, raw, packed] = TRACE.exec(cell) ?? [];
  return tag && Number(raw) <= 1 ? { tag, raw: Number(raw), packed } : undefined;
}

/** Returns a function that gives each row's trace, in the order that the rows are written. */
export function traceWriter(): (setup: Setup, raw: number) => string {
  let last = { json: "", tag: "" };
  return (setup, raw) => {
    const json = JSON.stringify(setup);
    if (json === last.json) return traceText({ tag: last.tag, raw });
    last = { json, tag: fingerprint(json) };
    return traceText({ tag: last.tag, raw, packed: deflateRawSync(json).toString("base64url") });
  };
}

/** Undefined if it was changed or cut short. */
export function unpackSetup({ tag, packed = "" }: Trace): Setup | undefined {
  try {
    const json = inflateRawSync(Buffer.from(packed, "base64url"), { maxOutputLength: 2 * LIMITS.size }).toString();
    return fingerprint(json) === tag ? setupSchema.parse(JSON.parse(json)) : undefined;
  } catch {
    return undefined;
  }
}
