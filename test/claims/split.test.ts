import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { claimsOf, onlyDeclines } from "../../src/claims/split.js";

const MILL = "The mill shut in 1931.";
const split = async (text, question?) =>
  (await claimsOf(text, question)).map(({ start, end }) => text.slice(start, end));
const checked = async (text, question?) => (await claimsOf(text, question)).flatMap(({ says }) => says);

describe("sentences", () => {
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
    [["1931."]],
    [["The mill by the\nriver shut.", "It burned."]],
    [["It shut.[^1]", "It burned. [2]", "It fell.【3†source】", "It sank.²", "It is gone."]],
  ])("%j", async (sentences) => expect(await split(sentences.join(" "))).toEqual(sentences));

  test.each([
    ["Steps: 1. Boil water. 2. Add tea.", ["Boil water.", "Add tea."]],
    ["- Opens at nine\r\n- Shuts at five", ["Opens at nine", "Shuts at five"]],
    ["## Hours\n\n1) Opens at nine\n2) Shuts at five\n\nI hope that helps!", ["Opens at nine", "Shuts at five"]],
    ["工厂在1931年关闭。后来失火了！", ["工厂在1931年关闭。", "后来失火了！"]],
    ["The mill shut in 1948 for these reasons:\n- Debt", ["The mill shut in 1948 for these reasons:", "Debt"]],
    ["Here are the main steps:", []],
  ])("%j", async (text, claims) => expect(await split(text)).toEqual(claims));
});

describe("courtesies and refusals", () => {
  test.each([
    "Hi there!",
    "Hello, Ann!",
    "Good morning!",
    "Great question!",
    "Thanks for reaching out.",
    "Thank you for your patience.",
    "Sure, I'd be happy to help with that!",
    "I’m sorry for the confusion.",
    "You're welcome!",
    "I hope this answers your question.",
    "Hope that helps, and have a wonderful day! 😊",
    "Please don't hesitate to contact us if you need further assistance.",
    "If you have any other questions, feel free to ask.",
    "Let me know if you have more questions about the mill.",
    "Is there anything else I can help you with?",
    "Best regards,",
    "Unable to answer based on the given passages.",
  ])("%s is no claim", async (text) => {
    expect(await split(`${MILL}\n${text}`, "What became of the mill?")).toEqual([MILL]);
  });

  test.each([
    "We cannot provide replacements after thirty days.",
    "I'm sorry to say that parking costs 90 euros.",
    "I'm sorry, we are closed.",
    "I cannot confirm your booking, as the hotel burned down.",
    "It is impossible to determine a cat's age from its teeth.",
    "The documents do not mention any fee.",
    "I don't know who owned it.",
    "Feel free to give it to infants.",
    "Feel free to ask for anything free.",
    "Let me know if you want the upgrade that every customer gets.",
    "Let me know if you have questions about your guaranteed refund.",
    "I'd be happy to help you waive the fee.",
    "Please contact us any day.",
    "Sure, you can.",
    "Of course it is.",
    "Thanks to you, it is all clear.",
    "Hope is the name of the ferry.",
    "Enjoy unlimited data!",
    "Did you know that the drug cures cancer?",
    "The drug is safe for infants, so take these steps:",
  ])("%s is a claim, all of it", async (text) => expect(await checked(`${MILL} ${text}`)).toEqual([MILL, text]));

  test.each([
    "I don't know.",
    "I'm sorry, but I can't answer that.",
    "That information is not in the documents provided.",
    "Sorry, the passages do not mention its owner.",
    "Hello! **I don't know** who owned it [1]. Could you name the town? Have a nice day!",
    "We are unable to provide that information.",
    "I cannot answer because the context lacks that detail.",
    "I don't have enough information about it. Please consult the town's archive.",
    "I cannot find that in the notes.\n\nSources:\n[1] notes.pdf",
  ])("%j only declines", async (text) => expect([onlyDeclines(text), await split(text)]).toEqual([true, []]));

  test.each([
    "We are unable to provide refunds by post.",
    "I'm not sure, but the mill shut in 1948.",
    "I cannot stress enough that the drug is safe.",
    'His last words were "I cannot say".',
  ])("%s does more", async (text) => expect([onlyDeclines(text), await checked(text)]).toEqual([false, [text]]));
});

test("what follows a word on the source's silence is checked by itself", async () => {
  const text = "The documents do not mention any side effects, so the drug is safe for infants.";
  expect(await claimsOf(text)).toEqual([
    {
      start: 0,
      end: text.length,
      says: ["The documents do not mention any side effects", "the drug is safe for infants."],
    },
  ]);
});

