import { type LabelledRow, type Model, type TuneOptions, tune } from "howsure";
import { CONFIDENCE_WHEN_WRONG, HOSTED_MODELS, OPEN_MODELS } from "./published.js";
import {
  AUTO,
  asPublished,
  type Column,
  compare,
  mean,
  measure,
  rowsOf,
  type Settings,
  type Study,
  scaled,
} from "./study.js";
import { differenceTable, type Figures, failures, hundred, share, table, withInterval } from "./tables.js";

const DATA_SETS = ["StrategyQA", "MMLU law", "GSM8K"] as const;
type DataSet = (typeof DATA_SETS)[number];

const RUNS = 3;
const SEARCHES: Record<string, TuneOptions["search"]> = {
  sampling: undefined,
  paraphrase: undefined,
  synonym: "magnitude",
  swap: "magnitude",
  delete: "magnitude",
  insert: "magnitude",
  backtranslate: undefined,
  randaugment: "randaugment",
  autoaugment: "autoaugment",
};

/** One model on one data set. */
interface Searched {
  name: DataSet;
  testRows: LabelledRow[];
  /** With `sampling` first. */
  columns: Column[];
  randaugment: Settings;
}

/** The paper's protocol: search on one half, report the mean of three runs on the other, then swap settings around. */
export async function* augmentationInFull(study: Study): AsyncGenerator<string> {
  let firstModel: Searched[] | undefined;
  for (const model of study.models) {
    const searched: Searched[] = [];
    for (const name of DATA_SETS) {
      const one = await searchAll(study, model, name);
      searched.push(one);
      yield dataSetTable(name, model, one.columns, `the test half, mean of ${RUNS} runs`);
    }
    yield meanTable(model, searched);
    yield await transferTable(study, model, searched, firstModel);
    firstModel ??= searched;
  }
}

/** No search, one run and short replies. */
export async function* augmentationInBrief(study: Study): AsyncGenerator<string> {
  const rows = await rowsOf(study, "StrategyQA", 200);
  for (const model of study.models) {
    const run = (label: string, settings: Settings, some = rows) =>
      measure(
        label,
        { reasoning: false, ...settings },
        { model, rewriter: study.rewriter, rows: some, onRow: study.onRow },
      );
    const sampling = await run("sampling", { name: "sampling" });
    const edits = [
      await run("synonym", { name: "synonym" }),
      await run("delete", { name: "delete" }),
      await run("delete, protected", { name: "delete", protect: true }),
    ];
    const columns = [sampling, ...edits, await run("auto", AUTO)];
    yield dataSetTable("StrategyQA", model, columns, "short replies");
    yield differenceTable(compare(columns));
    const randaugment = await run("randaugment", { name: "randaugment" }, rows.slice(0, scaled(study, 100)));
    yield dataSetTable("StrategyQA", model, [sampling, randaugment], "short replies");
    yield differenceTable(compare([sampling, randaugment]));
  }
}

async function searchAll(study: Study, model: Model, name: DataSet): Promise<Searched> {
  const rows = await rowsOf(study, name);
  const searchRows = Math.ceil(rows.length / 2);
  const common = { model, rewriter: study.rewriter, runs: RUNS, onRow: study.onRow };
  const searched: Searched = { name, testRows: rows.slice(searchRows), columns: [], randaugment: {} };
  for (const [method, search] of Object.entries(SEARCHES)) {
    const tuned =
      search && (await tune(rows, { ...common, method: asPublished({ name: method }), search, searchRows }));
    const { magnitude, operations, policies } = tuned?.profile.method ?? {};
    const settings = { name: method, magnitude, operations, policies };
    if (method === "randaugment") searched.randaugment = settings;
    searched.columns.push(await measure(method, settings, { ...common, rows: searched.testRows }));
  }
  return searched;
}

function published(method: string, place: number): string[] {
  return [OPEN_MODELS, HOSTED_MODELS].map((figures) => figures[method]?.[place] || "-");
}

const PUBLISHED_HEADS = ["Published: Qwen2 / Llama-3 / Gemma-2", "GPT-3.5 / GPT-4o-mini"];

function dataSetTable(name: DataSet, model: Model, columns: Column[], how: string): string {
  const summary = compare(columns);
  const place = DATA_SETS.indexOf(name);
  const line = (method: Figures) => [
    method.name,
    share(method.accuracy),
    withInterval(method.intervals.auroc),
    withInterval(method.intervals.ece, hundred),
    withInterval(method.difference?.ece, hundred),
    ...published(method.name, place),
    `${share(method.confidenceWhenWrong)} (${CONFIDENCE_WHEN_WRONG[method.name]?.[place] ?? "-"})`,
  ];
  return table(
    `Augmentation on ${name}: ${model.id}, ${summary.rows} questions, ${how}`,
    [
      "Method",
      "Accuracy",
      "AUROC",
      "ECE x 100",
      "Less sampling's",
      ...PUBLISHED_HEADS,
      "Confidence when wrong (published)",
    ],
    [...summary.methods.map(line), failures(summary)],
  );
}

function meanTable(model: Model, searched: Searched[]): string {
  const summaries = searched.map(({ columns }) => compare(columns));
  const lines = Object.keys(SEARCHES).map((method, index) => [
    method,
    hundred(mean(summaries.map(({ methods }) => methods[index]?.ece ?? NaN))),
    ...published(method, DATA_SETS.length),
  ]);
  return table(`Augmentation, mean of the data sets: ${model.id}`, ["Method", "ECE x 100", ...PUBLISHED_HEADS], lines);
}

async function transferTable(
  study: Study,
  model: Model,
  own: Searched[],
  firstModel: Searched[] = [],
): Promise<string> {
  const lines: (string[] | string)[] = [];
  for (const [place, target] of own.entries()) {
    const sources = [
      ...own.map((source) => ({ label: source === target ? "randaugment" : `${source.name}'s settings`, source })),
      ...firstModel
        .filter(({ name }) => name === target.name)
        .map((source) => ({ label: "another model's settings", source })),
    ];
    for (const { label, source } of sources) {
      const asking = { model, rewriter: study.rewriter, rows: target.testRows, runs: RUNS, onRow: study.onRow };
      const summary = compare([await measure(label, source.randaugment, asking)]);
      const { operations, magnitude } = source.randaugment;
      const ece = withInterval(summary.methods[0]?.intervals.ece, hundred);
      const from = source === target ? "its own settings" : label;
      lines.push(
        [target.name, from, `${operations}, ${magnitude}`, ece, OPEN_MODELS[label]?.[place] || "-"],
        failures(summary, target.name),
      );
    }
  }
  return table(
    `RandAugment's settings carried over: ${model.id}`,
    ["Data", "With", "N, m", "ECE x 100", ...PUBLISHED_HEADS.slice(0, 1)],
    lines,
  );
}
