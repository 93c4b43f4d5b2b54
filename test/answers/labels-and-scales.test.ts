import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { ask } from "../../src/index.js";
import { rateReply } from "../../src/rater/rate-reply.js";
import { read, scratch, write } from "../support/files.js";
import { replying, scripted, topTokens } from "../support/models.js";
import { cli } from "../support/programs.js";
import { serve } from "../support/serve-for-test.js";
import { completion, promptOf } from "../support/server.js";

const choices = ["billing", "shipping", "login", "terms and conditions"];
const votes = (form, ...replies) =>
  ask({ question: "?", ...form, model: replying(...replies), method: "sampling", n: replies.length });
const rated = (text, options) => {
  const turn = (role, text) => ({ role, parts: [{ type: "text", text }] });
  return rateReply(
    () => ({ turns: [turn("user", "?")], tools: [], reply: turn("assistant", text), isComplete: true }),
    options,
  );
};

describe("several labels", () => {
  const labels = (...replies) => votes({ choices, multiple: true }, ...replies);

  test.each([
    ["Answer: A, B, and C", ["billing", "shipping", "login"]],
    ["Answer: c and a,", ["billing", "login"]],
    ["Answer: B (5 V DC)", null],
    ["Answer: A and C, but not D", null],
    ['["login", "billing", "login"]', ["billing", "login"]],
    ["[shipping, billing]", ["billing", "shipping"]],
    ["Labels: terms and conditions and login", ["login", "terms and conditions"]],
    ["Answer:\n- B. shipping\n- C. login\n\nBoth are named.", ["shipping", "login"]],
    ["Answer: A because it is about money", null],
    ["Answer: None", []],
    ["[]", []],
    ["Answer: billing, weather", null],
    ["Answer: A or B", null],
    ["I cannot help with that.", null],
  ])("%j is %j", async (reply, answer) => expect((await labels(reply)).answer).toEqual(answer));

  test("the set and each label have a confidence, and a refusal backs none", async () => {
    const { answer, confidence, fields } = await labels("A, B", "B, A", "A", "none", "I don't know");
    expect([answer, confidence]).toEqual([["billing", "shipping"], 0.4]);
    expect(Object.values(fields)).toEqual([
      { answer: true, confidence: 0.6 },
      { answer: true, confidence: 0.4 },
      { answer: false, confidence: 0.8 },
      { answer: false, confidence: 0.8 },
    ]);
  });

  test("auto weights them by stated confidence, and an application's reply is rated", async () => {
    const model = () => "Answer: login; billing\nConfidence: 80%";
    expect(await rated("billing and login", { choices, multiple: true, model })).toMatchObject({
      answer: ["billing", "login"],
      confidence: 0.8,
    });
  });

  test("from a file to a certified profile", async () => {
    const server = await serve((body) =>
      completion(`Answer: ${/about (.*)\./.exec(promptOf(body))[1]}\nConfidence: 90%`),
    );
    const cells = ["billing;login", "shipping", "\"['login', 'shipping']\"", "none"];
    const rowOf = (_, row) =>
      `${row} is about ${["login and billing", "shipping", "shipping and login", "none"][row % 4]}.,${cells[row % 4]}`;
    const file = write("in.csv", `text,label\n${Array.from({ length: 24 }, rowOf).join("\n")}`);
    const [profile, output] = ["profile.json", "out.csv"].map((name) => join(scratch(), name));
    const tuning = ["tune", file, "--method", "auto", "--max-error", "20%", "-o", profile, "--json", ...server.flags];
    expect(await cli(tuning)).toMatchObject({ status: 2, stderr: expect.stringContaining("--multiple") });
    expect(JSON.parse((await cli([...tuning, "--multiple"])).stdout)).toMatchObject({
      metrics: { accuracy: 1 },
      fields: { login: { coverage: 1 } },
    });
    await cli(["score", file, "--profile", profile, "-o", output, ...server.flags]);
    expect(read(output).split("\n")[1]).toMatch(
      /""billing"",""login""\]",[\d.]+,accept,.*""shipping"":\{""answer"":false/,
    );
  });
});

