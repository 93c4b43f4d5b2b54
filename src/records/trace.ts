// A trace is the part of a record that has no column of its own, as one cell of text that a spreadsheet leaves alone:
// "t2:FACTS" or "t2:FACTS:SETUP", in base64url. Version 1, "t1:TAG:RAW SCORE:SETUP", has no other facts.
import { deflateRawSync, inflateRawSync } from "node:zlib";
import { z } from "zod";
import { concealed } from "../calls/addresses.js";
import { LIMITS } from "../core/limits.js";
import { share } from "../core/method.js";
import { tryParseJson } from "../util/json.js";
import { fingerprint } from "../util/random.js";
import { type Setup, setupSchema } from "./setup.js";

const factsSchema = z.object({
  /** Names the setup, which only some of the rows write out. It and the score are absent where a row has no result. */
  tag: z.string().optional(),
  raw: share.optional(),
  /** Hashes of the question, of the answer, and of the labels that the row had when it was written. */
  question: z.string().optional(),
  answer: z.string().optional(),
  labels: z.string().optional(),
  /** Its verdict is older than its answer, so it is about another one. */
  staleVerdict: z.boolean().optional(),
  /** A service recorded it, so its score is certified only together with its exchange. */
  recorded: z.boolean().optional(),
  escalated: z.boolean().optional(),
  confidenceUnread: z.boolean().optional(),
  unit: z.string().optional(),
  /** The answer and the score without similar rows and learned weights, where those had a part. */
  plain: z.object({ answer: z.json(), confidence: share }).optional(),
  /** In a sample: one part of the centres of the rows that were not drawn, and how many parts there are. */
  centres: z.object({ text: z.string(), parts: z.int() }).optional(),
  /** With a panel: each member's likeliest answers, with their shares. */
  members: z.array(z.array(z.tuple([z.json(), share]))).optional(),
  draw: z.object({ id: z.string(), place: z.int().min(1) }).optional(),
});

export interface Trace extends z.infer<typeof factsSchema> {
  /** The setup, compressed. */
  packed?: string;
}

export function traceText({ packed, ...facts }: Trace): string {
  return `t2:${Buffer.from(JSON.stringify(facts)).toString("base64url")}${packed ? `:${packed}` : ""}`;
}

/** Undefined if the cell is no trace, or was changed. */
export function parseTrace(cell: string): Trace | undefined {
  if (!cell) return undefined;
  const [, tag, raw, first] = /^t1:([\da-f]{16}):([\d.e-]+)(?::([\w-]+))?$/.exec(cell) ?? [];
  const [, text = "", packed = first] = /^t2:([\w-]+)(?::([\w-]+))?$/.exec(cell) ?? [];
  const facts = tag ? { tag, raw: Number(raw) } : tryParseJson(Buffer.from(text, "base64url").toString());
  const { data } = factsSchema.safeParse(facts);
  return data && { ...data, packed };
}

export function packSetup(setup: Setup): Required<Pick<Trace, "tag" | "packed">> {
  const json = JSON.stringify(setup);
  return { tag: fingerprint(json), packed: deflateRawSync(json).toString("base64url") };
}

/** Version 1 holds the models' whole addresses, which must not go on to a sample or a profile. */
const concealingIds = (key: string, value: unknown) =>
  (key === "model" || key === "id") && typeof value === "string" && value.includes("@http") ? concealed(value) : value;

/** Undefined if it was changed or cut short. */
export function unpackSetup({ tag, packed = "" }: Trace): Setup | undefined {
  try {
    const json = inflateRawSync(Buffer.from(packed, "base64url"), { maxOutputLength: 2 * LIMITS.size }).toString();
    return fingerprint(json) === tag ? setupSchema.parse(JSON.parse(json, concealingIds)) : undefined;
  } catch {
    return undefined;
  }
}
