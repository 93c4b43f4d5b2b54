import { expect, test } from "vitest";
import { carriedBy, partsOf } from "../../src/records/carried-centres.js";
import { useEmbedder } from "../../src/similar/embedder.js";
import { storedCentresOf } from "../../src/similar/stored.js";
import { tickets } from "../support/topics.js";

test("a sample's centres come back in any order of its rows, but not with a part lost or beside another draw", async () => {
  useEmbedder({ id: "none", embed: async () => undefined });
  const { stored } = await storedCentresOf(
    tickets(300).map(({ text, answer }) => ({ question: { question: text }, answer })),
  );
  const parts = partsOf(stored);
  const traces = [...parts, undefined].map((centres, index) => ({ centres, draw: { id: "a", place: index + 1 } }));
  expect(parts.length).toBeGreaterThan(1);
  expect(carriedBy(traces.toReversed())).toEqual(stored);
  expect(carriedBy(traces.slice(1))).toBeUndefined();
  expect(carriedBy([...traces, { draw: { id: "b", place: 1 } }])).toBeUndefined();
  expect(carriedBy([{ centres: partsOf(null)[0], draw: { id: "a", place: 1 } }])).toBeNull();
});
