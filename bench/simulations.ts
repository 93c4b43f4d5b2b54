import { HowsureError, type LabelledRow, type ModelFunction, type TuneOptions, tune } from "../src/index.js";
import { testBound } from "../src/stats/audit.js";
import { at, mean, range } from "../src/util/lists.js";
import { type Random, seededRandom } from "../src/util/random.js";

/** Every answer is wrong this often, whatever its confidence, so any certificate for a lower bound is a false one. */
const TRUE_ERROR = 0.2;
const LOOK_EVERY = 20;
const LONGEST_AUDIT = 5000;

interface Scenario {
  rows: (LabelledRow & { customer?: number })[];
  options?: Partial<TuneOptions>;
  /** The model's replies are drawn anew for each method, so that one of them is lucky. */
  differsByMethod?: boolean;
  failsWhenWrong?: boolean;
}

const row = (name: string, isWrong: boolean) => ({ question: `${name} ${isWrong ? "hard" : "easy"}`, expected: "yes" });
const fresh = (random: Random, count: number) => range(count).map((id) => row(`Row ${id}`, random() < TRUE_ERROR));

export const SCENARIOS: Record<string, (random: Random) => Scenario> = {
  distinct: (random) => ({ rows: fresh(random, 200) }),
  "each ten times": (random) => ({ rows: fresh(random, 60).flatMap((one) => range(10).map(() => one)) }),
  // A fifth of the traffic is one question, and every other answer is right.
  "a common wrong question": (random) => ({
    rows: range(200).map((id) => (random() < TRUE_ERROR ? row("The usual", true) : row(`Row ${id}`, false))),
  }),
  "the same, with a search": (random) => ({
    rows: range(200).map((id) => (random() < TRUE_ERROR ? row("The usual", true) : row(`Row ${id}`, false))),
    options: { methods: ["sampling", "swap"] },
  }),
  "groups of ten": (random) => ({
    rows: range(60).flatMap((customer) => {
      const isWrong = random() < TRUE_ERROR;
      return range(10).map((id) => ({ ...row(`Row ${customer}.${id}`, isWrong), customer }));
    }),
    options: { groupBy: "customer" },
  }),
  "wrong rows fail": (random) => ({ rows: fresh(random, 200), failsWhenWrong: true }),
  "five methods": (random) => ({
    rows: fresh(random, 200),
    options: { methods: ["sampling", "insert", "swap", "delete", "synonym"] },
    differsByMethod: true,
  }),
};

function modelOf({ differsByMethod, failsWhenWrong }: Scenario, random: Random): ModelFunction {
  return ({ messages }) => {
    const isWrong = differsByMethod ? random() < TRUE_ERROR : JSON.stringify(messages).includes(" hard");
    if (isWrong && failsWhenWrong) throw new HowsureError("call-failed", "The server is down.");
    // The common question is the surest of all, so no threshold can leave it out.
    const confidence = JSON.stringify(messages).includes("usual") ? 99 : 50 + Math.floor(50 * random());
    return `Answer: ${isWrong ? "no" : "yes"}\nConfidence: ${confidence}%`;
  };
}

/** The shares of `draws` files on which `tune` certifies a threshold, and on which that certificate is false. */
export async function falseCertificates(name: string, maxError: number, draws: number) {
  const random = seededRandom("false certificates", name);
  let certified = 0;
  for (const seed of range(draws)) {
    const scenario = (SCENARIOS[name] as (random: Random) => Scenario)(random);
    const { rawThreshold } = await tune(scenario.rows, {
      model: modelOf(scenario, random),
      type: "boolean",
      method: { name: scenario.options?.methods ? undefined : "sampling", n: 1, read: "stated" },
      maxError,
      seed,
      ...scenario.options,
    });
    if (rawThreshold !== null) certified++;
  }
  return { certified: certified / draws, false: maxError < TRUE_ERROR ? certified / draws : 0 };
}

/** The shares of audits that ever say "broken" and "holds", and the median number of rows before they first do. */
export function auditLooks(maxError: number, trueError: number, runs: number) {
  const random = seededRandom("audit", maxError, trueError);
  const firsts = range(runs).map(() => {
    const first = { broken: Infinity, holds: Infinity, undecided: Infinity };
    let wrong = 0;
    for (let rows = 1; rows <= LONGEST_AUDIT; rows++) {
      if (random() < trueError) wrong++;
      if (rows % LOOK_EVERY > 0) continue;
      const verdict = testBound(wrong, rows, { maxError, certainty: 0.9 });
      first[verdict] = Math.min(first[verdict], rows);
    }
    return first;
  });
  const summary = (verdict: "broken" | "holds") => {
    const rows = firsts.map((first) => first[verdict]).sort((a, b) => a - b || 0);
    return { share: mean(rows.map((count) => +(count < Infinity))), median: at(rows, runs >> 1) };
  };
  const [broken, holds] = [summary("broken"), summary("holds")];
  return { broken: broken.share, rowsToBroken: broken.median, holds: holds.share, rowsToHolds: holds.median };
}
