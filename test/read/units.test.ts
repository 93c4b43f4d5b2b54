import fc from "fast-check";
import { expect, test } from "vitest";
import { ask, evaluate } from "../../src/index.js";
import { replying } from "../support/models.js";

const votes = (...said) =>
  ask({
    question: "How much?",
    type: "number",
    method: "sampling",
    n: said.length,
    model: replying(...said.map((one) => `Answer: ${one}`)),
  });

test.each([
  [["7 kg", "7 g"], 1 / 2],
  [["£7", "¥7"], 1 / 2],
  [["7 mW", "7 MW"], 1 / 2],
  [["7 Mbps", "7 MBps"], 1 / 2],
  [["7 m²", "7 m"], 1 / 2],
  [["7 km/h", "7 km"], 1 / 2],
  [["7 °C", "7 °F"], 1 / 2],
  [["7 часов", "7 минут"], 1 / 2],
  [["7 m", "7 km", "7 kilometres"], 2 / 3],
  [["7 km", "7 m", "7"], 1 / 3],
  [["7 km", "7"], 1],
  [["$7", "7 dollars", "7 USD"], 1],
  [["7 Eggs", "7 eggs in total"], 1],
])("%j is 7 at %s", async (said, confidence) => {
  expect(await votes(...said)).toMatchObject({ answer: 7, confidence: expect.closeTo(confidence) });
});

test("two replies agree only if their signs, scale words and units do", async () => {
  const parts = fc.tuple(
    fc.constantFrom("", "-"),
    fc.constantFrom("", " million"),
    fc.constantFrom(" km", " m", " h", " €", "%"),
  );
  await fc.assert(
    fc.asyncProperty(
      fc.integer({ min: 1, max: 999 }),
      parts,
      parts,
      fc.constantFrom("", "**"),
      async (size, a, b, bold) => {
        const [first, second] = [a, b].map(([sign, scale, unit]) => `${bold}${sign}${size}${bold}${scale}${unit}`);
        expect(await votes(first, second)).toMatchObject({
          answer: (a[0] ? -size : size) * (a[1] ? 1e6 : 1),
          confidence: first === second ? 1 : 0.5,
        });
      },
    ),
    { seed: 1, numRuns: 200 },
  );
});

test.each([
  ["4 days", "4 weeks", false],
  ["4 hrs", "4 hours", true],
  ["4", "4 hours", true],
  ["4 hours", "4", true],
])("%j, graded by %j, is %s", async (said, expected, correct) => {
  const options = { model: () => `Answer: ${said}`, method: "sampling", n: 1 };
  const { rows } = await evaluate([{ question: "How long?", type: "number", expected }], options);
  expect(rows[0].outcomes[0][0]).toMatchObject({ answer: 4, correct });
});
