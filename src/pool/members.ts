import type { Chance, Reading } from "../core/result.js";
import { groupBy } from "../util/lists.js";
import { pool } from "./mean.js";

const MOST_ANSWERS = 4;
const LONGEST_ANSWER = 200;

/** Each member's likeliest answers, in as short a form as a trace keeps, so that a stored row scores as a live one does. */
export function membersOf(readings: readonly { model?: string; reading: Reading }[], ids: string[]): Chance[][] {
  const byModel = groupBy(readings, ({ model }) => model);
  return ids.map((id) =>
    pool(byModel.get(id)?.map(({ reading }) => reading) ?? [])
      .distribution.filter(
        ({ answer, probability }) => probability > 0 && JSON.stringify(answer).length <= LONGEST_ANSWER,
      )
      .slice(0, MOST_ANSWERS),
  );
}
