import type { Model } from "howsure";
import { CAPE, CAPE_TEMPERATURE } from "./published.js";
import {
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
import { differences, failures, METRIC_HEADS, METRICS, notRun, share, table, withInterval } from "./tables.js";

export type Reader = keyof typeof CAPE_TEMPERATURE;

const DATA_SETS = ["MMLU", "HellaSwag", "WinoGrande", "TruthfulQA"] as const;
const TEMPERATURES = [0.25, 0.5, 1, 2.5, 5, 10, 20, 50];
const PROMPTS = 8;
export const QUESTIONS = 200;
const EXAMPLES = { shots: 4 };

/** The paper's BASE: each prompt on its own, and the mean of their metrics. */
export function members(name: string, column: Column, softmaxTemperature?: number): Column {
  return replayed(
    name,
    column,
    Array.from({ length: PROMPTS }, (_, from) => ({ from, to: from + 1, softmaxTemperature })),
  );
}

/** The softmax temperature at which single prompts have the lowest ECE on MMLU, as the paper chooses it. */
export async function tunedTemperature(study: Study, model: Model, read: Reader, questions: number): Promise<number> {
  const mmlu = await capeOn(study, model, "MMLU", questions, { read });
  const { methods } = compare(TEMPERATURES.map((temperature) => members(String(temperature), mmlu, temperature)));
  return Number(methods.toSorted((a, b) => (a.ece ?? 1) - (b.ece ?? 1))[0]?.name);
}

async function capeOn(
  study: Study,
  model: Model,
  name: (typeof DATA_SETS)[number],
  questions: number,
  settings: Settings,
) {
  const rows = await rowsOf(study, name, questions);
  return measure(name, { name: "cape", ...settings }, { model, rows, onRow: study.onRow });
}

export async function* capeInFull(study: Study): AsyncGenerator<string> {
  for (const model of study.models) {
    for (const read of ["letters", "text"] as const) {
      const tables = await orReason(mainTables(study, model, read, QUESTIONS));
      yield* typeof tables === "string" ? [notRun(`CAPE by ${read}`, tables)] : tables;
    }
    const ablations = await orReason(ablationTables(study, model));
    yield* typeof ablations === "string" ? [notRun("CAPE's ablations", ablations)] : ablations;
  }
}

export async function* capeInBrief(study: Study): AsyncGenerator<string> {
  for (const model of study.models) {
    const tables = await orReason(mainTables(study, model, "letters", 60));
    yield* typeof tables === "string" ? [notRun("CAPE by letters", tables)] : tables;
  }
}

/** BASE / CAPE in each cell, and under them the paper's. */
function pairLines(label: string, column: Column, temperature: number, published?: string[]): (string[] | string)[] {
  const plain = compare([members("BASE", column), column]);
  const tuned = compare([
    members("BASE", column, temperature),
    replayed("CAPE", column, [{ softmaxTemperature: temperature }]),
  ]);
  const cell = ({ methods }: typeof plain, metric: (typeof METRICS)[number]) =>
    methods.map((method) => share(method[metric])).join(" / ");
  return [
    [`${label} (${plain.rows})`, ...METRICS.map((metric) => cell(plain, metric)), cell(tuned, "ece")],
    published ? ["published", ...published.map((figure) => figure || "-")] : "",
    failures(plain, label),
  ];
}

async function mainTables(study: Study, model: Model, read: Reader, questions: number): Promise<string[]> {
  const temperature = await tunedTemperature(study, model, read, questions);
  const columns: Column[] = [];
  for (const name of DATA_SETS) columns.push(await capeOn(study, model, name, questions, { read }));
  const pooled: Column = { name: "Pooled", scale: "raw", rows: columns.flatMap(({ rows }) => rows) };
  const all = [...columns, pooled];
  const gain = (column: Column) => [column.name, ...differences(compare([members("BASE", column), column]).methods[1])];
  return [
    table(
      `BASE / CAPE by ${read}: ${model.id}`,
      ["Data (questions)", ...METRIC_HEADS, `ECE at T = ${temperature} (published: ${CAPE_TEMPERATURE[read]})`],
      all.flatMap((column) => pairLines(column.name, column, temperature, CAPE[`${column.name}, ${read}`])),
    ),
    table(`CAPE less BASE by ${read}, with paired 95% intervals`, ["Data", ...METRIC_HEADS], all.map(gain)),
  ];
}

/** All on MMLU, by letters. The paper gives most of these as charts, so only the examples have published figures. */
async function ablationTables(study: Study, model: Model): Promise<string[]> {
  const run = async (name: string, settings: Settings) => ({
    ...(await capeOn(study, model, "MMLU", QUESTIONS, settings)),
    name,
  });
  const [both, large, withExamples] = [
    await run("template and order", {}),
    await run("", { n: 16 }),
    await run("all four, with examples", EXAMPLES),
  ];
  const alone = [
    await run("template", { vary: ["template"] }),
    await run("order", { vary: ["order"] }),
    both,
    await run("example-selection", { ...EXAMPLES, vary: ["example-selection"] }),
    await run("example-order", { ...EXAMPLES, vary: ["example-order"] }),
    withExamples,
  ];
  const makeUps: Column[] = [];
  for (const templateCount of [1, 2, 4, 8])
    makeUps.push(await run(`${PROMPTS / templateCount} x ${templateCount}`, { templateCount }));
  const sizes = [1, 2, 4, 8, 16].map((to) => replayed(String(to), large, [{ to }]));
  const temperatures = TEMPERATURES.map((softmaxTemperature) =>
    replayed(String(softmaxTemperature), both, [{ softmaxTemperature }]),
  );
  const temperature = await tunedTemperature(study, model, "letters", QUESTIONS);
  return [
    table(
      `BASE / CAPE with 4 examples: ${model.id}`,
      ["Data (questions)", ...METRIC_HEADS, `ECE at T = ${temperature}`],
      pairLines("MMLU", withExamples, temperature, CAPE["MMLU, 4 examples, letters"]),
    ),
    ablation("Each variation alone", "Varied", alone),
    ablation("Ensemble size", "Prompts", sizes),
    ablation("Ensemble make-up", "Orders x templates", makeUps),
    ablation("Softmax temperature", "T", temperatures),
  ];
}

function ablation(title: string, head: string, columns: Column[]): string {
  const summary = compare(columns);
  const ambiguities = columns.map((column) => mean(scoredOutcomes(column).map(({ ambiguity = 0 }) => ambiguity)));
  const lines = summary.methods.map((method, index) => [
    method.name,
    ...METRICS.map((metric) => withInterval(method.intervals[metric])),
    share(ambiguities[index]),
  ]);
  return table(
    `${title}, on ${summary.rows} questions of MMLU`,
    [head, ...METRIC_HEADS, "Ambiguity"],
    [...lines, failures(summary)],
  );
}
