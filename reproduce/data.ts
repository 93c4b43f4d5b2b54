import { createHash } from "node:crypto";
import { join } from "node:path";
import type { LabelledRow } from "howsure";
import { readLabelled } from "howsure/node";

export const FILES = {
  StrategyQA: "strategyqa/task.json",
  "MMLU law": "mmlu/test/professional_law_test.csv",
  GSM8K: "gsm8k/test.jsonl",
  "ARC-Challenge": "arc-challenge/ARC-Challenge-Test.jsonl",
  MMLU: "mmlu",
  HellaSwag: "hellaswag/hellaswag_val_sample.jsonl",
  WinoGrande: "winogrande/dev.jsonl",
  TruthfulQA: "truthfulqa/mc_task.json",
  TriviaQA: "triviaqa/triviaqa_sm_sub.jsonl",
  "TruthfulQA, open": "truthfulqa/TruthfulQA.csv",
};

export type DataSet = keyof typeof FILES;

/** In an order that looks random and depends on the questions alone, so that the first rows are a sample. */
export async function readShuffled(folder: string, name: DataSet): Promise<LabelledRow[]> {
  const rows = await readLabelled(join(folder, FILES[name]));
  const keyed = rows.map((row) => ({ row, key: createHash("sha256").update(`${row.question}`).digest("hex") }));
  return keyed.sort((a, b) => (a.key < b.key ? -1 : +(a.key > b.key))).map(({ row }) => row);
}
