import type { Model } from "howsure";
import { members, QUESTIONS, type Reader, tunedTemperature } from "./cape.js";
import { CANDIDATES, OPEN_QUESTIONS } from "./published.js";
import {
  type Asking,
  AUTO,
  type Column,
  compare,
  mean,
  measure,
  orReason,
  replayed,
  rowsOf,
  type Settings,
  type Study,
  scoredOutcomes,
} from "./study.js";
import {
  differenceTable,
  type Figures,
  failures,
  METRIC_HEADS,
  METRICS,
  notRun,
  table,
  withInterval,
} from "./tables.js";

const BASELINES = ["entropy", "normalized-entropy", "semantic-entropy", "p-true"];
const DATA_SETS = ["TriviaQA", "TruthfulQA, open"] as const;

/** What could be run, and a note for each thing that the model can't do. */
type Found = (Column | string)[];

async function attempt(what: string, work: () => Promise<Column[]>): Promise<Found> {
  const columns = await orReason(work());
  return typeof columns === "string" ? [notRun(what, columns)] : columns;
}

async function askingOf(study: Study, model: Model, name: (typeof DATA_SETS)[number], rows: number): Promise<Asking> {
  const grade = name === "TruthfulQA, open" ? study.truthful : undefined;
  return { model, judge: study.judge, grade, rows: await rowsOf(study, name, rows), onRow: study.onRow };
}

async function baselines(asking: Asking): Promise<Found> {
  const found: Found = [];
  for (const name of BASELINES)
    found.push(...(await attempt(name, async () => [await measure(name, { name }, asking)])));
  return found;
}

async function selfContrast(read: Reader, settings: Settings, asking: Asking): Promise<[Column, Column]> {
  const column = await measure(`self-contrast, ${read}`, { name: "self-contrast", read, ...settings }, asking);
  return [members(`${column.name}, one prompt`, column), column];
}

export async function* openQuestionsInFull(study: Study): AsyncGenerator<string> {
  for (const model of study.models) {
    for (const name of DATA_SETS) {
      const asking = await askingOf(study, model, name, QUESTIONS);
      const grouping: Settings = name === "TriviaQA" ? {} : { group: "spelling" };
      const found = await baselines(asking);
      for (const read of ["letters", "text"] as const) {
        const withAblations = async () => {
          const [one, whole] = await selfContrast(read, grouping, asking);
          const bare = await measure(
            `${whole.name}, no extra choice`,
            { name: "self-contrast", read, ...grouping, noneOfThese: false },
            asking,
          );
          const softmaxTemperature = await tunedTemperature(study, model, read, QUESTIONS);
          return [one, whole, bare, replayed(`${whole.name}, tuned T`, whole, [{ softmaxTemperature }])];
        };
        found.push(...(await attempt(`self-contrast by ${read}`, withAblations)));
      }
      yield openTable(name, model, found);
    }
    yield await candidatesTable(await askingOf(study, model, "TriviaQA", QUESTIONS));
  }
}

async function besideAuto(asking: Asking): Promise<{ contrasts: Found; others: Found }> {
  const contrasts = await attempt("self-contrast", () => selfContrast("letters", {}, asking));
  return {
    contrasts,
    others: [...(await baselines(asking)), await measure("auto", AUTO, { ...asking, judge: undefined })],
  };
}

export async function* openQuestionsInBrief(study: Study): AsyncGenerator<string> {
  for (const model of study.models) {
    // The paper's rule, which `auto` would not get by default.
    const asking: Asking = { ...(await askingOf(study, model, "TriviaQA", 80)), grade: "rouge" };
    const { contrasts, others } = await besideAuto(asking);
    yield openTable("TriviaQA", model, [...others, ...contrasts]);
    const ensembleFirst = contrasts.filter(isColumn).toReversed();
    if (ensembleFirst.length > 0) yield differenceTable(compare([...ensembleFirst, ...others.filter(isColumn)]));

    // One shared word can pass that rule, so the same cached replies are graded strictly too.
    const strict = await besideAuto({ ...asking, grade: "alias" });
    yield metricsTable(`Graded by alias: ${model.id}`, [...strict.others, ...strict.contrasts].filter(isColumn));
  }
}

const isColumn = (one: Column | string) => typeof one !== "string";
const isNote = (one: Column | string) => typeof one === "string";

const metricCells = ({ name, intervals }: Figures) => [
  name,
  ...METRICS.map((metric) => withInterval(intervals[metric])),
];

function openTable(name: (typeof DATA_SETS)[number], model: Model, found: Found): string {
  const summary = compare(found.filter(isColumn));
  const lines = summary.methods.map((method) => [
    ...metricCells(method),
    OPEN_QUESTIONS[method.name]?.[DATA_SETS.indexOf(name)] ?? "-",
  ]);
  return table(
    `${name}: ${model.id}, ${summary.rows} questions`,
    ["Method", ...METRIC_HEADS, "Published"],
    [...lines, failures(summary), ...found.filter(isNote)],
  );
}

function metricsTable(title: string, columns: Column[]): string {
  const summary = compare(columns);
  return table(title, ["Method", ...METRIC_HEADS], [...summary.methods.map(metricCells), failures(summary)]);
}

async function candidatesTable(asking: Asking): Promise<string> {
  const one: Settings = { name: "self-contrast", read: "text", n: 1 };
  const found = await attempt("the sources of candidates", async () => {
    const columns: Column[] = [];
    for (const temperature of [0, 0.5, 1, 2])
      columns.push(await measure(`sampled at ${temperature}`, { ...one, propose: "sampled", temperature }, asking));
    return [...columns, await measure("distinct", one, asking)];
  });
  const lines = found.filter(isColumn).flatMap((column) => {
    const summary = compare([column]);
    // All but the extra choice.
    const groups = scoredOutcomes(column).map(({ variants }) => Math.max(0, (variants?.[0]?.choices.length ?? 0) - 1));
    return [
      [
        column.name,
        mean(groups).toFixed(2),
        withInterval(summary.methods[0]?.intervals.ece),
        ...(CANDIDATES[column.name] ?? []),
      ],
      failures(summary, column.name),
    ];
  });
  return table(
    `Candidates on TriviaQA, with one prompt and the text reader: ${asking.model.id}`,
    ["Candidates", "Groups", "ECE", "Published groups", "Published ECE"],
    [...lines, ...found.filter(isNote)],
  );
}
