import fc from "fast-check";
import { expect, test } from "vitest";
import { summarize } from "../../src/index.js";
import { reportPage } from "../../src/report/page.js";
import { reportText } from "../../src/report/tables.js";
import { seededRandom } from "../../src/util/random.js";
import { madeRun, refusing, rowsOf, runOf, times } from "./support.js";

const findingOf = (...made) => summarize(madeRun(...made)).finding;
const right = () => ({ confidence: 0.9, correct: true });
const wrong = () => ({ confidence: 0.9, correct: false });
const none = () => ({ answer: null, confidence: 0, correct: false });

test("it tells of wrong, missing and failed answers", async () => {
  expect(findingOf(30, { a: wrong, b: wrong })).toMatch(/^Every answer is wrong, on 30 questions\. Check[^.]*\.$/);
  expect(findingOf(30, { a: wrong, b: (row) => (row ? wrong() : right()) })).toMatch(/^Nearly every answer is wrong/);
  expect(summarize(await runOf(rowsOf(30), { model: refusing(), methods: ["single", "auto"] })).finding).toMatch(
    /^40% of the questions got no answer, which counts as wrong\. On the 18 questions that each compared method answered/,
  );
  expect(findingOf(30, { a: right, b: (row) => (row < 6 ? none() : right()) })).toMatch(
    /^a ranks first.*On the 24 questions.*no clear difference from b.* 20% of the questions with b got/,
  );
  expect(findingOf(30, { a: none })).toBe("100% of the questions got no answer, which counts as wrong.");
  expect(findingOf(40, { a: (row) => (row < 10 ? { error: "down" } : right()) })).toMatch(/^10 of 40 questions failed/);
});

test("one refusal in many is no headline, and doesn't round away", () => {
  expect(findingOf(250, { a: (row) => (row ? right() : none()) })).toMatch(
    /^On the 249 questions that it answered, 100% of the answers/,
  );
});

test("a few rows judge nothing", () => {
  expect(findingOf(8, { a: right })).toMatch(/It takes at least 20 questions/);
});

test("each method that is named has its figure", () => {
  const wrongOn = (share) => (row) => (row % 4 < share * 4 ? wrong() : right());
  expect(findingOf(80, { a: right, b: wrongOn(0.5), c: wrongOn(0.75) })).toContain(
    "a ranks first, with a mean risk of 0.000. On 80 questions, it is clearly better than b (0.500) and c (0.750).",
  );
});

const costing = (calls, outcomeOf) => (row) => ({
  ...outcomeOf(row),
  cost: { calls, tokens: 1, dollars: calls / 1000 },
});
const wrongEvery = (step) => (row) => (row % step ? right() : wrong());

test("the best method comes first with its own cost, whichever is the baseline", () => {
  const methods = { stated: costing(2, wrongEvery(2)), single: costing(1, wrongEvery(100)), auto: costing(3, right) };
  expect(findingOf(100, methods)).toBe(
    "auto ranks first, with a mean risk of 0.000 for 3 calls a question, or $3.00 for 1,000. " +
      "On 100 questions, it is clearly better than stated (0.500), and shows no clear difference from single (0.010). " +
      "Of those that are level with it, single takes the fewest calls: 1 call a question, or $1.00 for 1,000.",
  );
});

