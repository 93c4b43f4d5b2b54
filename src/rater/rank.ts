import type { Result } from "../core/result.js";
import { pool, sameAnswer } from "../pool/mean.js";
import { membersOf } from "../pool/members.js";
import type { Weights } from "../profiles/ranking.js";
import { candidatesOf, type Plain, ranked } from "../similar/ranking.js";
import { describeFor } from "../similar/rows.js";
import { fromStored } from "../similar/stored.js";
import type { Centres } from "../similar/support.js";
import type { Described } from "../similar/texts.js";
import { sigmoid } from "../stats/logistic.js";
import { at } from "../util/lists.js";
import type { Prepared } from "./prepare.js";

interface Ranking {
  centres?: Centres;
  text?: Described;
  weights?: Weights;
}

/** A result as similar rows and learned weights leave it. `plain` keeps what it was. */
export function withRanking(result: Result, row: Plain, { centres, text, weights }: Ranking): Result {
  const candidates = candidatesOf(row, centres, text);
  const { answer, confidence } = ranked(row, candidates, weights);
  const chosen = candidates.find((one) => sameAnswer(one.answer, answer));
  const support = chosen && centres?.strength ? Number(sigmoid(chosen.support).toPrecision(4)) : null;
  const changed = { ...result, confidence, plain: { answer: row.answer, confidence: row.confidence } };
  if (centres) changed.similar = { strength: centres.strength, support };
  if (weights) changed.scale = "raw";
  if (answer === null || sameAnswer(answer, row.answer)) return changed;
  const readings = result.evidence.map(({ reading }) => reading);
  const { agreed, ambiguity } = pool(readings, answer);
  return { ...changed, answer, agreed, ambiguity };
}

/** The raw score that the profile was certified on. It rejects if the profile's centres can't be used here. */
export async function rankByProfile(result: Result, { rule, input, plan, session }: Prepared): Promise<Result> {
  const { similar, weights } = rule.profile ?? {};
  if (!similar && !weights) return result;
  const centres = similar && fromStored(similar);
  const text = centres && at(await describeFor(centres, [input], session.options.signal), 0);
  const ids = session.members.map(({ id }) => id);
  const members = ids.length > 1 ? membersOf(result.evidence, ids) : undefined;
  const { answer, confidence } = result;
  const row = { answer, confidence, members, isGiven: plan.pool.given !== undefined };
  return withRanking(result, row, { centres, text, weights });
}
