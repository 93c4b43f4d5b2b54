// How far people agreed on the rows that were asked twice, in figures and in words.
import { counted, percent, someOf } from "../util/format.js";
import { groupBy } from "../util/lists.js";
import { answerKey } from "./job.js";
import type { Review } from "./review.js";
import { repeatsIn } from "./slips.js";
import type { Goal } from "./targets/table.js";

export interface Agreement {
  /** The rows that were drawn to be asked again, and those of them that got the same answer. */
  asked: number;
  agreed: number;
  /** Where the answers are labels: those that were taken for each other, the commonest first. */
  confusions: { labels: string[]; count: number }[];
}

export function agreementOf({ state, parts }: Review): Agreement | undefined {
  const { compared, differed } = repeatsIn(state);
  if (compared === 0) return undefined;
  const { choices } = parts.source.form;
  const nameOf = (key: string) => choices?.find(({ value }) => answerKey(value) === key)?.label ?? key;
  const pairs = [...state.seconds.values()].flatMap(({ first, second, agrees }) => {
    if (agrees || second.isLook || !choices) return [];
    const [one = [], other = []] = [first, second].map(({ answer }) => [answer].flat().map(answerKey));
    return [
      [...one, ...other]
        .filter((key) => !(one.includes(key) && other.includes(key)))
        .map(nameOf)
        .sort(),
    ];
  });
  const groups = [...groupBy(pairs, (pair) => JSON.stringify(pair)).values()].sort((a, b) => b.length - a.length);
  const confusions = groups.map((group) => ({ labels: group[0] ?? [], count: group.length }));
  return { asked: compared, agreed: compared - differed, confusions };
}

export function agreementText({ asked, agreed }: Agreement, { margin }: Partial<Goal> = {}): string {
  const slips =
    margin === undefined ? ", and the bound allows for such slips" : ", and the margin leaves such slips out";
  return `${agreed.toLocaleString("en")} of ${counted(asked, "repeat")} agreed${agreed < asked ? slips : ""}.`;
}

export function differenceText({ asked, agreed, confusions }: Agreement): string {
  const names = confusions.map(({ labels, count }) => `${labels.join(" or ")} (${count})`);
  const where = names.length > 0 ? `, on ${someOf(names, 3)}` : "";
  return `Answers differed in ${asked - agreed} of ${counted(asked, "repeat")} (${percent(1 - agreed / asked)})${where}.`;
}

/** What people should hear as soon as it is known. */
export function warningOf(review: Review): string | undefined {
  const { state, parts, progress } = review;
  const isDue = progress.phase !== "done" && (progress.isShort || parts.repeats?.areTooMany(state));
  const agreement = isDue && agreementOf(review);
  return agreement
    ? `${differenceText(agreement)} That is too many for the goal, unless rows are read twice, and even that may not do. Agree on what is right, merge labels that can't be told apart, or stop and set a looser goal.`
    : undefined;
}