test("refusals lend a useless confidence no skill, and a method no lead", () => {
  const useless = (row) => ({ confidence: row % 4 < 2 ? 0.6 : 0.9, correct: row % 2 === 0 });
  const shy = (row) => (row < 48 ? useless(row) : none());
  const { finding, methods, comparison } = summarize(madeRun(80, { shy }));
  expect([methods[0].auroc, comparison.ranking[0].auroc]).toEqual([(24 * 32 + 24 * 12) / (24 * 56), 0.5]);
  expect(finding).toMatch(/On the 48 questions that it answered, 50% .* doesn't clearly tell right from wrong/);
  const { pairs } = summarize(madeRun(80, { shy, bold: (row) => (row < 48 ? useless(row) : wrong()) })).comparison;
  expect(pairs[0].differences.aurc).toEqual({ value: 0, low: 0, high: 0, verdict: "no clear difference" });
});

test("a method that hardly answers doesn't keep the others from being compared", () => {
  expect(findingOf(60, { mute: (row) => (row < 3 ? right() : none()), a: wrongEvery(2), b: right })).toMatch(
    /^b ranks first.* On 60 questions, it is clearly better than a \(0.500\)\. mute answered too few/,
  );
});

test("of six equal methods, one is seldom called clearly better", () => {
  const random = seededRandom("equal methods");
  const equal = () => ({ confidence: Math.round(random() * 2) / 2, correct: random() < 0.6 });
  const six = Object.fromEntries(times(6, (index) => [`m${index}`, equal]));
  // Intervals for each pair by itself would call one so in a third of these runs.
  expect(times(12, () => findingOf(40, six)).filter((finding) => /clearly better/.test(finding)).length).toBeLessThan(
    3,
  );
});

test("on generated runs, no sentence or table contradicts another, or the rows", () => {
  const method = fc.record({ right: fc.constantFrom(0, 0.3, 0.9, 1), refuses: fc.constantFrom(0, 0, 0, 0.3, 1) });
  const runs = fc.tuple(
    fc.constantFrom(3, 25, 50),
    fc.array(method, { minLength: 1, maxLength: 4 }),
    fc.nat(1),
    fc.nat(),
  );
  const holds = ([count, kinds, moreSeeds, seed]) => {
    const random = seededRandom(seed);
    const outcome = (kind) =>
      random() < kind.refuses
        ? none()
        : { answer: "a", confidence: Math.ceil(random() * 3) / 3, correct: random() < kind.right };
    const run = madeRun(count, Object.fromEntries(kinds.map((_, index) => [`m${index}`, right])));
    for (const row of run.rows) row.outcomes = kinds.map((kind) => times(1 + moreSeeds, () => outcome(kind)));
    const summary = summarize(run);
    const { finding, comparison } = summary;
    const answers = run.rows.flatMap(({ outcomes }) => outcomes.flat()).filter(({ answer }) => answer !== null);
    const text = reportText(summary);
    expect(text).not.toMatch(/NaN|undefined|null|Infinity/);
    expect(/Every answer.* is wrong/.test(finding)).toBe(answers.length > 0 && !answers.some(({ correct }) => correct));

    const named = (pattern) => pattern.exec(finding)?.[1].match(/m\d/g) ?? [];
    const [best] = named(/^(m\d) ranks first/);
    const [beaten, level] = [
      named(/clearly better than (.*?)(, and shows|\)\.)/),
      named(/no clear difference from (.*?)\)\./),
    ];
    const tabled = (verdict) =>
      [...text.matchAll(new RegExp(`^${best} against (m\\d) +mean risk .*  ${verdict}$`, "gm"))].map(
        ([, name]) => name,
      );
    expect([beaten, level]).toEqual([tabled("better"), tabled("no clear difference")]);
    const risks = comparison.ranking.map(({ aurc }) => Number(aurc.toFixed(8)));
    expect(risks).toEqual(risks.toSorted((a, b) => a - b));
    if (best) expect([best, ...level, ...beaten].sort()).toEqual(comparison.ranking.map(({ name }) => name).sort());
    expect(comparison.pairs).toHaveLength((risks.length * (risks.length - 1)) / 2 || 0);
    expect(text).not.toMatch(/mean risk .* {2}worse$/m);

    const sections = reportPage(run, { summary }).split("<section data-method").slice(1);
    for (const [index, section] of sections.entries()) {
      const own = run.rows.flatMap(({ outcomes }) => outcomes[index]).filter(({ answer }) => answer !== null);
      const says = [/Every answer[ a-z]* is wrong/, /No answer[ a-z]* was wrong/, /NaN/].map((one) =>
        one.test(section),
      );
      const all = (correct) => own.length > 0 && own.every((one) => one.correct === correct);
      expect(says).toEqual([all(false), all(true), false]);
    }
  };
  fc.assert(fc.property(runs, holds), { seed: 1, numRuns: Number(process.env.RUNS ?? 20) });
});
