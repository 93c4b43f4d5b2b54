import { PDFDocument } from "pdf-lib";
import { expect, test } from "vitest";
import { ask } from "../../src/index.js";
import { write } from "../support/files.js";
import { codes, scripted } from "../support/models.js";

const text = { type: "string" };
const read = (properties, answer, more = {}) =>
  ask({
    question: "Read it.",
    model: scripted(() => JSON.stringify(answer)),
    method: { read: "vote", n: 1 },
    schema: { type: "object", properties, $defs: { state: { enum: ["open", "shut"] } } },
    sourced: true,
    ...more,
  });
const state = { $ref: "#/$defs/state" };
const kind = (name, value) => ({ type: "object", properties: { kind: { const: name }, value } });

test.each([
  [{ a: state, b: text }, { a: "open", b: "open" }, ["b"]],
  [{ a: { anyOf: [state, { type: "null" }] }, b: { const: 7 }, c: {} }, { a: "shut", b: 7, c: 7 }, ["c"]],
  [{ a: { items: state }, b: { items: text } }, { a: ["open", "shut"], b: ["shut"] }, ["b[0]"]],
  [{ a: { prefixItems: [state, text] } }, { a: ["open", "shut"] }, ["a[1]"]],
  [{ a: { additionalProperties: state }, b: text }, { a: { door: "open" }, b: "shut" }, ["b"]],
  [{ a: { anyOf: [state, text] } }, { a: "ajar" }, ["a"]],
  [{ a: { anyOf: [kind("x", state), kind("y", text)] } }, { a: { kind: "y", value: "open" } }, ["a.value"]],
  [{ a: { anyOf: [kind("x", state), kind("y", text)] } }, { a: { kind: "x", value: "open" } }, []],
])("only a field's own enum or const excuses it from the source (%#)", async (properties, answer, missing) => {
  const { fields } = await read(properties, answer, { context: "Nothing here." });
  expect(Object.keys(fields).filter((path) => fields[path].source === null)).toEqual(missing);
});

async function pdf(...pages) {
  const document = await PDFDocument.create();
  for (const page of pages) document.addPage().drawText(page);
  return { attach: [write("bill.pdf", await document.save())] };
}

test("a page without text is named, and what may stand on it is neither passed nor called missing", async () => {
  const [properties, answer] = [
    { a: text, b: text },
    { a: "Elm", b: "Oak" },
  ];
  const partly = await pdf("Elm", "", "End");
  const result = await read(properties, answer, partly);
  expect(result).toMatchObject({ decision: "review", fields: { a: { confidence: 1 }, b: { confidence: 0 } } });
  expect(result.warnings.map(({ message }) => message).join()).toMatch(/no text on page 2 of \S*bill\.pdf/);
  const { fields } = await read(properties, answer, { ...partly, sourced: false });
  expect([fields.a.source, fields.b.source]).toEqual([{ start: 0, end: 3 }, undefined]);
  expect(codes(await read(properties, answer, await pdf("Elm", "Oak")))).not.toContain("unsearched-pages");
  await expect(read(properties, answer, await pdf("", ""))).rejects.toThrow(/pages 1, 2 of \S*bill\.pdf/);
}, 30_000);
