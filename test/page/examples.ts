import { dirname, join } from "node:path";
import { parseLines, read } from "../support/files.js";
import { howsure, LABELS, REFUND, shop, shopProxy } from "../support/shop.js";

const object = (properties, required = Object.keys(properties)) => ({ type: "object", properties, required });

export const INVOICE = {
  ...object({
    shop: { anyOf: [object({ name: { type: "string" } }), { type: "null" }] },
    date: { type: "string", format: "date" },
    items: { type: "array", items: { $ref: "#/$defs/Item" } },
    total: { type: "number" },
  }),
  $defs: { Item: object({ name: { type: "string" }, count: { type: "integer", minimum: 1 } }) },
};

const TRACK = { name: "track", parameters: object({ parcel: { type: "string" } }) };
const GIF = "data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==";

/** A sample of a service that sorts tickets with pictures, and makes refunds with tools. */
export async function mixedSample() {
  const { rating, store } = await shopProxy(await shop(), "small");
  const tools = [REFUND, TRACK].map((one) => ({ type: "function", function: one }));
  const picture = [
    { type: "text", text: "Ticket 1" },
    { type: "image_url", image_url: { url: GIF } },
  ];
  const call = { id: "a", type: "function", function: { name: "track", arguments: '{"parcel":"P-1"}' } };
  const looked = [
    { role: "assistant", content: null, tool_calls: [call] },
    { role: "tool", tool_call_id: "a", content: "Lost" },
  ];
  await rating("chat", {
    model: "small",
    messages: [{ role: "user", content: picture }],
    howsure: { choices: LABELS },
  });
  await rating("chat", { model: "small", tools, messages: [{ role: "user", content: "Refund 1" }, ...looked] });
  await rating("chat", { model: "small", tools, messages: [{ role: "user", content: "Refund 2" }] });
  const sample = join(dirname(store), "sample.jsonl");
  await howsure("sample", store, "-n", "3", "-o", sample);
  return { store, sample, rows: parseLines(read(sample)) };
}
