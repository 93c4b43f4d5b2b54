import fc from "fast-check";
import { expect, test } from "vitest";
import { encodePair } from "../../../src/models/bleurt/scorer.js";

const encode = (text) => ({ ids: ["[CLS]", ...text, "[SEP]"] });
const shown = (...pair) => encodePair(encode, ...pair).ids.join("");

test("the reference goes first, and keeps the odd token", () => {
  expect(shown("abcd", "wxyz", 8)).toBe("[CLS]abc[SEP]wx[SEP]");
  expect(encodePair(encode, "ab", "z", 8).token_type_ids).toEqual([0, 0, 0, 0, 1, 1]);
});

test("a pair is cut as if the longer text lost one token at a time", () => {
  const text = fc.stringMatching(/^[a-z]{0,12}$/);
  const property = fc.property(text, text, fc.integer({ min: 3, max: 30 }), (reference, candidate, most) => {
    const [first, second] = [[...reference], [...candidate]];
    while (first.length + second.length + 3 > most) (first.length > second.length ? first : second).pop();
    expect(shown(reference, candidate, most)).toBe(`[CLS]${first.join("")}[SEP]${second.join("")}[SEP]`);
  });
  fc.assert(property, { seed: 1 });
});
