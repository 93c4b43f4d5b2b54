// An exchange of a live service, in the form that a store and a sample keep it.
import { z } from "zod";
import type { Exchange, Turn } from "../core/conversation.js";
import { inputError } from "../core/errors.js";
import { type Method, share } from "../core/method.js";
import type { Attachment } from "../core/model.js";
import type { QuestionInput } from "../core/question-input.js";
import type { Claim } from "../core/result.js";
import { validate } from "../core/validate.js";
import type { OwnSettings } from "../protocols/own-settings.js";
import type { KeptResult, ModelReading } from "../records/record.js";
import { type Setup, setupSchema } from "../records/setup.js";
import { tryParseJson } from "../util/json.js";

export const VERSION = 1;

/** The headers and the carried fields may hold keys. */
export type KeptExchange = Omit<Exchange, "headers" | "carried">;

export interface Recorded {
  version: typeof VERSION;
  id: string;
  /** The id that the provider gave its reply. */
  replyId?: string;
  /** When its rating ended, in milliseconds since 1970. */
  time: number;
  route: string;
  model: string;
  /** The same for the exchanges that one profile can cover. */
  kind: string;
  /** What the settings added to the conversation, such as labels. For a plain question, it is all of that question. */
  asked: QuestionInput;
  /** The settings of the method that were given, apart from a profile's. */
  method: Partial<Method>;
  seed?: number;
  hadProfile?: boolean;
  /** Absent for a plain question, and where the request could not be read. */
  exchange?: KeptExchange;
  settings?: OwnSettings;
  result?: KeptResult;
  /** A long answer's claims and their passages, for a person to judge. */
  claims?: Pick<Claim, "text" | "start" | "end" | "source">[];
  /** With a panel. */
  readings?: ModelReading[];
  setup?: Setup;
  /** Why there is no result. */
  failure?: { error: string; code: string };
}

/** Whether a failure with this code comes of the exchange itself, and not of a call. */
export function isLasting(code: string | undefined): boolean {
  return code === "input" || code === "unsupported";
}

const withFiles = (turns: Turn[], change: (file: Attachment) => unknown) =>
  turns.map(({ role, parts }) => ({
    role,
    parts: parts.map((part) =>
      part.type === "file" && part.attachment ? { ...part, attachment: change(part.attachment) } : part,
    ),
  }));

function mapFiles({ asked, exchange, ...rest }: Recorded, change: (file: Attachment) => unknown) {
  const attach = (asked.attach as Attachment[] | undefined)?.map(change);
  const turns = exchange && { exchange: { ...exchange, turns: withFiles(exchange.turns, change) } };
  return { ...rest, asked: { ...asked, ...(attach && { attach }) }, ...turns };
}

export function recordedText(recorded: Recorded): string {
  return JSON.stringify(mapFiles(recorded, (file) => ("base64" in file ? { ...file, base64: file.base64() } : file)));
}

const turnSchema = z.object({ role: z.string(), parts: z.array(z.looseObject({ type: z.string() })) });

const recordedSchema = z.looseObject({
  version: z.literal(VERSION),
  id: z.string(),
  time: z.number(),
  route: z.string(),
  model: z.string(),
  kind: z.string(),
  asked: z.looseObject({}),
  method: z.looseObject({}),
  exchange: z.looseObject({ turns: z.array(turnSchema), reply: turnSchema, tools: z.array(z.unknown()) }).optional(),
  result: z.looseObject({ confidence: share }).optional(),
  setup: setupSchema.optional(),
});

export function parseRecorded(text: string, what: string): Recorded {
  const value = tryParseJson(text);
  if (Object(value).version > VERSION) throw inputError(`${what} was recorded by a newer howsure.`);
  const stored = validate(recordedSchema, value, what) as unknown as Recorded;
  return mapFiles(stored, (file) => ("base64" in file ? { ...file, base64: () => file.base64 } : file)) as Recorded;
}
