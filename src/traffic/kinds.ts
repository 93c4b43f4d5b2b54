// A service asks several things of several models. A kind is one of those, and a profile is made for one kind.
import { textOf } from "../core/conversation.js";
import { withoutAddress } from "../core/model.js";
import { plainTools, schemaPrint } from "../questions/same-schema.js";
import { hasSlots, slotsIn, tidyPrompt, unescapeSlots } from "../questions/slots.js";
import { clip, counted } from "../util/format.js";
import { fingerprint } from "../util/random.js";
import type { Recorded } from "./recorded.js";

type Request = Pick<Recorded, "route" | "model" | "asked" | "method" | "exchange" | "settings">;

const MONTHS = "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?";
const LATE_MONTHS = "sep(?:tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?";
const DAYS = "(?:mon|tue|wed|thu|fri|sat|sun)(?:day|sday|nesday|rsday|urday)?";
/** Numbers, dates and times. They change from day to day, and leave the task as it is. */
const PASSING = new RegExp(`\\d+(?:st|nd|rd|th)?|\\b(?:${MONTHS}|${LATE_MONTHS}|${DAYS}|[ap]m)\\b`, "gi");

export function systemPromptsOf({ asked, exchange }: Pick<Request, "asked" | "exchange">): string[] {
  const turns = exchange?.turns.filter(({ role }) => role === "system").map(textOf) ?? [];
  const messages = asked.messages?.filter(({ role }) => role === "system").map(({ content }) => content) ?? [];
  return [asked.system ?? "", ...turns, ...messages].filter(Boolean);
}

/** Whether the system prompt is this one, or fits it if it has slots. */
export function hasPrompt(request: Pick<Request, "asked" | "exchange">, system: string): boolean {
  const prompt = tidyPrompt(systemPromptsOf(request).join("\n\n"));
  return hasSlots(system) ? slotsIn(prompt, system) !== undefined : prompt === unescapeSlots(tidyPrompt(system));
}

/** The request alone decides it. If the reply did too, another model's replies could not be tested on the same rows. */
export function kindOf(request: Request, prompts = systemPromptsOf(request)): string {
  const { route, model, asked, method, exchange, settings } = request;
  const { type, choices, multiple, scale, instruction, schema, fields, answer } = asked;
  // A plain question's choices are its own, as in an exam, unless the server gave them.
  const labels = exchange || asked.sharedChoices ? choices : choices && true;
  const form = [
    type,
    labels,
    multiple,
    scale,
    instruction,
    schema,
    exchange?.schema && schemaPrint(exchange.schema),
    method.claims,
    answer !== undefined,
    fields,
  ];
  const lasting = prompts.map((prompt) => prompt.replace(PASSING, "0"));
  const tools = [exchange && plainTools(exchange.tools), exchange?.toolChoice];
  // The letter keeps a spreadsheet from reading it as a number.
  return `k${fingerprint(route, withoutAddress(model), form, lasting, tools, settings?.running).slice(0, 7)}`;
}

export interface Kind {
  kind: string;
  exchanges: number;
  route: string;
  model: string;
  /** The rest is of its newest exchange. */
  system?: string;
  fields?: string[];
  tools?: string[];
}

export function describeKind(newest: Recorded, exchanges: number): Kind {
  const { kind, route, model, exchange, asked } = newest;
  const schema = Object(exchange?.schema ?? asked.schema);
  return {
    kind,
    exchanges,
    route,
    model: withoutAddress(model),
    system: systemPromptsOf(newest).join("\n") || undefined,
    fields: schema.properties && Object.keys(schema.properties),
    tools: exchange?.tools.length ? exchange.tools.map(({ name }) => name) : undefined,
  };
}

const KINDS_SHOWN = 12;

/** One line for each, the commonest first. */
export function kindsText(kinds: Kind[]): string {
  const lines = kinds.slice(0, KINDS_SHOWN).map(({ kind, exchanges, route, model, system, fields, tools }) => {
    const facts = [
      counted(exchanges, "exchange"),
      model,
      route,
      system ? `system prompt "${clip(system.replace(/\s+/g, " "), 70)}"` : "no system prompt",
      fields && `fields ${clip(fields.join(", "), 50)}`,
      tools && `tools ${clip(tools.join(", "), 50)}`,
    ];
    return `  ${kind}: ${facts.filter(Boolean).join("; ")}`;
  });
  const more = kinds.length > KINDS_SHOWN ? [`  and ${counted(kinds.length - KINDS_SHOWN, "more kind")}`] : [];
  return [...lines, ...more].join("\n");
}
