import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { sameLeaf } from "../../src/compare/field-values.js";
import { SourceText } from "../../src/compare/source-text.js";
import { numbersDiffer, spellingKey } from "../../src/compare/spelling.js";
import { evaluate } from "../../src/index.js";

/** Whether two texts are one as fields, as free text, and as a value and its source. */
const verdicts = (a, b) => [
  sameLeaf(a, b),
  spellingKey(a) === spellingKey(b),
  new SourceText(`Noted: ${a}\nEnd`).find(b) !== undefined,
];

describe("fields, free text and sources keep to one list", () => {
  test.each([
    ["**Oak** Inc. - North", "Oak Inc North"],
    ["5kg", "5 kg"],
    ["12 ELM STREET", "12 Elm Street"],
    ["Oak, Inc.", "oak inc"],
    ["O’Neil – Sons", "O'Neil - Sons"],
    ["−4 °C", "-4°C"],
    ["ＡＢ１２", "AB12"],
    ["٣ kg", "3 kg"],
    ["5 μg", "5 µg"],
    ["1,200 km", "1200 km"],
    [".5 mg", "0.5 mg"],
    ["5 PM", "5 pm"],
    ["“Apollo 11”", "Apollo 11"],
    ["e-mail (work)", "E mail, work"],
    ["x ≥ 3", "x≥3"],
    ["late\u00a0fee\u200b", "Late fee"],
    ["MAX 5 kW", "max 5 kW"],
    ["½ cup", "1/2 cup"],
    ["5 m²", "5 m^2"],
    ["U.S.A.", "u.s.a"],
  ])("%j is %j", (a, b) => expect([...verdicts(a, b), ...verdicts(b, a)]).not.toContain(false));

  test.each([
    ["5%", "5 ‰"],
    ["-y", "y"],
    ["a**b", "a b"],
    ["9 km / h", "9 km"],
    ["7 mV", "7 MV"],
    ["2 mM", "2 mm"],
    ["40 Nm", "40 nm"],
    ["8 Gbit/s", "8 gbit/s"],
    ["100 Mbps", "100 MBps"],
    ["3 mg/mL", "3 mg/ML"],
    ["3 meV", "3 MeV"],
    ["4 mOsm", "4 MOSM"],
    ["mW", "MW"],
    ["5 S", "5 s"],
    ["5 mg/kg", "5 mg"],
    ["5 m²", "5 m"],
    ["5 m²", "5 m³"],
    ["10²", "102"],
    ["1½ cups", "11/2 cups"],
    ["1 1/2 cups", "1/2 cups"],
    ["≤ 5 mg", "≥ 5 mg"],
    ["<5 mg", "5 mg"],
    ["±2 mm", "2 mm"],
    ["-2 °C", "2 °C"],
    ["2 °C", "2 °F"],
    ["x*y", "x/y"],
    ["x = 1", "x ≠ 1"],
    ["a != b", "a = b"],
    ["p-q", "p q"],
    ["AB+", "AB-"],
    ["AB-", "AB"],
    ["6'", '6"'],
    ["1,5 kg", "15 kg"],
    ["1 5 kg", "15 kg"],
    ["3-4 days", "34 days"],
    ["3-4 days", "4 days"],
    ["Galaxy+", "Galaxy"],
    ["3:4 mix", "3/4 mix"],
    ["5‰ fee", "5% fee"],
    ["a.b@x.org", "a-b@x.org"],
    ["Δt", "δt"],
    ["(45.00 EUR)", "45.00 EUR"],
    ["$9.10 CR", "$9.10"],
    ["Rs 4 crore", "Rs 4"],
    ["yes ✓", "yes ✗"],
  ])("%j is not %j", (a, b) => expect([...verdicts(a, b), ...verdicts(b, a).slice(0, 2)]).not.toContain(true));

  test("a quantity equals another just when its sign, its size and its unit do", () => {
    const signs = fc.constantFrom("", "-", "<", ">", "≤", "≥", "±");
    const units = fc.constantFrom(..."m km mm Mm mM mW MW Mb MB kB kb mg Mg mg/kg m² m³ °C °F Pa pA".split(" "));
    const quantity = fc.tuple(signs, fc.constantFrom("5", "15", "1.5", "1/5", "0.5", "1 1/5"), units);
    fc.assert(
      fc.property(quantity, quantity, fc.nat(2), fc.constantFrom("", " ", "\u00a0"), (one, other, place, space) => {
        const [sign, size, unit] = one.with(place, other[place]);
        const written = `${one[0].replace("-", "−")}${one[1]}${space}${one[2]}`;
        expect(verdicts(written, `${sign}${size} ${unit}`)).toEqual(Array(3).fill(one[place] === other[place]));
      }),
      { seed: 1, numRuns: 1000 },
    );
  });
});

test("a percentage is no bare number", () => expect(sameLeaf("5%", "5")).toBe(false));

test.each([
  ["5 mW", "5 MW", true],
  ["pH > 7", "pH < 7", true],
  ["1/2", "2/1", true],
  ["5 mW", "five milliwatts", false],
])("a judge is overruled on %j and %j: %j", (a, b, differ) =>
  expect(numbersDiffer(spellingKey(a), spellingKey(b))).toBe(differ),
);

test.each([
  ["Mercury", "Mercury (planet)", true],
  ["$18.00", "18", true],
  ["18 eggs", "18", true],
  ["Mercury (element)", "Mercury (planet)", false],
  ["Lyon (or Nice)", "Lyon", false],
  ["f(x)", "f(y)", false],
  ["12 (million)", "12", false],
  ["12 Millionen", "12", false],
  ["$12 CR", "12", false],
  ["9 Mb", "9 MB", false],
])("the answer %j is graded by the key %j as %j", async (answer, expected, correct) => {
  const model = async () => `Answer: ${answer}`;
  const run = await evaluate([{ question: "Say it.", expected }], { model, method: { name: "sampling", n: 1 } });
  expect(JSON.stringify(run)).toContain(`"correct":${correct}`);
});
