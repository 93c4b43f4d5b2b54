import { expect, test } from "vitest";
import { readLabelled } from "../../src/files/labelled.js";
import { fixture } from "../support/files.js";

// XlsxWriter made these. Each has a title, a header in row 3 and a question in row 4.
const load = (name) => readLabelled(fixture(`sheet-${name}.xlsx`));

test.each([
  ["a logo beside the title", "logo"],
  ["a space in the sheet's very last cell", "far"],
])("%s makes no difference", async (_, name) =>
  expect(await load(name)).toEqual([{ question: "It leans red by 0.8", place: "row 4" }]),
);

test.each(["float", "cell"])("a picture among the rows (%s) is not left out in silence", (name) =>
  expect(load(name)).rejects.toThrow(/a picture or an embedded file in row 4/),
);
