import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { completed, createFinder, likeliestPlaces } from "../../src/page/browser/marks.js";
import { allParts, NO_EDITS, partsOf } from "../../src/page/browser/parts.js";
import { search } from "../../src/page/browser/search.js";
import { typedNumber } from "../../src/page/browser/typed.js";
import { checkLabel } from "../../src/page/check-label.js";
import { strikeOut, verdictsOn } from "../../src/review/answers/claims.js";
import { shapeOf } from "../../src/review/shape.js";
import { INVOICE } from "./examples.js";

function typed(answer, schema, texts, more = {}) {
  const root = partsOf(answer, { shape: shapeOf([answer], schema), schema }, { ...NO_EDITS, texts, ...more });
  const problems = allParts(root).flatMap(({ steps, problem }) => (problem ? `${steps.join(".")} ${problem}` : []));
  return problems.length > 0 ? problems : root.edited;
}

test.each([
  ["1,234.50", 1234.5],
  ["1.234,50", 1234.5],
  ["13,5", 13.5],
  ["RM 7.00", 7],
  ["-€7.25", -7.25],
  ["1.250", 1.25],
  ["1,250", undefined],
  ["12345678901234567890", "12345678901234567890"],
  ["0.12345678901234567", undefined],
  ["3 or 4", undefined],
])("%j is typed for the number %j", (text, value) => expect(typedNumber(text).value).toBe(value));

