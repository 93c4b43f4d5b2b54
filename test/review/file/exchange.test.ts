import { join } from "node:path";
import { expect, test } from "vitest";
import { openFile } from "../../../src/review/file/open.js";
import { withLabels } from "../../../src/sources/exchange-records.js";
import { readExchanges } from "../../../src/sources/labelled-exchanges.js";
import { fileToReview } from "../../../src/sources/store-snapshot.js";
import { openInput } from "../../../src/tables/input.js";
import { mixedSample } from "../../page/examples.js";
import { parseLines, read } from "../../support/files.js";
import { jsonLines, openReview } from "../support.js";

test("the labels of a sample of several kinds outlast a restart, and are graded as they were meant", async () => {
  const { sample, rows } = await mixedSample();
  const right = { "Ticket 1": "shipping", "Refund 2": [{ name: "refund", arguments: { order: 3 } }] };
  const first = await openReview(sample, { output: "out.csv" });
  await first.label((_, { row }) => right[row.question] ?? row.suggestion);
  first.close();
  const again = await openReview(sample, { output: "out.csv" });
  expect((await again.view()).outcome).toMatchObject({ read: 3, corrected: 1 });
  const records = await withLabels(await readExchanges(await openInput(again.output), {}));
  expect(Object.fromEntries(records.map(({ label }, row) => [rows[row].question, label]))).toMatchObject({
    "Ticket 1": { expected: { right: ["shipping"] } },
    "Refund 1": { verdict: true },
    "Refund 2": { verdict: false, fields: { order: false } },
  });
});

test("one kind of a sample can be labelled alone, and a store's own review has the pictures too", async () => {
  const { store, sample, rows } = await mixedSample();
  const { kind } = rows.find(({ question }) => question === "Ticket 1");
  const opened = await openReview(await fileToReview(sample, "", { kind }), { kind });
  expect((await opened.label(() => "billing")).map(({ row }) => row.question)).toEqual(["Ticket 1"]);
  await expect(openFile(sample, { kind: "other" })).rejects.toThrow(kind);
  const source = await openFile(await fileToReview(store, join(store, "..", "x.csv"), { kind }), { hasGoal: true });
  expect(source.items[0].files.map((file) => source.attachment(file).mediaType)).toEqual(["image/gif"]);
});

test("a field that was emptied is null in a sample's label, so that it is graded", async () => {
  const answer = { note: "made up", items: [{ name: "a", code: "made up" }] };
  const opened = await openReview(jsonLines([{ question: "Extract it", answer, expected: "" }]));
  await opened.label(() => ({ items: [{ name: "a" }] }));
  expect(parseLines(read(opened.output))[0].expected).toEqual({ note: null, items: [{ name: "a", code: null }] });
});
