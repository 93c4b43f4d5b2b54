import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { SourceText } from "../../src/compare/source-text.js";
import { ask, evaluate, tune } from "../../src/index.js";
import { reportPage } from "../../src/report/page.js";
import { write } from "../support/files.js";
import { scripted } from "../support/models.js";
import { cli } from "../support/programs.js";
import { serve } from "../support/serve-for-test.js";
import { completion } from "../support/server.js";

function found(source, value) {
  const span = new SourceText(source).find(value);
  return span && source.slice(span.start, span.end);
}

describe("a value in its source", () => {
  test.each([
    ["Pay $2,300.00 now", 2300, "2,300.00"],
    ["Pay $2,300.00 now", "2300", "2,300.00"],
    ["Summe: 1.234,50 €", 1234.5, "1.234,50"],
    ["Total 1 250 000 kr", 1250000, "1 250 000"],
    ["TOTAL RM33.90", "33.90", "33.90"],
    ["Sales of 2.5 million", 2500000, "2.5 million"],
    ["Refund (45.00)", -45, "45.00"],
    ["Change -$5.20", -5.2, "-$5.20"],
    ["She has three dogs", 3, "three"],
    ["Pages 10-20", 20, "20"],
    ["VAT at 20 %", "20%", "20"],
    ["Qty 9, total 9.00", "9.00", "9.00"],
    ["Due 7 March 2025.", "2025-03-07", "7 March 2025"],
    ["Due March 7th, 2025.", "2025-03-07", "March 7th, 2025"],
    ["Fällig am 7. März 2025", "2025-03-07", "7. März 2025"],
    ["el 7 de marzo de 2025", "2025-03-07", "7 de marzo de 2025"],
    ["开票日期2025年3月7日", "2025-03-07", "2025年3月7日"],
    ["DATE:25/12/18 8:13", "2018-12-25", "25/12/18"],
    ["Sent 07-Mar-25", "2025-03-07", "07-Mar-25"],
    ["Sent 2025-03-07T10:00", "7 March 2025", "2025-03-07"],
    ["Sent 25/12/2018", 2018, "2018"],
    ["Role: C++ (senior)", "C++ (senior", "C++ (senior"],
    ["Role: C++ (senior)", "c++ (Senior)", "C++ (senior)"],
    ["at Miller’s Yard", "Miller's Yard", "Miller’s Yard"],
    ["One Oﬃce chair", "Office chair", "Oﬃce chair"],
    ["See deliv-\nery note 4", "delivery note", "deliv-\nery note"],
    ["发票由青山书店开具", "青山书店", "青山书店"],
    ["🙂 Cafe\u0301 Elm!", "Café Elm", "Cafe\u0301 Elm"],
    ["HAUPTSTRASSE 5", "Hauptstraße 5", "HAUPTSTRASSE 5"],
    ["Smith & Sons", "Smith and Sons", "Smith & Sons"],
    ["Tel 020 7946 0018", "02079460018", "020 7946 0018"],
    ["Ref INV-0012.", "inv 0012", "INV-0012"],
    ["Write to Ann@Elm.com.", "ann@elm.com", "Ann@Elm.com"],
    ["Agent 007", "007", "007"],
  ])("%j holds %j", (source, value, text) => expect(found(source, value)).toBe(text));

  test.each([
    ["Total: 1450 EUR", 45],
    ["Total: 14.50 EUR", 50],
    ["Total: 14.50 EUR", 14],
    ["Total: 14.50 EUR", "1450"],
    ["Total: $1,250", 1.25],
    ["Total: $1,250", 250],
    ["Total: $5", "€5"],
    ["It is -5 outside", 5],
    ["It is 5 outside", -5],
    ["Qty 2", "2.00"],
    ["Gate A45", 45],
    ["At 8:13 on 25/12/2018", 13],
    ["At 8:13 on 25/12/2018", 12],
    ["twenty-one days", 1],
    ["Sales rose 20%", "20 million"],
    ["Sold 20 units", "20%"],
    ["Weight 1.5 kg", "5 kg"],
    ["Weight 1.5 kg", "15 kg"],
    ["Due 17 March 2025", "2025-03-07"],
    ["Due 03/04/2024", "04/03/2024"],
    ["Due 1/11/2024", "11/1/2024"],
    ["Total 1 450 000", 450],
    ["Total 1 450 000", 450000],
    ["Sales of 3 million", 3],
    ["john.smith@x.com", "smith@x.com"],
    ["a.b@x.com", "ab@x.com"],
    ["x@foo.com.au", "x@foo.com"],
    ["Ref INV-2024-001", "INV-2024"],
    ["It is non-refundable", "refundable"],
    ["Annual report", "Ann"],
    ["Knows C++", "C"],
    ["Knows C", "C#"],
    ["Code AxB", "A.B"],
    ["Code AxB", ".*"],
    ["Ref INV-0012", "INV-001"],
    ["12 Elm Street", "12 Elm Street, Flat 4"],
    ["Pets are not allowed", "Pets are ... allowed"],
  ])("%j doesn't hold %j", (source, value) => expect(found(source, value)).toBeUndefined());

  test("an amount is found in any country's spelling, and its neighbour is not", () => {
    const locales = fc.constantFrom("en-US", "de-DE", "fr-FR", "de-CH", "en-IN");
    fc.assert(
      fc.property(fc.integer({ min: 1, max: 1e10 }), locales, (cents, locale) => {
        const written = (cents / 100).toLocaleString(locale, { minimumFractionDigits: 2 });
        expect(found(`Total: ${written} due`, cents / 100)).toBe(written);
        expect(found(`Total: ${written} due`, (cents + 1) / 100)).toBeUndefined();
      }),
      { seed: 1 },
    );
  });
});

