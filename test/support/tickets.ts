import { tune } from "../../src/index.js";
import { scripted } from "./models.js";

export const SCHEMA = {
  type: "object",
  properties: { summary: { type: "string" }, team: { enum: ["billing", "shipping"] } },
  required: ["summary", "team"],
};
export const TEMPLATE = "Today is {{date}}. Sort the ticket.";
export const onDay = (day) => `Today is 2026-12-${day}. Sort the ticket.`;
export const teamOf = (text) => (text.includes("refund") ? "billing" : "shipping");

let summaries = 0;
/** Always the right team, and never the same summary. */
export const sorted = (text) => ({ summary: `Summary ${++summaries}`, team: teamOf(text) });
export const sorter = () => scripted((prompt) => JSON.stringify(sorted(prompt)));

export const conversation = (system, content) => [
  { role: "system", content: system },
  { role: "user", content },
];

/** Labelled rows, each with the reply that the service gave. */
export const tickets = (systemOf = (row) => onDay(10 + (row % 3))) =>
  Array.from({ length: 40 }, (_, row) => {
    const text = `Ticket ${row} is about a ${row % 2 ? "refund" : "parcel"}.`;
    return {
      messages: conversation(systemOf(row), text),
      answer: sorted(text),
      expected: { summary: "Other words", team: teamOf(text) },
    };
  });

export const VOTES = { name: "auto", read: "vote", n: 2 };

export function tuneTickets(options = {}, rows = tickets()) {
  return tune(rows, {
    model: sorter(),
    schema: SCHEMA,
    fields: ["team"],
    system: TEMPLATE,
    method: VOTES,
    maxError: 0.1,
    ...options,
  });
}
