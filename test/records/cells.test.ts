import { expect, test } from "vitest";
import { answerPrint } from "../../src/records/prints.js";

test.each([
  [true, "WAHR"],
  [false, "FALSE"],
  [3.5, "3,5"],
  [1 / 3, "0.333333333"],
  [12, "12.0"],
  ["=SUM(A1)", "'=SUM(A1)"],
  ["two\nlines", "two\r\nlines "],
  [{ b: 1, a: ["x"] }, '{"a": ["x"], "b": 1}'],
  [null, ""],
])("a spreadsheet may save %j as %j", (answer, cell) => expect(answerPrint(cell)).toBe(answerPrint(answer)));

test.each([
  ["red", "blue"],
  [true, "false"],
  [1234567, "1234568"],
  ["5 mW", "5 MW"],
  [-3, "3"],
  ["red", ""],
])("%j changed to %j is noticed", (answer, cell) => expect(answerPrint(cell)).not.toBe(answerPrint(answer)));
