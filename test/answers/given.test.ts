import { expect, test } from "vitest";
import { readGiven, withGiven } from "../../src/answers/given.js";
import { ask } from "../../src/index.js";
import { parseQuestion } from "../../src/questions/parse.js";

const asking = (form, setting = {}) => parseQuestion({ question: "What is it?", ...form }, setting);
const MOOD = { choices: ["positive", "negative"] };

test.each([
  [{}, "Answer: Lisbon", "Lisbon"],
  [{}, "It lies on the Tagus.\n**Answer:** Lisbon\nConfidence: 90%", "Lisbon"],
  [{}, "Lisbon lies on the Tagus.\nIt is old", "Lisbon lies on the Tagus.\nIt is old"],
  [MOOD, "Answer: B", "negative"],
  [MOOD, "The sentiment is **positive**.", "positive"],
  [MOOD, 'I would classify it as "negative", since it complains.', "negative"],
  [MOOD, "It is hard to say that it is positive or negative.", undefined],
  [MOOD, "I don't think it is positive.", undefined],
  [MOOD, "The review says:\n> It is positive.", undefined],
  [{ type: "boolean" }, "No, it is not.", false],
  [{ type: "number" }, "She buys 9 at $2.\nSo she pays $18.", 18],
  [{ type: "number" }, "Answer: 12\nConfidence: 30%", 12],
  [{ type: "number" }, "There are 12.\nProbability: 0.3", undefined],
  [{ scale: "1-5" }, "Well argued.\nRating: 4/5", 4],
])("for %j, %j is %j", (form, text, answer) => expect(readGiven(text, asking(form))).toEqual(answer));

test("a long answer stays whole, and a number's unit goes with the question", () => {
  expect(withGiven(asking({}, { claims: true }), "It is old.\nAnswer: Lisbon").given).toBe(
    "It is old.\nAnswer: Lisbon",
  );
  expect(withGiven(asking({ type: "number" }), "5 km")).toMatchObject({ given: 5, question: { givenUnit: "km" } });
  expect(() => withGiven(asking(MOOD), "so-so")).toThrow(/not one of the choices/);
});

test.each([
  ["text", "Answer: Lisbon", "Lisbon", 1],
  ["number", "5 km", "Answer: 5 kilometres", 1],
  ["number", "5 km", "Answer: 5 m", 0],
])("as %s, %j comes back unchanged, and %j backs it with %s", async (type, answer, reply, confidence) => {
  const method = { name: "sampling", group: "spelling" };
  expect(await ask({ question: "What?", type, answer, method, model: () => reply })).toMatchObject({
    answer,
    confidence,
  });
});
