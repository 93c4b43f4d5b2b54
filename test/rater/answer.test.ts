import { expect, test } from "vitest";
import { ask } from "../../src/index.js";
import { createRater } from "../../src/rater/rater.js";
import { claiming, codes, scripted } from "../support/models.js";

const asked = { question: "Which?", choices: ["red", "blue"], method: { read: "stated" } };

test("a record says which model gave which reading, and how it was asked", async () => {
  const rater = createRater({ ...asked, model: claiming("one", ["red", 80]), panel: [claiming("two", ["blue", 60])] });
  const { readings, setup, result } = await rater.rate({});
  expect(readings).toEqual([
    { model: "one", reading: [{ answer: "red", probability: 0.8 }] },
    { model: "two", reading: [{ answer: "blue", probability: 0.6 }] },
  ]);
  expect([result.confidence, setup.pins.readers, setup.task.type]).toEqual([0.4, ["stated"], "choice"]);
});

test("where the dearer model fails, the first answer stands and goes to review", async () => {
  const escalate = scripted(() => Promise.reject(new Error("down")), { id: "dear" });
  const result = await ask({ ...asked, model: claiming("cheap", ["red", 60]), escalate, threshold: 0.9 });
  expect(result).toMatchObject({ answer: "red", decision: "review", escalated: false, usage: { calls: 2 } });
  expect(codes(result)).toContain("escalation-failed");
});

test("a question that fails says what its calls used", async () => {
  const model = scripted((_, { sample }) =>
    sample < 2 ? `Answer: A\nConfidence: 60%` : Promise.reject(new Error("down")),
  );
  await expect(ask({ ...asked, model })).rejects.toMatchObject({
    code: "call-failed",
    usage: { calls: 2, inputTokens: 20 },
  });
});
