import { bootstrap } from "../src/stats/bootstrap.js";
import type { Interval } from "../src/stats/intervals.js";
import { at, mean, range } from "../src/util/lists.js";
import { seededRandom } from "../src/util/random.js";
import { rounded } from "./support.js";

const DRAWS = 200;

/** How far the chance of being right falls short of a confidence. It is never negative, so its mean is the true error. */
type Shortfall = (confidence: number) => number;

const CASES: Record<string, [smooth: Shortfall, votes: Shortfall]> = {
  "both calibrated": [() => 0, () => 0],
  "both 0.15 too sure": [() => 0.15, () => 0.15],
  "0.05 and 0.18 too sure": [() => 0.05, () => 0.18],
  "calibrated, and 0.25 too sure": [() => 0, () => 0.25],
  "0.4 too sure in the top fifth, and calibrated": [(confidence) => (confidence > 0.88 ? 0.4 : 0), () => 0],
};

/** A smooth confidence from 0.4 to 1, and the same in steps of one vote in five. */
const SCORES = [(place: number) => 0.4 + 0.6 * place, (place: number) => Math.ceil(2 + 3 * place) / 5];

function simulate(name: string, shortfalls: Shortfall[], rows: number): object {
  const random = seededRandom("intervals", name, rows);
  const [smoothError = 0, votesError = 0] = SCORES.map((score, method) =>
    mean(range(3000).map((step) => at(shortfalls, method)(score((step + 0.5) / 3000)))),
  );
  const draws = range(DRAWS).map(() => {
    const questions = range(rows).map(() => ({ place: random(), luck: random() }));
    const methods = SCORES.map((score, method) =>
      questions.map(({ place, luck }) => {
        const confidence = score(place);
        return { confidence, correct: luck < confidence - at(shortfalls, method)(confidence) };
      }),
    );
    const both = bootstrap(methods.map((scored) => [scored]));
    return { smooth: at(both, 0).metrics.ece, votes: at(both, 1).metrics.ece, difference: at(both, 1).difference.ece };
  });
  const holds = (interval: Interval | null, truth: number) =>
    interval && interval.low <= truth && truth <= interval.high;
  const share = (test: (draw: (typeof draws)[number]) => unknown) =>
    rounded(100 * mean(draws.map((one) => +!!test(one))));
  return {
    case: name,
    rows,
    "holds the smooth error %": share(({ smooth }) => holds(smooth, smoothError)),
    "the votes' %": share(({ votes }) => holds(votes, votesError)),
    "their difference %": share(({ difference }) => holds(difference, votesError - smoothError)),
    "called clear %": share(({ difference }) => !holds(difference, 0)),
  };
}

/** How often ECE's intervals hold the true calibration error, on scores where it is known. */
export async function run(): Promise<object[]> {
  return [60, 240].flatMap((rows) =>
    Object.entries(CASES).map(([name, shortfalls]) => simulate(name, shortfalls, rows)),
  );
}
