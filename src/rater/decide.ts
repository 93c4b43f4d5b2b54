import { type FieldResult, fieldKind, type Result } from "../core/result.js";
import { meetsThreshold } from "../pool/mean.js";
import { lacksConfidence } from "../pool/stopping.js";
import type { DecisionRule, Scoring } from "../profiles/format.js";
import { calibrate } from "../stats/calibrate.js";
import { own } from "../util/json.js";
import { mapValues } from "../util/lists.js";

type Verdict = Omit<FieldResult, "answer">;

const UNTUNED: Scoring = { calibrator: null, guarantee: null };

/** The decide stage. `differences` says how this question or model differs from what the profile was made on. */
export function decide(result: Result, { profile, threshold }: DecisionRule, differences: string[]): Result {
  const valid = differences.length === 0 ? profile : undefined;
  const isMissing = ({ source }: FieldResult) => Boolean(result.method.sourced) && source === null;
  const counted = Object.fromEntries(Object.entries(result.fields ?? {}).filter(([, { counts }]) => counts !== false));
  const lacksSource = Object.values(counted).some(isMissing);
  // These go to review whatever the threshold, and no calibrator lifts them from 0.
  const isVoid = lacksSource || result.claims?.length === 0;
  const confidenceUnread = result.claims
    ? result.warnings.some(({ code }) => code === "no-confidence")
    : result.evidence.some(lacksConfidence);
  // A profile's threshold and calibrator were fitted to confidences that were stated, so they say nothing of this one.
  const isUncovered = confidenceUnread && profile !== undefined && !profile.coversUnstated;
  const breaksTies = result.method.read === "stated" && !valid?.calibrator;
  const meets = (confidence: number, level: number) => meetsThreshold(confidence, level, breaksTies);
  const mustDecide = threshold !== undefined || Boolean(profile?.guarantee) || differences.length > 0;

  /** `weakest` is what the guarantee was tested on: for a field of a list's items, it is the lowest among them. */
  function judge(raw: number, weakest: number, { calibrator, guarantee }: Scoring, isBarred: boolean): Verdict {
    const hasAnswer = result.answer !== null && !isBarred;
    const calibrated = hasAnswer ? calibrate(calibrator, raw) : raw;
    const confidence = isUncovered ? Math.min(raw, calibrated) : calibrated;
    const certifiedAt = threshold === undefined ? (guarantee?.rawThreshold ?? null) : null;
    const passes =
      threshold === undefined ? certifiedAt !== null && weakest >= certifiedAt : meets(confidence, threshold);
    return {
      confidence,
      ...(calibrator && { rawConfidence: raw }),
      ...((mustDecide || isBarred) && {
        decision: hasAnswer && passes && !isUncovered && differences.length === 0 ? "accept" : "review",
        certified: certifiedAt !== null,
      }),
    };
  }

  const weakest = weakestByKind(counted);
  const fields = mapValues(counted, (field, path) => {
    const kind = fieldKind(path);
    return {
      ...field,
      ...judge(field.confidence, weakest.get(kind) ?? 0, own(valid?.fields ?? {}, kind) ?? UNTUNED, isMissing(field)),
    };
  });
  const whole = judge(result.confidence, result.confidence, valid ?? UNTUNED, isVoid);
  const confidence = Object.values(fields).reduce(
    (least, field) => Math.min(least, field.confidence),
    whole.confidence,
  );
  const isCalibrated = [whole, ...Object.values(fields)].some(({ rawConfidence }) => rawConfidence !== undefined);
  const cutoff = valid?.answerSet?.minProbability;
  const message = `The profile was made under other conditions, so its calibrator and guarantee don't apply. What differs: ${differences.join("; ")}.`;
  return {
    ...result,
    ...whole,
    ...(confidenceUnread && { confidenceUnread }),
    confidence,
    ...(threshold !== undefined && !meets(confidence, threshold) && { decision: "review" }),
    ...(isCalibrated && { scale: "calibrated", rawConfidence: result.confidence }),
    ...(result.fields && { fields: { ...result.fields, ...fields } }),
    ...(cutoff !== undefined && {
      answerSet: result.distribution.filter(({ probability }) => probability >= cutoff).map(({ answer }) => answer),
    }),
    warnings: differences.length > 0 ? [...result.warnings, { code: "profile-mismatch", message }] : result.warnings,
  };
}

function weakestByKind(fields: Record<string, FieldResult>): Map<string, number> {
  const weakest = new Map<string, number>();
  for (const [path, { confidence }] of Object.entries(fields)) {
    weakest.set(fieldKind(path), Math.min(confidence, weakest.get(fieldKind(path)) ?? 1));
  }
  return weakest;
}
