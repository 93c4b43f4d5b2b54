// A small service's model and its commands, all in this process.
import { readFileSync, writeFileSync } from "node:fs";
import { parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import { vi } from "vitest";
import { createProgram } from "../../src/cli/program.js";
import { openaiCompatible } from "../../src/index.js";
import { scratch } from "./files.js";
import { recordingProxy } from "./recording.js";
import { serve } from "./serve-for-test.js";
import { APIS, PATHS, WIRE } from "./three-apis.js";

export const LABELS = ["billing", "shipping"];
export const REFUND = {
  name: "refund",
  parameters: { type: "object", properties: { order: { type: "number" }, note: { type: "string" } } },
};

export const numberIn = (text) => Number(/(?:Ticket|Order|Refund) (\d+)/.exec(text)[1]);

/** The right reply to "Ticket 7", "Order 7" or "Refund 7". A refund of every fourth order is refused in words. */
export function rightReply(text, mistake = 0) {
  const number = numberIn(text);
  if (text.includes("Ticket ")) return { text: LABELS[(number + mistake) % 2] };
  if (text.includes("Order ")) return { text: JSON.stringify({ item: "lamp", count: number + mistake }) };
  return number % 4 === 3 ? { text: "Too late" } : { calls: [["refund", { order: number + mistake }]] };
}

/** "small" gets every fifth wrong, and "large" every tenth, as does "small" if told to be careful. Their variants then disagree. */
export function shop(override = () => undefined) {
  return serve((body, { request, raw }) => {
    const wire = WIRE[APIS.find((api) => request.url.endsWith(PATHS[api]))];
    const isVariant = /Reply with|Think step by step/.test(raw);
    const said = override({ body, raw, isVariant }) ?? replyTo(body, raw, isVariant);
    return said.status ? said : { json: { ...wire.whole(said), model: `${body.model}-1`, usage: undefined } };
  });
}

function replyTo({ model }, raw, isVariant) {
  if (raw.includes("First answer")) return { text: "No" };
  const isHard = numberIn(raw) % (model === "large" || raw.includes("careful") ? 10 : 5) === 0;
  const reply = rightReply(raw, Number(isHard && !isVariant));
  if (!isVariant || reply.calls || !raw.includes("Confidence")) return reply;
  const letter = new RegExp(`\\\\n([A-Z])\\. ${reply.text.replace(/\W/g, "")}\\\\n`).exec(raw)?.[1];
  return { text: `${reply.text.startsWith("{") ? "" : "Answer: "}${letter ?? reply.text}\nConfidence: 90%` };
}

/** What the service's model was asked for a reply of its own, and not for a variant. */
export const ownRequests = ({ requests }) =>
  requests.filter(({ raw }) => !/Reply with|Think step by step|First answer/.test(raw));

export function shopProxy(upstream, name, { profiles = [], record, ...settings } = {}) {
  const model = openaiCompatible({ model: name, baseURL: upstream.url, retries: 0 });
  const named = profiles.map((path) => ({ name: path, profile: JSON.parse(readFileSync(path, "utf8")) }));
  return recordingProxy(
    upstream,
    {},
    { models: [{ settings: { model, ...settings }, bare: model }], profiles: named, record },
  );
}

export const modelFlags = (upstream, name) => [
  "-m",
  name,
  "--base-url",
  upstream.url,
  "--retries",
  "0",
  "--cache-dir",
  scratch(),
];

/** Runs a command. It rejects with the command's error. */
export async function howsure(...args) {
  const output = { stdout: "", stderr: "" };
  const spies = Object.keys(output).map((name) =>
    vi.spyOn(process[name], "write").mockImplementation((text) => {
      output[name] += text;
      return true;
    }),
  );
  try {
    await createProgram().parseAsync(args.flat(), { from: "user" });
    return {
      ...output,
      status: process.exitCode ?? 0,
      json: args.flat().includes("--json") && JSON.parse(output.stdout),
    };
  } finally {
    process.exitCode = undefined;
    for (const spy of spies) spy.mockRestore();
  }
}

export const readCsv = (path) => parse(readFileSync(path), { columns: true, bom: true });

/** Edits a CSV file. `change` gives the cells to set in a row, or null to delete it. */
export function edit(path, change) {
  const rows = readCsv(path).flatMap((row, index) => {
    const cells = change(row, index);
    return cells === null ? [] : { ...row, ...cells };
  });
  writeFileSync(path, stringify(rows, { header: true, columns: [...new Set(rows.flatMap(Object.keys))] }));
}

export function rightLabel({ question }) {
  const { text, calls } = rightReply(question);
  return { expected: text ?? JSON.stringify(calls[0][1]) };
}

export const each = (from, count, send) => Promise.all(Array.from({ length: count }, (_, index) => send(from + index)));