describe("a scale", () => {
  test.each([
    ["On a scale of 1 to 5, I give it 4.", null],
    ["Answer: 3/5", 3],
    ["Rating: [[5]]", 5],
    ["It has 3 flaws. Score: 2 out of 5", 2],
    ["Answer: 2 (1 = poor, 5 = excellent)", 2],
    ["Answer: 4.0", 4],
    ...[
      "Answer: 3 or 4",
      "Answer: 3.5",
      "Answer: 7",
      "Answer: 10",
      "Answer: 0",
      "Answer: 4/10",
      "Answer: 8/2",
      "I cannot rate this.",
    ].map((reply) => [reply, null]),
  ])("%j is %s", async (reply, answer) => expect((await votes({ scale: "1-5" }, reply)).answer).toBe(answer));

  test("has a distribution and a mean", async () => {
    const result = await votes({ scale: [1, 5] }, "4", "4", "1", "I don't know");
    expect(result).toMatchObject({ answer: 4, confidence: 0.5, mean: 3, distribution: { length: 5 } });
    expect((await votes({ scale: "1-5" }, "I don't know")).mean).toBe(null);
  });

  test("reads the probabilities of the rating's own token", async () => {
    const tokens = [
      [
        ["It has", 0.9],
        ["~", 0.1],
      ],
      [
        [" 4", 0.99],
        [" 5", 0.01],
      ],
      [
        [" parts. Rating:", 0.9],
        ["~", 0.1],
      ],
      [
        [" 4", 0.5],
        [" 3", 0.4],
        ["4", 0.1],
      ],
    ].map(topTokens);
    const model = scripted(() => ({
      text: tokens.map(({ text }) => text).join(""),
      tokens: tokens.flatMap((one) => one.tokens),
    }));
    expect(await ask({ question: "Rate it.", scale: "1-5", model })).toMatchObject({
      answer: 4,
      confidence: 0.6,
      mean: 3.6,
    });
    expect(model.requests[0].messages[0].content).toMatch(/from 1 to 5\.\n\nRate it\.$/);
  });

  test("up to 10 is read from whole replies, since 10 starts like 1", async () => {
    const reply = {
      text: "10",
      tokens: [
        [
          ["1", 0.9],
          ["9", 0.1],
        ],
        [
          ["0", 0.9],
          [".", 0.1],
        ],
      ].flatMap((pairs) => topTokens(pairs).tokens),
    };
    expect(await ask({ question: "Rate it.", scale: "1-10", model: () => reply })).toMatchObject({
      answer: 10,
      method: { read: "vote" },
    });
  });

  test.each(["5-1", "1", "0-1000", "1.5-3"])("%j is refused", (scale) =>
    expect(votes({ scale }, "1")).rejects.toThrow("`scale`"),
  );

  test("from a file to a certified profile", async () => {
    const server = await serve((body) =>
      completion(`Answer: ${/worth (\d)/.exec(promptOf(body))[1]}\nConfidence: 90%`),
    );
    const file = write(
      "in.csv",
      `text,label\n${Array.from({ length: 24 }, (_, row) => `${row} is worth ${(row % 5) + 1},${(row % 5) + 1}.0`).join("\n")}`,
    );
    const [profile, output] = ["profile.json", "out.csv"].map((name) => join(scratch(), name));
    await cli(["tune", file, "--scale", "1-5", "--max-error", "20%", "-o", profile, ...server.flags]);
    await cli(["score", file, "--profile", profile, "-o", output, ...server.flags]);
    expect(read(output)).toMatch(/howsure_mean,howsure_trace\n.*\n1 is worth 2,2.0,2,[\d.]+,accept,,2,t2:/);
  });
});

test("a label that reads like a refusal is that label", async () => {
  const options = {
    choices: ["Supported", "Not enough information"],
    model: () => "Answer: Not enough information\nConfidence: 70%",
  };
  expect(await rated("Not enough information", options)).toMatchObject({
    answer: "Not enough information",
    confidence: 0.7,
  });
});

test.each([
  [{ choices: ["billing", "login"], multiple: true }, "Answer:\n- [ ] billing\n- [x] login", null],
  [{ choices: ["billing", "login"], multiple: true }, "Answer: billing (no), login (yes)", null],
  [{ choices: ["billing", "login"], multiple: true }, "Answer: billing (n/a), login", null],
  [{ scale: "1-5" }, "Answer: 4 (actually 2)", null],
  [{ scale: "1-5" }, "Answer: 4%", null],
  [{ type: "number" }, "Answer: 12 (thousand)", null],
])("a mark or a remark that changes the answer leaves it unread: %j %j", async (form, reply, answer) => {
  const result = await ask({ model: () => reply, question: "What is it?", ...form, method: "sampling" });
  expect(result.answer).toEqual(answer);
});
