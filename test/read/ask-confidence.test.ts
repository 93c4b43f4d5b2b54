import { expect, test } from "vitest";
import { ask, score, tune } from "../../src/index.js";
import { scripted } from "../support/models.js";

const TEAMS = { choices: ["billing", "shipping"], method: { read: "stated", n: 2 } };
const isFollowUp = ({ purpose }) => purpose === "stated confidence";
const late = (reply) => scripted((_, request) => (isFollowUp(request) ? reply : "Answer: shipping"));

test.each([
  ["Confidence: 30%", 0.3],
  ["30%", 0.3],
  ["I am 30% sure.", 0.3],
  ["Answer: shipping\nConfidence: 30%", 0.3],
  ["Answer: billing\nConfidence: 99%", 0.5],
  ["Hard to say.", 0.5],
])("a missing confidence is asked for once, and %j makes it %s", async (reply, confidence) => {
  const result = await ask({ question: "Who?", ...TEAMS, model: late(reply) });
  expect(result).toMatchObject({ answer: "shipping", confidence, usage: { calls: 4 } });
  expect(result.confidenceUnread).toBe(confidence === 0.5 || undefined);
});

test("a number that is only said again is no confidence", async () => {
  expect(
    (await ask({ question: "How many?", type: "number", method: TEAMS.method, model: () => "95" })).confidence,
  ).toBe(0.5);
});

const rows = Array.from({ length: 40 }, (_, row) => `Row ${row}`);
async function scored(questions, model) {
  const confidences = [];
  for await (const { result } of score(questions, { ...TEAMS, model })) confidences.push(result.confidence);
  return confidences;
}

test("a model that never gives one is soon asked no more", async () => {
  const model = late("Answer: shipping");
  expect(await scored(rows, model)).toEqual(rows.map(() => 0.5));
  expect(model.requests.filter(isFollowUp)).toHaveLength(7);
});

test("rows that get none don't keep later rows from being asked", async () => {
  const moody = () =>
    scripted((_, request) =>
      isFollowUp(request) && !/Row 1?\d\b/.test(request.messages[0].content) ? "Confidence: 80%" : "Answer: shipping",
    );
  const expected = rows.map((_, row) => (row < 20 ? 0.5 : 0.8));
  expect(await scored(rows, moody())).toEqual(expected);
  expect(await scored(rows.toReversed(), moody())).toEqual(expected.toReversed());
});

test("under a profile, the row goes to review however low the threshold is", async () => {
  const model = scripted(
    (_, { messages }) => `Answer: shipping${/Row/.test(messages[0].content) ? "\nConfidence: 40%" : ""}`,
  );
  const labelled = rows.map((question) => ({ question, expected: "shipping" }));
  const { profile } = await tune(labelled, { ...TEAMS, model, maxError: 0.2 });
  expect(await ask({ question: "Row 99", model, profile })).toMatchObject({ decision: "accept", certified: true });
  const unread = await ask({ question: "Another", model, profile });
  expect(unread).toMatchObject({ answer: "shipping", decision: "review", confidenceUnread: true });
  expect(unread.confidence).toBeLessThanOrEqual(0.5);
});
