// The figures against scikit-learn itself, on made-up rows, so that the comparison needs no data folder.
import { beforeAll, describe, expect, test } from "vitest";
import { calibrate, metrics } from "../../src/index.js";
import { fitIsotonic, fitPlatt } from "../../src/stats/calibrate.js";
import { fitChoice } from "../../src/stats/choice.js";
import { toLevels } from "../../src/stats/levels.js";
import { logit } from "../../src/stats/logistic.js";
import { seededRandom } from "../../src/util/random.js";
import { hasPandas, start } from "../support/programs.js";

const REFERENCE = `
import json, sys
import numpy as np
from sklearn.calibration import calibration_curve, _sigmoid_calibration
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, roc_auc_score

def figures(rows):
    p, y, x = (np.array([row[name] for row in rows], float) for name in ("confidence", "correct", "logit"))
    def ece(strategy, counts):
        right, sure = calibration_curve(y, p, n_bins=10, strategy=strategy)
        return np.average(abs(right - sure), weights=counts)
    counts = np.bincount((p * 10).astype(int))
    measured = dict(accuracy=y.mean(), auroc=roc_auc_score(y, p), brier=brier_score_loss(y, p),
        confidenceWhenWrong=p[y == 0].mean(), eceEqualWidth=ece("uniform", counts[counts > 0]))
    # These two have their own rules for ties.
    if len(set(p)) == len(p):
        wrong = 1 - y[np.argsort(-p)]
        measured.update(ece=ece("quantile", None), aurc=(wrong.cumsum() / np.arange(1, len(p) + 1)).mean())
    steps = IsotonicRegression().fit_transform(p, y)
    slope, intercept = _sigmoid_calibration(x, y)
    # Our intercept has a penalty of 0.05, which a scaled column of ones gets too.
    inputs = np.c_[x, p, np.full(len(p), (2 / 0.05) ** 0.5)]
    return dict(measured=measured, platt=[-slope, -intercept], isotonic=[[p[steps == s].mean(), s] for s in sorted(set(steps))],
        logistic=LogisticRegression(C=0.5, tol=1e-10, fit_intercept=False).fit(inputs, y).coef_[0, :2].tolist())

print(json.dumps({name: figures(rows) for name, rows in json.load(sys.stdin).items()}))
`;

const random = seededRandom("scikit-learn");
const draw = (confidenceOf) =>
  Array.from({ length: 2000 }, confidenceOf).map((confidence) => ({
    confidence,
    correct: random() < 0.1 + 0.8 * confidence ** 2,
    logit: logit(confidence, 1e-4),
  }));
const TABLES = { smooth: draw(() => random()), tied: draw(() => (Math.floor(random() * 5) + 0.7) / 5) };
const near = (values, digits) => values.map((value) => expect.closeTo(value, digits));

describe.skipIf(!hasPandas())("scikit-learn", () => {
  let reference;
  beforeAll(async () => {
    const { stdout, stderr } = await start("python3", ["-c", REFERENCE], { input: JSON.stringify(TABLES) }).done;
    expect(stdout, stderr).not.toBe("");
    reference = JSON.parse(stdout);
  });

  test.each(Object.entries(TABLES))("gives the same metrics, calibrators and weights: %s", (name, rows) => {
    const { measured, platt, isotonic, logistic } = reference[name];
    const ours = metrics(rows);
    expect(Object.keys(measured).map((metric) => ours[metric])).toEqual(near(Object.values(measured), 9));
    const { slope, intercept } = fitPlatt(toLevels(rows));
    expect([slope, intercept]).toEqual(near(platt, 3));
    // Ours joins the steps' centres with lines, and tilts them by a thousandth.
    const joined = fitIsotonic(toLevels(rows));
    expect(isotonic.map(([centre]) => calibrate(joined, centre))).toEqual(
      near(
        isotonic.map(([, share]) => share),
        2,
      ),
    );
    const examples = rows.map((row) => ({
      signals: [0, 0, 0, row.logit, row.confidence, 1],
      chosen: +row.correct,
      weight: 1,
    }));
    const priors = [2, 2, 0.05].map((penalty) => ({ penalty, start: 0 }));
    expect([...fitChoice(examples, priors)].slice(0, 2)).toEqual(near(logistic, 3));
  });
});
