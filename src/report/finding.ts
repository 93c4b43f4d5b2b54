import { counted, dollars, percent } from "../util/format.js";
import { groupBy, maxBy } from "../util/lists.js";
import { beatenBy, type Comparison, FEWEST_ROWS, type Figures } from "./comparison.js";

export interface Contender extends Figures {
  name: string;
  /** For one question, without a cache. */
  calls?: number;
  /** For one question, in US dollars, without a cache. Null where a price is unknown. */
  cost?: number | null;
  /** The rows without an answer, as a mean over the seeds. They count as wrong. */
  unanswered: number;
}

/** What the headline is drawn from. */
export interface Facts {
  /** The rows that every method scored. */
  rows: number;
  /** Rows left out of every method's figures because some call failed. */
  failedRows: number;
  methods: Contender[];
  comparison: Comparison;
}

/** From this share of failed or unanswered rows on, they belong in the headline. */
const MANY = 0.1;
/** Below this accuracy, the right answers or the grading are the likelier fault. */
const POOR = 0.1;

export const listed = (texts: string[]) => new Intl.ListFormat("en").format(texts);
export const rounded = (count: number) => Number(count.toFixed(1));

/** The report in a few sentences. The best of several methods comes first, and otherwise what went wrong with the run. */
export function findingOf(facts: Facts): string[] {
  const { rows, failedRows, methods, comparison } = facts;
  const all = rows + failedRows;
  const best = Math.max(
    ...methods.map(({ accuracy, unanswered }) => ((accuracy ?? 0) * rows) / (rows - unanswered) || 0),
  );
  const doubt = "Check the right answers, and how they are graded.";
  const isGiven = methods.some(({ unanswered }) => unanswered > 0) ? " that was given" : "";
  const troubles = [
    failedRows >= all * MANY && `${failedRows} of ${counted(all, "question")} failed, and no figure includes them.`,
    unansweredIn(facts),
    best === 0 && comparison.rows > 0 && `Every answer${isGiven} is wrong, on ${counted(rows, "question")}. ${doubt}`,
    best > 0 && best < POOR && `Nearly every answer${isGiven} is wrong. ${doubt}`,
  ].filter((sentence) => typeof sentence === "string");
  if (best === 0) return troubles;
  const [first] = comparison.ranking;
  const on = `On ${answeredText(facts)}`;
  const tooFew = `It takes at least ${FEWEST_ROWS} questions to judge a confidence.`;
  if (!first || (methods.length > 1 && comparison.rows < FEWEST_ROWS))
    return [...troubles, `${on}, the methods can't be compared. ${tooFew}`];
  if (comparison.rows < FEWEST_ROWS)
    return [...troubles, `${on}, ${percent(first.accuracy ?? 0)} of the answers are right. ${tooFew}`];
  if (methods.length === 1) return [...troubles, `${on}, ${describeAlone(first)}.`];
  return best < POOR ? [...troubles, ...ranked(facts, on)] : [...ranked(facts, on), ...troubles];
}

/** The rows that verdicts rest on. */
export function answeredText({ rows, methods, comparison }: Facts): string {
  const questions = counted(rounded(comparison.rows), "question");
  if (comparison.rows === rows) return questions;
  return `the ${questions} that ${methods.length > 1 ? "each compared method" : "it"} answered`;
}

function unansweredIn({ methods, rows }: Facts): string | false {
  const often = methods.filter(({ unanswered }) => unanswered >= rows * MANY);
  const shares = [...groupBy(often, ({ unanswered }) => percent(unanswered / rows))].map(
    ([share, alike]) =>
      `${share} of the questions${alike.length < methods.length ? ` with ${listed(alike.map(({ name }) => name))}` : ""}`,
  );
  return shares.length > 0 && `${listed(shares)} got no answer, which counts as wrong.`;
}

function costText({ calls = 0, cost }: Contender): string {
  return `${counted(rounded(calls), "call")} a question${cost ? `, or ${dollars(cost * 1000)} for 1,000` : ""}`;
}

/** The best method against each of the others, and no other pair. */
function ranked({ methods, comparison }: Facts, on: string): string[] {
  const entries = comparison.ranking.flatMap(({ name, aurc }) =>
    methods.filter((method) => method.name === name).map((method) => ({ ...method, risk: (aurc ?? 0).toFixed(3) })),
  );
  const [best, ...others] = entries;
  if (!best) return [];
  const absent = methods.map(({ name }) => name).filter((name) => !entries.some((one) => one.name === name));
  const beaten = beatenBy(best.name, comparison);
  const level = others.filter(({ name }) => !beaten.includes(name));
  const withRisks = (some: typeof others) => listed(some.map(({ name, risk }) => `${name} (${risk})`));
  const verdicts = [
    beaten.length > 0 && `is clearly better than ${withRisks(others.filter((one) => !level.includes(one)))}`,
    level.length > 0 && `shows no clear difference from ${withRisks(level)}`,
  ].filter(Boolean);
  const cheapest = maxBy([best, ...level], ({ calls = 0 }) => -rounded(calls)) ?? best;
  return [
    `${best.name} ranks first, with a mean risk of ${best.risk}${best.calls === undefined ? "" : ` for ${costText(best)}`}.`,
    others.length > 0 && `${on}, it ${verdicts.join(", and ")}.`,
    cheapest !== best &&
      `Of those that are level with it, ${cheapest.name} takes the fewest calls: ${costText(cheapest)}.`,
    absent.length > 0 && `${listed(absent)} answered too few of the same questions to be compared.`,
  ].filter((sentence) => typeof sentence === "string");
}

function describeAlone({ accuracy, auroc, ece, eceNoiseFloor, intervals }: Figures): string {
  const right = `${percent(accuracy ?? 0)} of the answers are right`;
  if (auroc === null) return `${right}, so nothing shows whether the confidence tells right from wrong`;
  const separates = (intervals.auroc?.low ?? 0) > 0.5;
  const ranking = separates
    ? `a right answer outranks a wrong one ${percent(auroc)} of the time`
    : "the confidence doesn't clearly tell right from wrong";
  if (ece === null || eceNoiseFloor === null) return `${right}, and ${ranking}`;
  const gap = `it is off by ${(ece * 100).toFixed(1)} points on average, where chance alone gives ${(eceNoiseFloor * 100).toFixed(1)}`;
  return `${right}, ${ranking}, and ${separates ? gap.replace(/^it/, "the confidence") : gap}`;
}
