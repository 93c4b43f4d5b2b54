import { describe, expect, test } from "vitest";
import { ask } from "../../src/index.js";
import { rateReply } from "../../src/rater/rate-reply.js";
import { codes, scripted } from "../support/models.js";

describe("a chat model as the judge", () => {
  const context = "The mill shut in 1931. It made flour.";
  const asked = {
    claims: true,
    question: "Tell me of the mill.",
    context,
    answer: "It shut in 1931. It made wool. It was red.",
  };
  const judging = (...replies) => ({ ...asked, model: scripted((_, { sample }) => replies[sample] ?? "") });

  test("each verdict goes to its own claim, with its passage", async () => {
    const result = await ask(judging("3. Not mentioned, 0.2\n**1.** supported, P1, 97%\n2: contradicted (P2) 95%"));
    expect(result.claims).toEqual([
      {
        text: "It shut in 1931.",
        start: 0,
        end: 16,
        verdict: "supported",
        confidence: 0.97,
        source: { start: 0, end: 22 },
      },
      {
        text: "It made wool.",
        start: 17,
        end: 30,
        verdict: "contradicted",
        confidence: expect.closeTo(0.05),
        source: { start: 23, end: 37 },
      },
      { text: "It was red.", start: 31, end: 42, verdict: "not-mentioned", confidence: 0.2, source: null },
    ]);
    expect([result.confidence, result.usage.calls]).toEqual([0.05, 1]);
  });

  test.each([
    "I can't assess these statements.",
    "",
    { text: "1. supported\n2. supported\n3. supported", finish: "refusal" },
    ...["supported, 10-20%", "Supported? No.", "supported: no", "supported | contradicted"].map((line) =>
      [1, 2, 3].map((number) => `${number}. ${line}`).join("\n"),
    ),
    "1. supported or contradicted\n2. partly supported\n3. supported, 140%",
  ])("no verdict is a failure, and no score: %j", async (reply) => {
    await expect(ask(judging(reply, reply))).rejects.toMatchObject({ code: "call-failed" });
  });

  test("the claims that a cut-off reply missed are asked about again", async () => {
    const options = judging(
      { text: "1. supported 90%\n2. supported 9", finish: "length" },
      "1. contradicted\n2. not supported",
    );
    expect((await ask(options)).claims.map(({ verdict }) => verdict)).toEqual([
      "supported",
      "contradicted",
      "not-mentioned",
    ]);
    expect(options.model.requests[1].messages[0].content).toContain('1. "It made wool."\n2. "It was red."\n\n');
  });

  test.each([
    ["supported, P1, 97%", 0.97],
    ["supported (P1 and P2) - 0.3", 0.3],
    ["supported | P1 | **30 %** |", 0.3],
    ["supported, 30% (P1)", 0.3],
    ["supported P1 Confidence: low", 0.3],
    ["supported, P1, 30,5 %", 0.305],
    ["supported, P1, 3/10", 0.3],
    ["supported, P1 says so, chance: 40%", 0.4],
    ["not mentioned, none, 10%", 0.1],
    ["contradicted, P2", 0],
  ])("%s is read with one call", async (line, confidence) => {
    const result = await ask({ ...judging(`1. ${line}`), answer: "It shut in 1931." });
    expect([result.confidence, result.usage.calls, codes(result)]).toEqual([confidence, 1, []]);
  });

  test.each([
    "supported",
    "supported, P1",
    "supported, P1, 7",
    "supported, P1, fairly sure",
    "supported, it shut in 1931",
  ])("%s is asked for its confidence once, and is half a vote without it", async (line) => {
    const rated = (second) => ask({ ...judging(`1. ${line}`, second), answer: "It shut in 1931.", threshold: 0.8 });
    expect(await rated("1. supported, P1, 90%")).toMatchObject({ confidence: 0.9, usage: { calls: 2 } });
    for (const result of [await rated(`1. ${line}`), await rated("")]) {
      expect(result).toMatchObject({ confidence: 0.5, decision: "review", usage: { calls: 2 } });
      expect(codes(result)).toEqual(["no-confidence"]);
    }
  });

  test("a table's row is one claim, and as sure as its weakest cell", async () => {
    const answer = "| Mill | Shut | Made |\n|---|---|---|\n| Elm | 1931 | wool |";
    const { claims } = await ask({ ...judging("1. supported P1 95%\n2. contradicted P2 10%"), answer });
    expect(claims).toMatchObject([{ text: "| Elm | 1931 | wool |", verdict: "contradicted", confidence: 0.1 }]);
  });

  test("every window of a long source is read, and windows that disagree are a conflict", async () => {
    const long = `The fee is 5 euros. ${"Nothing happened that day. ".repeat(1500)}The fee is 8 euros.`;
    const model = scripted((prompt) => {
      const [, name, fee] = /^(P\d+): "The fee is (\d)/m.exec(prompt) ?? [];
      return `1. ${name ? `${fee === "5" ? "supported" : "contradicted"} ${name} 100%` : "not mentioned"}`;
    });
    const [claim] = (await ask({ ...asked, model, context: long, answer: "The fee is 5 euros." })).claims;
    expect(claim).toMatchObject({
      verdict: "conflicting",
      confidence: 0.5,
      source: { start: 0 },
      conflict: { end: long.length },
    });
    expect(model.requests).toHaveLength(4);
  });

  test("a refusal has nothing to check, costs nothing, and is never accepted", async () => {
    const result = await ask({ ...judging(), answer: "I don't know.", threshold: 0 });
    expect(result).toMatchObject({ claims: [], confidence: 0, decision: "review", usage: { calls: 0 } });
    expect(codes(result)).toEqual(["nothing-to-check"]);
  });

  test("without a context, the other answers are the source, and one that refuses backs nothing", async () => {
    const answers = ["It shut in 1931.", "Shut 1931.", "Shut 1931.", "Shut 1948.", { text: "", finish: "refusal" }];
    const model = scripted((prompt, { purpose, sample }) =>
      purpose === "answer" ? answers[sample] : `1. ${prompt.includes("Shut 1931") ? "supported 100%" : "contradicted"}`,
    );
    const result = await ask({ model, claims: true, question: "Tell me of the mill.", n: 5 });
    expect(result).toMatchObject({
      answer: answers[0],
      confidence: 0.5,
      agreed: 2,
      claims: [{ verdict: "supported", source: null }],
    });
    expect(new Set(result.evidence.map(({ messages }) => messages[0].content)).size).toBe(5);
    expect(result.evidence[0].messages[0].content).not.toContain("few words");
  });

  test("an answer that was cut off is not rated", async () => {
    const model = scripted(() => ({ text: "It shut in 1931. It", finish: "length" }));
    expect(await ask({ ...asked, model, answer: undefined })).toMatchObject({
      answer: null,
      confidence: 0,
      decision: "review",
    });
  });

  test.each([
    [{ context: " " }, "context is empty"],
    [{ choices: ["a", "b"], answer: "a" }, "free text"],
    [{ method: "p-true" }, "whole replies"],
    [{ context: undefined, answer: undefined, n: 1 }, "other answers"],
    [{ judge: () => true }, "must be a model"],
    [{ answer: "It is so. ".repeat(501) }, "limit is 500"],
  ])("what can't be checked is refused: %#", async (change, message) => {
    await expect(ask({ ...judging(), ...change })).rejects.toThrow(message);
  });
});

describe("an application's reply", () => {
  const rated = (parts, options, tools = []) => {
    const turns = [{ role: "user", parts: [{ type: "text", text: "Who is owed?" }] }];
    const exchange = { turns, tools, reply: { role: "assistant", parts }, isComplete: true };
    return rateReply(() => exchange, { model: () => parts[0].text, ...options });
  };

  test("that only declines is never accepted, with claims or without", async () => {
    const parts = [{ type: "text", text: "That information is not in the documents provided." }];
    expect(await rated(parts, {})).toMatchObject({ code: "input" });
    expect(await rated(parts, { claims: true, context: "Ann is owed." })).toMatchObject({
      claims: [],
      decision: "review",
    });
  });

  test("that calls a tool gets no score with sourced, which could not check it", async () => {
    const parts = [{ type: "tool-call", name: "pay", arguments: '{"to":"Zed"}' }];
    expect(await rated(parts, { sourced: true }, [{ name: "pay" }])).toMatchObject({ code: "unsupported" });
  });
});