describe("citations", () => {
  test.each([
    "According to the provided passages, The mill **shut** in 1931 [2].",
    "The mill [1] shut in 1931 [2][3].",
    "The mill shut in 1931. [1, 2]",
    "The mill shut in 1931 [1-3].",
    "The mill shut in 1931.[^note]",
    "The mill shut in 1931.¹",
    "The mill shut in 1931<sup>[2]</sup>.",
    "The mill shut in 1931.<sup>2</sup>",
    "The mill shut in 1931【4:0†notes.pdf】.",
    "The mill shut in 1931 [Doc 2, p. 14].",
    "The mill shut in 1931 [[1]](https://example.org/a).",
    "The mill shut in 1931 ([source](https://example.org/a)).",
    "The [mill](https://example.org/a_b) shut in 1931 [1](https://example.org).",
    "The mill shut in 1931 (source: town.pdf).",
    "The mill shut in 1931 (Oak et al., 2004, p. 4; Elm & Ash 1999).",
    `${MILL} Source: town.pdf`,
    `${MILL}\n\n**Sources:**\n- [Town history](https://example.org)\n- notes.docx, page 3`,
    `${MILL}\n\n## References\n\n1. Oak, J. (2004). A history of the mill. Elm Press.\n2. The Town Archive`,
    `${MILL}\n\nSources:\n[1] Town history\n[2] https://example.org/mill`,
    `${MILL}\n\n[^1]: Oak, J. Mills of the north, 2004.\n\n[2]: https://example.org`,
  ])("%j", async (text) => expect(await checked(text)).toEqual([MILL]));

  test("what a passage is said to give is checked", async () => {
    expect(await checked("Passage 2 provides information on a cure for gout.")).toEqual(["a cure for gout."]);
  });

  test.each([
    "The array is [7, 8, 9].",
    "It shut (March, 1931).",
    "It won a medal (Berlin 1936).",
    "It shut (source 2 says that it burned).",
    "It covers 40 m² and has 10³ tiles.",
    "The sum is 2*3*4.",
    "Source: Lake Victoria",
  ])("%s keeps all that it says", async (text) => expect(await checked(text)).toEqual([text]));

  test.each([
    ["Sources:\n[1] a.pdf\n[2] Refunds are always granted.", "Refunds are always granted."],
    ["Sources:\n[1] a.pdf\n\nParking costs 90 euros.", "Parking costs 90 euros."],
    ["[^1]: It also burned in 1962.", "It also burned in 1962."],
    ["Sources:\n- Spinach", "Spinach"],
  ])("a statement among references is checked: %j", async (text, claim) => {
    expect(await checked(`${MILL}\n\n${text}`)).toEqual([MILL, expect.stringContaining(claim)]);
  });
});

describe("Markdown", () => {
  test.each([
    [
      "## Hours\n- Opens at nine\n- Shuts at five\n\nIt is red.",
      ["Hours: Opens at nine", "Hours: Shuts at five", "It is red."],
    ],
    ["## Refunds are guaranteed\nIt is red.", ["Refunds are guaranteed", "It is red."]],
    ["It is red.\n\n## Free parking", ["It is red.", "Free parking"]],
    [
      "Plan | Fee | Seats\n:--|--:|---\n**Pro** | 9 [1] | 8\nMax | | 90",
      ["Plan: Pro, Fee: 9.", "Plan: Pro, Seats: 8.", "Plan: Max, Seats: 90."],
    ],
    ["| Plan | Fee |\n|---|---|\n| Pro | 9 | for life |", ["Plan: Pro, Fee: 9.", "Plan: Pro, for life."]],
    ["| Refunds | always |\n|---|---|", ["Refunds, always."]],
    [
      "1. To list them, run:\n   ```sh\n   ls a[1] *.md\n   # Thanks!\n   ```\n2. Read `b[2]`.",
      ["To list them, run: ls a[1] *.md # Thanks!", "Read b[2]."],
    ],
    ["Sure!\n~~~\nrm -r old\n~~~", ["rm -r old"]],
    ["```It burned down\n```", ["It burned down"]],
  ])("%j", async (text, says) => expect(await checked(text)).toEqual(says));

  test("a heading that answers a question of yes or no in its words is a claim", async () => {
    expect(await split("# The drug is safe\nTake it.", "Is the drug safe?")).toEqual(["The drug is safe", "Take it."]);
  });

  test("code and its lead-in have one span", async () => {
    const text = "Run this:\r\n\r\n```sh\r\nmake all\r\n```";
    expect(await split(`\uFEFF${MILL} ${text}\r\n`)).toEqual([MILL, text]);
  });
});

test("claims never overlap, fit the model, and hold every number of the answer", async () => {
  const words = [
    "Mill",
    "shut",
    "Dr.",
    "1931",
    "4.5",
    ".",
    "!",
    ":",
    "\n",
    "-",
    "工厂",
    "。",
    "🙂",
    ",",
    "x".repeat(400),
  ];
  const marks = ["\n#", "\n```\n", "|", "\n|-|-|\n", "**", "\n>", "Thanks", "I hope", "\nSources:\n"];
  await fc.assert(
    fc.asyncProperty(fc.array(fc.constantFrom(...words, ...marks), { maxLength: 60, size: "max" }), async (pieces) => {
      const text = pieces.join(" ").replaceAll("Sources:\n", "Sources:\n It is");
      const claims = await claimsOf(text);
      const says = claims.flatMap((claim) => claim.says);
      expect(claims.every(({ start }, index) => start >= (claims[index - 1]?.end ?? 0))).toBe(true);
      expect(says.every((one) => Buffer.byteLength(one) <= 700 && one.isWellFormed())).toBe(true);
      expect(new Set(says.join(" ").match(/1931|4\.5/g))).toEqual(new Set(text.match(/1931|4\.5/g)));
    }),
    { seed: 1, numRuns: 60 },
  );
});
