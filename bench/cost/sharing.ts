import { at } from "../../src/util/lists.js";
import { rounded } from "../support.js";
import { ARC_DEV, cost, defaultModel, EVERY_ORDER, inTurns, quality, ratio, runSide, sample } from "./trial.js";

/** The plain prompt lists every label and gets one short, greedy reply. */
export async function manyLabels(folder: string): Promise<object[]> {
  const [plain, auto] = await inTurns(await sample(folder, "banking77/test.csv", 50), [
    {
      model: await defaultModel({ sharePrefixes: false }),
      method: { name: "sampling", n: 1, reasoning: false, temperature: 0 },
    },
    { model: await defaultModel(), method: "auto" },
  ]);
  return [
    { method: "one plain prompt, whole", accuracy: quality(plain.outcomes).accuracy, ...cost(plain) },
    { method: "auto", ...quality(auto.outcomes), ...cost(auto) },
    { method: "auto over plain", seconds: ratio(auto.seconds, plain.seconds) },
  ];
}

/** Every side sends the same prompts, and ends a reply at its answer line. */
export async function reasonedReplies(folder: string): Promise<object[]> {
  const [rows, model] = [await sample(folder, "gsm8k/test.jsonl", 5), await defaultModel()];
  const [apart, byQuestion] = await inTurns(rows, [
    { model: await defaultModel({ sharePrefixes: false }), method: "auto" },
    { model, method: "auto" },
  ]);
  await model.close();
  const asFile = await runSide(rows, { model: await defaultModel(), method: "auto" });
  const sides = { "one after another": apart, "a question's five together": byQuestion, "across questions": asFile };
  return Object.entries(sides).map(([replies, side]) => ({
    replies,
    ...cost(side),
    "times as fast": ratio(apart.seconds, side.seconds),
  }));
}

export async function sameResults(folder: string): Promise<object[]> {
  const [off, on] = await inTurns(await sample(folder, ARC_DEV, 10), [
    { model: await defaultModel({ sharePrefixes: false }), method: EVERY_ORDER },
    { model: await defaultModel(), method: EVERY_ORDER },
  ]);
  const pairs = on.outcomes.map((outcome, row) => [outcome, at(off.outcomes, row)] as const);
  const gaps = pairs.map(([one, other]) => Math.abs(one.confidence - other.confidence));
  return [
    { sharing: "off", ...cost(off) },
    {
      sharing: "on",
      ...cost(on),
      "answers changed": pairs.filter(([one, other]) => one.answer !== other.answer).length,
      "largest change of confidence": rounded(Math.max(...gaps), 4),
    },
  ];
}
