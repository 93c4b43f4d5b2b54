import { quote } from "../core/errors.js";
import type { Warning } from "../core/model.js";
import type { Result } from "../core/result.js";
import { percent } from "../util/format.js";
import { display } from "../util/json.js";
import { at } from "../util/lists.js";
import type { Profile } from "./format.js";

/** What a profile saw on its test rows: how many there were, how many it accepts, and how often each label was the answer. */
interface Seen {
  rows: number;
  accepted: number;
  answers?: Record<string, number>;
}

/** Only the latest rows count, so that a change shows in a long-running proxy too. */
const WINDOW = 1000;
const FEWEST_ROWS = 30;
/** Both samples get an interval this many standard errors wide, which leaves room for a look after every row. */
const WIDTH = 3;

/** Wilson's interval for a share. */
function intervalOf(count: number, rows: number): [low: number, high: number] {
  const centre = count + WIDTH ** 2 / 2;
  const spread = WIDTH * Math.sqrt((count * (rows - count)) / rows + WIDTH ** 2 / 4);
  return [(centre - spread) / (rows + WIDTH ** 2), (centre + spread) / (rows + WIDTH ** 2)];
}

function seenBy({ guarantee, answers }: Profile): Seen | undefined {
  if (guarantee?.rawThreshold == null) return undefined;
  return { rows: guarantee.rows, accepted: Math.round(guarantee.coverage * guarantee.rows), answers };
}

/** Returns a function to call with each result. It gives a warning while the results have clearly left what the profile saw. */
export function watchDrift(
  profile: Profile | undefined,
): (result: Pick<Result, "answer" | "decision" | "certified">) => Warning | undefined {
  const seen = profile && seenBy(profile);
  const recent: { label: string; isAccepted: boolean }[] = [];
  const counts = new Map<string, number>();
  let accepted = 0;
  const count = ({ label, isAccepted }: (typeof recent)[number], step: number) => {
    accepted += isAccepted ? step : 0;
    if (seen?.answers) counts.set(label, (counts.get(label) ?? 0) + step);
  };
  return ({ answer, decision, certified }) => {
    if (!seen || !certified) return undefined;
    recent.push({ label: display(answer), isAccepted: decision === "accept" });
    count(at(recent, recent.length - 1), 1);
    if (recent.length > WINDOW) count(recent.shift() as (typeof recent)[number], -1);
    if (recent.length < FEWEST_ROWS) return undefined;
    const change = (what: string, now: number, then: number) => {
      const [[lowNow, highNow], [lowThen, highThen]] = [intervalOf(now, recent.length), intervalOf(then, seen.rows)];
      if (lowNow <= highThen && lowThen <= highNow) return [];
      return `${percent(now / recent.length)} ${what}, against ${percent(then / seen.rows)} when it was tuned`;
    };
    const labels = Object.entries(seen.answers ?? {});
    const changes = [
      change("are accepted", accepted, seen.accepted),
      ...labels.map(([label, then]) => change(`have the answer ${quote(label)}`, counts.get(label) ?? 0, then)),
    ].flat();
    if (changes.length === 0) return undefined;
    const message = `The last ${recent.length} rows have drifted from what the profile saw: ${changes.slice(0, 3).join("; ")}. Its bound may not hold. Label a sample, and audit it.`;
    return { code: "drift", message };
  };
}
