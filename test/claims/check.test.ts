import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { claimsOf } from "../../src/claims/split.js";
import { ask } from "../../src/index.js";
import { rateReply } from "../../src/rater/rate-reply.js";
import { codes, scripted } from "../support/models.js";

const split = (text) => claimsOf(text).map(({ start, end }) => text.slice(start, end));

describe("splitting an answer", () => {
  test.each([
    [["Dr. Ames joined Elm Inc. in May.", "She left in June."]],
    [["It opens at 9 a.m.", "The U.S. Navy owns it."]],
    [["J. R. Oak wrote No. 5 in Jan. 1990.", "It sold well."]],
    [["Am 3. Mai schloss die Mühle.", "Sie brannte ab."]],
    [["It weighs 2.5 kg.", "Version 3.10.2 costs $4.99."]],
    [['She said "It is shut."', "(It was not.)", "We left."]],
    [["The count was: 12.", "It rose later."]],
    [["मिल बंद है।", "दुकान खुली है।"]],
    [["The mill shut in 1931"]],
    [["The mill by the\nriver shut.", "It burned."]],
  ])("%j", (sentences) => expect(split(sentences.join(" "))).toEqual(sentences));

  test.each([
    ["Steps: 1. Boil water. 2. Add tea.", ["Boil water.", "Add tea."]],
    ["- Opens at nine\r\n- Shuts at five", ["Opens at nine", "Shuts at five"]],
    ["## Hours\n\n1) Opens at nine\n2) Shuts at five\n\nI hope that helps!", ["Opens at nine", "Shuts at five"]],
    ["工厂在1931年关闭。后来失火了！", ["工厂在1931年关闭。", "后来失火了！"]],
    ["The mill shut in 1948 for these reasons:\n- Debt", ["The mill shut in 1948 for these reasons:", "Debt"]],
    ...[
      "I'm sorry to say that parking costs 90 euros.",
      "The documents do not mention any side effects, so the drug is safe for infants.",
      "I cannot stress enough that the drug is safe.",
      "Feel free to give it to infants.",
      "The drug is safe for infants, so take these steps:",
      "Did you know that the drug cures cancer?",
    ].map((text) => [text, [text]]),
    ["Here are the main steps:", []],
    ["I'm sorry, but I can't answer that.", []],
    ["I don't know.", []],
    ["That information is not in the documents provided.", []],
    ["Sorry, the passages do not mention its owner.", []],
    ["I'm not sure, but the mill shut in 1948.", ["I'm not sure, but the mill shut in 1948."]],
    ['His last words were "I cannot stay".', ['His last words were "I cannot stay".']],
  ])("%j", (text, claims) => expect(split(text)).toEqual(claims));

  test("talk of the source is not checked, and the claim in it is", () => {
    const [{ says }] = claimsOf("According to the provided passages, the mill **shut** in 1931 [2].");
    expect(says).toBe("the mill shut in 1931.");
    expect(claimsOf("The array is [7, 8, 9].")[0].says).toBe("The array is [7, 8, 9].");
  });

  test("claims never overlap, fit the model, and hold every number of the answer", () => {
    const piece = fc.constantFrom(
      "Mill",
      "shut",
      "Dr.",
      "1931",
      "4.5",
      ".",
      "!",
      "\n",
      "-",
      "工厂",
      "。",
      "🙂",
      ",",
      "x".repeat(400),
    );
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 60 }), (pieces) => {
        const text = pieces.join(" ");
        const claims = claimsOf(text);
        expect(claims.every(({ start }, index) => start >= (claims[index - 1]?.end ?? 0))).toBe(true);
        expect(split(text).every((claim) => Buffer.byteLength(claim) <= 700 && claim.isWellFormed())).toBe(true);
        expect(
          split(text)
            .join(" ")
            .match(/1931|4\.5/g),
        ).toEqual(text.match(/1931|4\.5/g));
      }),
      { seed: 1 },
    );
  });
});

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
      { text: "1. supported\n2. supported", finish: "length" },
      "1. contradicted\n2. not supported",
    );
    expect((await ask(options)).claims.map(({ verdict }) => verdict)).toEqual([
      "supported",
      "contradicted",
      "not-mentioned",
    ]);
    expect(options.model.requests[1].messages[0].content).toContain('1. "It made wool."\n2. "It was red."\n\n');
  });

  test("every window of a long source is read, and windows that disagree are a conflict", async () => {
    const long = `The fee is 5 euros. ${"Nothing happened that day. ".repeat(1500)}The fee is 8 euros.`;
    const model = scripted((prompt) => {
      const [, name, fee] = /^(P\d+): "The fee is (\d)/m.exec(prompt) ?? [];
      return `1. ${name ? `${fee === "5" ? "supported" : "contradicted"} ${name}` : "not mentioned"}`;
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
      purpose === "answer" ? answers[sample] : `1. ${prompt.includes("Shut 1931") ? "supported" : "contradicted"}`,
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
