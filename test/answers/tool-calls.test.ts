import { expect, test } from "vitest";
import { TOOL_CALLS } from "../../src/answers/tool-calls.js";

const call = (name, city) => ({ name, arguments: { city } });

test("a label is a call or a list of calls, as a value or as JSON text", () => {
  const oslo = call("weather", "Oslo");
  expect([oslo, [oslo], JSON.stringify(oslo)].map(TOOL_CALLS.fromUser)).toEqual([[oslo], [oslo], [oslo]]);
  expect(["Oslo", { city: "Oslo" }].map(TOOL_CALLS.fromUser)).toEqual([undefined, undefined]);
});

test("calls are right with the same tools and arguments, in any order", () => {
  const right = [[call("weather", "Oslo"), call("time", "Lima")]];
  const answers = [right[0].toReversed(), [call("weather", "Lima"), call("time", "Oslo")], [right[0][0]]];
  expect(answers.map((answer) => TOOL_CALLS.isRight(answer, { right, question: {} }))).toEqual([true, false, false]);
});
