// An exchange of a live service, in the form that a store and a sample keep it.
import { z } from "zod";
import { toAttachments } from "../attachments/attach.js";
import { toModel } from "../calls/to-model.js";
import type { Exchange, Turn } from "../core/conversation.js";
import { inputError } from "../core/errors.js";
import { holdsFunction, type Method, share } from "../core/method.js";
import type { Attachment } from "../core/model.js";
import type { QuestionInput } from "../core/question-input.js";
import { validate } from "../core/validate.js";
import type { OwnSettings } from "../protocols/own-settings.js";
import { questionIn } from "../questions/row.js";
import { toSchema } from "../questions/schema.js";
import { withSystemOption } from "../questions/system.js";
import { type AskOptions, settingsOf } from "../rater/options.js";
import type { KeptResult, ModelReading, RowRecord } from "../records/record.js";
import { type Setup, setupSchema } from "../records/setup.js";
import { tryParseJson } from "../util/json.js";
import { defined } from "../util/lists.js";
import { hasPrompt, kindOf } from "./kinds.js";

const VERSION = 1;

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
  /** With a panel. */
  readings?: ModelReading[];
  setup?: Setup;
  /** Why there is no result. */
  failure?: { error: string; code: string };
}

/** What the door that an exchange came through knows of it. */
export interface Seen extends Pick<Recorded, "id" | "replyId" | "route" | "settings"> {
  options: AskOptions;
  exchange?: Exchange;
  /** What the application was told. */
  rating: KeptResult | { error: string; code: string };
  record?: Pick<RowRecord, "setup" | "readings">;
}

export function toRecorded({ options, exchange, rating, record, ...about }: Seen): Recorded {
  const { attach, schema, ...parts } = withSystemOption(questionIn(options), options.system, options.profile);
  const request = {
    version: VERSION,
    ...about,
    time: Date.now(),
    model: toModel(options.model).id,
    asked: defined({ ...parts, attach: attach && toAttachments(attach), schema: schema && toSchema(schema).json }),
    method: settingsOf({ ...options, profile: undefined }),
    seed: options.seed,
    hadProfile: options.profile && true,
    exchange: exchange && keptOf(exchange),
  } as const;
  const { system, slots } = options.profile?.task ?? {};
  const template = slots ? system : parts.systemTemplate;
  const kept = { ...request, kind: kindOf(request, template && hasPrompt(request, template) ? [template] : undefined) };
  if ("error" in rating) {
    // A provider's own words may quote a key, and the middleware never learns which text that is.
    const error = isLasting(rating.code) ? rating.error : `Its rating failed (${rating.code}).`;
    return { ...kept, failure: { error, code: rating.code } };
  }
  const { answer, confidence, rawConfidence, decision, fields, escalated, plain, confidenceUnread, unit } = rating;
  const setup = record?.setup;
  return {
    ...kept,
    result: { answer, confidence, rawConfidence, decision, fields, escalated, plain, confidenceUnread, unit },
    readings: setup?.pins.panel && record?.readings,
    // A user's own function can't be stored, so its scores are like those of another tool.
    setup: setup && !holdsFunction(setup.method) ? setup : undefined,
  };
}

/** Whether a failure with this code comes of the exchange itself, and not of a call. */
export function isLasting(code: string | undefined): boolean {
  return code === "input" || code === "unsupported";
}

function keptOf({ headers: _, carried: __, ...kept }: Exchange): KeptExchange {
  return kept;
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
