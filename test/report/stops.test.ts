import fc from "fast-check";
import { expect, test } from "vitest";
import { share } from "../../src/cli/values.js";
import { evaluate, summarize } from "../../src/index.js";
import { runOfRecords } from "../../src/records/to-run.js";
import { stopsOf, tallyOf, thresholdText } from "../../src/report/stops.js";
import { scoredRows } from "../../src/report/summary.js";
import { reportText } from "../../src/report/tables.js";
import { methodView } from "../../src/report/views.js";
import { scripted, stating } from "../support/models.js";
import { madeRun, refusing, rowsOf, runOf, times } from "./support.js";

const viewOf = (run) => methodView(run, scoredRows(run), 0, summarize(run));
const accepted = ({ rows }) => rows.filter(({ outcomes }) => outcomes[0][0].decision === "accept").length;

const longWinded = () =>
  scripted((prompt) => {
    const row = Number(/Item (\d+)/.exec(prompt)[1]);
    const text = stating(prompt, "cobalt", [80, 90, 95][row % 3]);
    return { text, usage: { inputTokens: 10, outputTokens: 100 + 50 * row } };
  });
const sourced = (options) =>
  evaluate(
    times(12, (row) => ({
      question: `Bill ${row}`,
      context: `Total ${row % 4 ? 23 : 17}`,
      expected: { total: 23 },
      group: row % 4,
    })),
    {
      model: () => '{"total": 23}',
      schema: { type: "object", properties: { total: { type: "number" } } },
      method: { name: "auto", read: "vote" },
      sourced: true,
      ...options,
    },
  );

test.each([
  ["refusals", (options) => runOf(rowsOf(20), { model: refusing(), ...options }), [12, 9]],
  [
    "stated confidences whose ties are broken",
    (options) => runOf(rowsOf(12), { model: longWinded(), method: { name: "auto", read: "stated" }, ...options }),
    [12, 8, 4],
  ],
  ["values without a source", sourced, [9]],
])("with %s, every stop counts what that threshold accepts", async (_, run, counts) => {
  const { stops, overall } = viewOf(await run({}));
  expect(overall.passed).toEqual(counts);
  const decided = await Promise.all(stops.thresholds.map((threshold) => run({ threshold })));
  expect(decided.map(accepted)).toEqual(counts);
});

test("a value without a source is not taken for a threshold", async () => {
  expect(reportText(summarize(await sourced({})))).not.toMatch(/accept/);
  expect(reportText(summarize(await sourced({ threshold: 0.5 })))).toMatch(/accepts 75% of the answers/);
});

test("under a profile, a row whose confidence was not read never passes", () => {
  const unread = { confidence: 0.5, correct: true, confidenceUnread: true, decision: "review" };
  const run = madeRun(10, {
    auto: (row) => (row < 3 ? unread : { confidence: 0.4, correct: true, decision: "accept" }),
  });
  expect(viewOf({ ...run, bound: { maxError: 0.1, certainty: 0.9 } }).overall.passed).toEqual([7]);
  expect(viewOf(run).overall.passed).toEqual([10, 3]);
});

test("scored rows keep what a threshold depends on: how they were read, and whether they were calibrated", async () => {
  const setup = { method: { name: "auto", read: "stated" } };
  const stopsFor = async (rawConfidence) => {
    const result = { answer: "a", confidence: 0.89998, rawConfidence };
    const record = { question: { question: "Which?" }, result, setup, label: { verdict: true } };
    return viewOf(await runOfRecords([record])).stops.thresholds;
  };
  expect([await stopsFor(0.89998), await stopsFor(0.5)]).toEqual([[0.9], [0.8]]);
});

test("stops rise, can be typed as percentages, and count the rows at or above them", () => {
  const confidence = fc.oneof(
    fc.double({ min: 0, max: 1, noNaN: true }),
    fc.nat(1000).map((part) => part * 0.001),
  );
  const rows = fc.array(fc.record({ confidence, correct: fc.boolean(), isBarred: fc.boolean() }), {
    maxLength: 1500,
    size: "max",
  });
  const holds = (candidates) => {
    const stops = stopsOf({ scale: "raw" }, candidates);
    const { thresholds } = stops;
    const open = candidates.filter(({ isBarred }) => !isBarred);
    const passing = thresholds.map((threshold) => open.filter(({ confidence }) => confidence >= threshold));
    expect(tallyOf(candidates, stops, 1)).toMatchObject({
      passed: passing.map(({ length }) => length),
      wrongPassed: passing.map((some) => some.filter(({ correct }) => !correct).length),
    });
    expect(passing[0] ?? []).toHaveLength(open.length);
    expect(thresholds).toEqual([...new Set(thresholds)].sort((a, b) => a - b));
    expect(thresholds.map((one) => share(thresholdText(one)))).toEqual(thresholds);
  };
  fc.assert(fc.property(rows, holds), { seed: 1, numRuns: 20 });
});
