import { readFileSync } from "node:fs";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { expect, test } from "vitest";
import { readLabelled } from "../../src/files/labelled.js";
import { fixture, write } from "../support/files.js";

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

test.each([
  ["an id of 19 digits", '<c r="A4"><v>1712345678901234567</v></c>', "1712345678901234567"],
  ["a character past 16 bits", '<c r="A4" t="inlineStr"><is><t>&#128545;&#x20BB7;</t></is></c>', "😡𠮷"],
  [
    "a word with its reading",
    '<c r="A4" t="inlineStr"><is><t>漢字</t><rPh sb="0" eb="2"><t>カンジ</t></rPh></is></c>',
    "漢字",
  ],
])("%s is read exactly", async (_, cell, question) => {
  const [parts, path] = [unzipSync(readFileSync(fixture("sheet-far.xlsx"))), "xl/worksheets/sheet1.xml"];
  parts[path] = strToU8(strFromU8(parts[path]).replace(/<c r="A4".*?<\/c>/, cell));
  expect(await readLabelled(write("in.xlsx", zipSync(parts)))).toEqual([{ question, place: "row 4" }]);
});
