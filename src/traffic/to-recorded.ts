import { toAttachments } from "../attachments/attach.js";
import { toModel } from "../calls/to-model.js";
import type { Exchange } from "../core/conversation.js";
import { holdsFunction } from "../core/method.js";
import { questionIn } from "../questions/row.js";
import { toSchema } from "../questions/schema.js";
import { withSystemOption } from "../questions/system.js";
import { type AskOptions, settingsOf } from "../rater/options.js";
import type { KeptResult, RowRecord } from "../records/record.js";
import { defined } from "../util/lists.js";
import { hasPrompt, kindOf } from "./kinds.js";

import { isLasting, type KeptExchange, type Recorded, VERSION } from "./recorded.js";

/** What the door that an exchange came through knows of it. */
export interface Seen extends Pick<Recorded, "id" | "replyId" | "route" | "settings"> {
  options: AskOptions;
  exchange?: Exchange;
  /** What the application was told. */
  rating: (KeptResult & Pick<Recorded, "claims">) | { error: string; code: string };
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
    claims: rating.claims?.map(({ text, start, end, source }) => ({ text, start, end, source })),
    readings: setup?.pins.panel && record?.readings,
    // A user's own function can't be stored, so its scores are like those of another tool.
    setup: setup && !holdsFunction(setup.method) ? setup : undefined,
  };
}

function keptOf({ headers: _, carried: __, ...kept }: Exchange): KeptExchange {
  return kept;
}