describe("the fields of an answer", () => {
  const properties = {
    vendor: { type: "string" },
    total: { type: "number" },
    length: { type: "number" },
    kind: { enum: ["invoice", "receipt"] },
    paid: { type: "boolean" },
    note: { type: "string" },
    items: { type: "array", items: { type: "string" } },
  };
  const context = "Elm Ltd\n2 chairs\nTotal $2,300.00";
  const values = { vendor: "Elm Ltd", total: 2300, kind: "invoice", paid: true, note: "", items: ["chairs"] };
  const asking = (changes = {}) => ({
    model: scripted(() => JSON.stringify({ ...values, ...changes })),
    method: { read: "vote" },
    question: "Read the invoice.",
    schema: { type: "object", properties },
    context,
  });
  const sources = ({ fields }) =>
    Object.fromEntries(Object.entries(fields).flatMap(([path, one]) => ("source" in one ? [[path, one.source]] : [])));

  test("each says where it stands, unless that can't be checked", async () => {
    const result = await ask(asking({ length: 80 }));
    const places = { vendor: { start: 0, end: 7 }, total: { start: 24, end: 32 }, "items[0]": { start: 10, end: 16 } };
    expect(sources(result)).toEqual({ ...places, length: null });
    expect(result.confidence).toBe(1);
    expect(sources(await ask({ ...asking(), context: undefined }))).toEqual({});
  });

  test("with sourced, a value that every variant invents goes to review, whatever the threshold", async () => {
    for (const threshold of [undefined, 0, 0.5]) {
      const result = await ask({ ...asking({ total: 230 }), sourced: true, threshold });
      expect(result).toMatchObject({ confidence: 0, decision: "review" });
      expect(result.fields.total).toMatchObject({ confidence: 0, decision: "review", source: null });
      expect(result.fields.vendor.confidence).toBe(1);
    }
    expect((await ask({ ...asking(), sourced: true, threshold: 0.5 })).decision).toBe("accept");
  });

  test("with sourced and no context, the question is the source; with no schema, nothing is asked", async () => {
    const result = await ask({ ...asking(), question: context, context: undefined, sourced: true });
    expect(result.fields.vendor.source).toEqual({ start: 0, end: 7 });
    const plain = { ...asking(), schema: undefined, sourced: true };
    await expect(ask(plain)).rejects.toThrow("checks the fields of a schema");
    expect(plain.model.requests).toEqual([]);
  });

  test("tune keeps sourced in the profile, and the page shows the places", async () => {
    const rows = Array.from({ length: 60 }, (_, index) => ({
      question: `Read invoice ${index}.`,
      context: index % 4 === 0 ? "Elm Ltd <b>chairs</b>, total 17" : context,
      expected: { right: [{ total: index % 4 === 0 ? 17 : 2300 }] },
    }));
    const { model, schema } = asking();
    const options = { model, schema, method: { name: "auto", read: "vote" }, sourced: true };
    const { profile } = await tune(rows, { ...options, maxError: 0.1 });
    const decisions = await Promise.all(
      rows.slice(0, 2).map(({ expected: _, ...row }) => ask({ ...row, model, profile })),
    );
    expect(decisions).toMatchObject([
      { decision: "review", confidence: 0 },
      { decision: "accept", certified: true },
    ]);
    const run = await evaluate(rows, options);
    expect(reportPage(run)).toMatch(
      /15 answers have a claim or a value[\s\S]*not in the source:<\/b> <bdi>total: 2300/,
    );
    expect(reportPage(run)).toContain("Elm Ltd &#60;b&#62;chairs");
    expect(reportPage(run, { redact: true })).not.toMatch(/Elm|2300/);
  });

  test("the terminal shows each value's line", async () => {
    const server = await serve(() => completion(JSON.stringify({ vendor: "Oak Ltd", total: 2300 })));
    const files = ["--schema", write("s.json", JSON.stringify(asking().schema)), "--context", write("c.txt", context)];
    const { stdout } = await cli(["ask", "Read it.", ...files, "--sourced", ...server.flags, "--read", "vote"]);
    expect(stdout).toMatch(/vendor: "Oak Ltd".* 0% review, not in the source/);
    expect(stdout).toMatch(/total: 2300.*100% line 3: "2,300.00"/);
  });
});

test("every place of a value is found once, and those that are spelled as it is come first", () => {
  const source = new SourceText("9.000 each, 19.00 off. Total 9.00. Elm Road, ELM road");
  expect(source.findAll("9.00").map(({ start }) => start)).toEqual([29, 0]);
  expect(source.findAll("elm road").map(({ start }) => start)).toEqual([35, 45]);
});
