import { expect, test } from "vitest";
import { makeCentres } from "../../src/similar/centres.js";
import { liftOf, supportOf, withLift } from "../../src/similar/support.js";
import { describeTexts, plainText } from "../../src/similar/texts.js";
import { auroc } from "../../src/stats/metrics.js";
import { pick, seededRandom } from "../../src/util/random.js";
import { TOPICS, tickets } from "../support/topics.js";

async function scored(rows: ReturnType<typeof tickets>, embedder?: Parameters<typeof describeTexts>[1]) {
  const texts = await describeTexts(
    rows.map(({ text }) => text),
    embedder,
  );
  const answered = rows.map(({ answer }, row) => ({ text: texts[row] as (typeof texts)[0], answer }));
  const centres = makeCentres(answered);
  const scores = answered.map(({ text, answer }, row) => ({
    confidence: withLift(undefined, liftOf(centres, supportOf(centres, text)(answer))),
    correct: answer === rows[row]?.gold,
  }));
  return { centres, scores };
}

test("wrong answers rank below right ones, whatever the order of the rows", async () => {
  const rows = tickets(200);
  const { centres, scores } = await scored(rows);
  expect(centres.strength).toBeGreaterThan(0.3);
  expect(auroc(scores)).toBeGreaterThan(0.97);
  expect((await scored(rows.toReversed())).scores.toReversed()).toEqual(scores);
});

test("copies of a wrong row are no support for it, and change no other score", async () => {
  const rows = tickets(150);
  const wrong = rows.find(({ answer, gold }) => answer !== gold) as (typeof rows)[0];
  const copies = Array.from({ length: 300 }, (_, n) => ({ ...wrong, text: ` ${wrong.text.toUpperCase()}!! #a${n}` }));
  const [before, after] = [await scored(rows), await scored([...rows, ...copies])];
  expect(after.scores.slice(0, 150)).toEqual(before.scores);
  expect(after.scores.at(-1)).toEqual(before.scores[rows.indexOf(wrong)]);
});

test("where the texts say nothing of the answers, every score is one half", async () => {
  for (const [seed, count] of [1, 2, 4, 8, 20, 60, 200, 600].entries()) {
    const random = seededRandom(seed);
    const rows = tickets(count, { seed }).map((row) => ({
      ...row,
      answer: pick(random, [...TOPICS, "login" as const]),
    }));
    const { centres, scores } = await scored(rows);
    expect(centres.strength).toBe(0);
    expect(new Set(scores.map(({ confidence }) => confidence))).toEqual(new Set([0.5]));
  }
});

test("one answer for every row says nothing", async () => {
  expect((await scored(tickets(50).map((row) => ({ ...row, answer: "login" })))).centres.strength).toBe(0);
});

test("a script without spaces is read by its characters, and an embedding that tells less is set aside", async () => {
  const ideograph = (word: string) =>
    String.fromCharCode(0x4e00 + [...word].reduce((n, c) => (n * 31 + c.charCodeAt(0)) % 9000, 0));
  const rows = tickets(200).map((row) => ({ ...row, text: row.text.split(" ").map(ideograph).join("") }));
  const noise = async (text: string) => {
    const angle = seededRandom(text)() * 7;
    return Float32Array.of(Math.cos(angle), Math.sin(angle));
  };
  const { centres, scores } = await scored(rows, { id: "noise", embed: noise });
  expect(centres.views.map(({ rarity }) => rarity !== undefined)).toEqual([true]);
  expect(auroc(scores)).toBeGreaterThan(0.97);
});

test("a text that can't be read ranks below the usual row", async () => {
  const { scores } = await scored([...tickets(200), { text: "12345 ???", gold: "login", answer: "login" }]);
  expect(scores.at(-1)?.confidence).toBeLessThan(0.4);
});

test("no lift makes a score certain, and none leaves it as it was", () => {
  expect(withLift(1, 500)).toBeLessThan(0.9995);
  expect(withLift(1, 12)).toBeGreaterThan(withLift(1, 11));
  expect(withLift(0.73, 0)).toBe(0.73);
  expect(withLift(undefined, Math.log(3))).toBeCloseTo(0.75, 10);
});

test("plain text keeps words and emoji, and drops numbers and codes", () => {
  expect(plainText("  Where's ORDER #A12b,  ＰＩＮ? 😡 订单123没到")).toBe("wheres order pin 😡 订单 没到");
});