describe("a form with a schema", () => {
  const invoice = {
    shop: { name: "Oak" },
    date: "2024-03-18",
    items: [
      { name: "a", count: 1 },
      { name: "b", count: 2 },
    ],
    total: 3,
  };

  test.each([
    [{ '["total"]': "" }, ["total can't be empty"]],
    [{ '["items",1,"count"]': "2.5" }, ["items.1.count must be a whole number"]],
    [{ '["items",1,"name"]': " " }, ["items.1.name can't be empty"]],
    [{ '["date"]': "2024-02-30" }, ["date must be a date, such as 2024-12-31"]],
    [{ '["shop","name"]': "" }, { ...invoice, shop: null }],
    [{ '["total"]': "12345678901234567890" }, { ...invoice, total: "12345678901234567890" }],
  ])("takes %j as %j", (texts, outcome) => expect(typed(invoice, INVOICE, texts)).toEqual(outcome));

  test("names the item that is wrong after an earlier one was removed", () => {
    const problems = typed(invoice, INVOICE, { '["items",1,"count"]': "0" }, { removed: ['["items",0]'] });
    expect(problems).toEqual(["items.1.count must be at least 1"]);
  });

  test("takes a new key of a map, a tuple by its places, and a tree that refers to itself", () => {
    const node = {
      type: "object",
      properties: { name: { type: "string" }, kids: { type: "array", items: { $ref: "#/$defs/node" } } },
    };
    const properties = {
      taxes: { type: "object", additionalProperties: { type: "number" } },
      spot: { type: "array", prefixItems: [{ type: "string" }, { type: "number" }] },
      tree: { $ref: "#/$defs/node" },
    };
    const texts = {
      '["taxes","vat"]': "7",
      '["taxes","old"]': "",
      '["spot",0]': "5",
      '["spot",1]': "5",
      '["tree","kids",0,"name"]': "b",
    };
    const added = { '["taxes"]': ["vat"], '["tree","kids"]': [0] };
    expect(
      typed({ taxes: { old: 1 }, tree: { name: "a" } }, { type: "object", properties, $defs: { node } }, texts, {
        added,
      }),
    ).toEqual({
      taxes: { vat: 7 },
      spot: ["5", 5],
      tree: { name: "a", kids: [{ name: "b" }] },
    });
  });

  test("holds for a program that posts its answer too", () => {
    const form = { kind: "fields", schema: INVOICE };
    expect(checkLabel(JSON.stringify(invoice), form)).toEqual(invoice);
    expect(() => checkLabel({ ...invoice, date: "soon" }, form)).toThrow("date must be a date");
    const calls = { kind: "calls", shape: { type: "string" }, tools: [{ name: "bill", schema: INVOICE }] };
    for (const answer of ['{"total": ', "bill", [{ name: "bill", arguments: {} }], [{ name: "pay", arguments: {} }]])
      expect(() => checkLabel(answer, calls)).toThrow(/choose its tool|can't be empty|no tool/);
  });
});

test.each([
  ["mr d", "MR D.I.Y. (JOHOR) SDN BHD"],
  ["Lot one, 5 JALAN KPB 6,", "Lot one, 5 JALAN KPB 6, 43300 SELANGOR"],
  ["MR D.I.Y. (JO", "MR D.I.Y. (JOHOR) SDN BHD"],
  ["ALAN", undefined],
  ["43300 SELANGOR", undefined],
])("%s is carried on from the source", (text, whole) => {
  expect(completed(text, ["MR D.I.Y. (JOHOR) SDN BHD\nLOT 1, 5 JALAN KPB 6,\n43300 SELANGOR"])).toBe(whole);
});

test("a line item's wrong value is not marked on another item's line", () => {
  const items = [
    { name: "rope", count: 7 },
    { name: "tent", count: 7 },
  ];
  const [text, find] = ["rope 6\ntent 7", createFinder()];
  const root = partsOf(items, { shape: shapeOf([items]) }, NO_EDITS);
  const places = [...likeliestPlaces(root, text, (field) => find(text, field))];
  expect(Object.fromEntries(places.map(([{ steps }, { start }]) => [steps, start]))).toEqual({
    "0,name": 0,
    "1,name": 7,
    "1,count": 12,
  });
});

test("a new label among numbers is a number, and among words it stays text", () => {
  const form = (...values) => ({
    kind: "choice",
    isOpen: true,
    choices: values.map((value) => ({ label: `${value}`, value })),
  });
  expect(["1", 1, "01", "n/a"].map((label) => checkLabel(label, form(3, 4)))).toEqual([1, 1, "01", "n/a"]);
  expect(checkLabel("1", form("a"))).toBe("1");
});

test("an answer that nobody touched is saved as it came", () => {
  const answers = fc
    .dictionary(fc.string(), fc.jsonValue({ maxDepth: 3 }))
    .map((one) => JSON.parse(JSON.stringify(one)));
  const isKept = (answer, other) => partsOf(answer, { shape: shapeOf([other, answer]) }, NO_EDITS).edited === answer;
  fc.assert(fc.property(answers, answers, isKept), { seed: 1, numRuns: 50 });
});

test.each([
  ["trasnfer", ["transfer_fee", "pending_transfer"]],
  ["pendng", ["pending_transfer"]],
  ["exxchange rat", ["exchange_rate"]],
  ["exchanging", ["exchange_rate"]],
  ["pin", ["pin_blocked"]],
  ["level_13", []],
])("a search for %j finds %j", (query, found) => {
  const labels = ["exchange_rate", "level_12", "pending_transfer", "pin_blocked", "transfer_fee"];
  expect(
    search(
      labels.map((label) => ({ label, value: label })),
      query,
    ).map(({ label }) => label),
  ).toEqual(found);
});

describe("claims", () => {
  const spanIn = (answer) => (text) => ({ start: answer.indexOf(text), end: answer.indexOf(text) + text.length });

  test.each([
    ["1. Aa.\n2. Bb. [1]\n3. Cc.\n\nNext:\n1. Dd.", ["Bb."], "1. Aa.\n2. Cc.\n\nNext:\n1. Dd."],
    ["1) Aa.\r\n\r\n2) Bb.\r\n\r\n3) Cc. Dd.", ["Aa.", "Dd."], "1) Bb.\r\n\r\n2) Cc."],
    ["- **Aa.**\n- Bb.", ["Aa."], "- Bb."],
    ["Aa. Bb. Cc.", ["Bb."], "Aa. Cc."],
    ["1. Aa.", ["Aa."], ""],
  ])("%j without %j is %j", (answer, gone, rest) => expect(strikeOut(answer, gone.map(spanIn(answer)))).toBe(rest));

  test("one that is a part of another gets its own verdict, and a rewritten one is not called wrong", () => {
    const item = {
      answer: "It is red\nIt is red and old",
      claims: [{ text: "It is red" }, { text: "It is red and old" }],
    };
    const verdicts = (label) => verdictsOn(item, label).map(({ verdict }) => verdict);
    expect(verdicts("It is red and old")).toEqual(["wrong", "right"]);
    expect(verdicts("It is red, and ancient")).toEqual(["right", "rewritten"]);
  });
});
