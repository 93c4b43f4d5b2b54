import { existsSync } from "node:fs";
import { extname } from "node:path";
import { inputError } from "../core/errors.js";
import type { ChoiceInput } from "../core/question-input.js";
import { findColumn } from "../tables/columns.js";
import { parseJson, readText } from "../tables/input.js";
import { openTable } from "../tables/table.js";
import { cellText, isObject, own } from "../util/json.js";
import { defined, splitList } from "../util/lists.js";

const NAMES = ["label", "name", "category", "class", "intent"];

/** "a,b,c", or a file: JSON, a table with `label` and `description`, or text with "label: description" on each line. */
export async function readLabels(listOrPath: string): Promise<ChoiceInput[]> {
  const extension = extname(listOrPath).toLowerCase();
  if (!existsSync(listOrPath)) {
    if (!listOrPath.includes(","))
      throw inputError(`There is no file ${listOrPath}. Give a file of labels, or a list such as "billing,shipping".`);
    return splitList(listOrPath);
  }
  if ([".csv", ".tsv", ".xlsx", ".jsonl"].includes(extension)) return fromTable(listOrPath);
  const text = await readText(listOrPath);
  if (extension !== ".json")
    return text
      .split("\n")
      .filter((line) => line.trim())
      .map(fromLine);
  const json = parseJson(text, listOrPath);
  if (Array.isArray(json)) return json.some(isObject) ? fromTable(listOrPath) : json.map(cellText);
  if (!isObject(json) || Object.values(json).some((value) => typeof value === "object" && value !== null)) {
    throw inputError(`${listOrPath} must be a list of labels, or an object from each label to its description.`);
  }
  return Object.entries(json).map(([label, description]) => labelled(label, cellText(description)));
}

function labelled(label: string, description: string): ChoiceInput {
  return defined({ label: label.trim(), description: description.trim() || undefined });
}

function fromLine(line: string): ChoiceInput {
  const [, label = line, description = ""] = /^(.*?)(?::\s|\t)(.*)$/.exec(line) ?? [];
  return labelled(label, description);
}

async function fromTable(path: string): Promise<ChoiceInput[]> {
  const table = await openTable(path, NAMES);
  const label = findColumn(table, undefined, NAMES) ?? findColumn(table, "label") ?? "";
  const description = findColumn(table, undefined, ["description", "meaning", "definition"]) ?? "";
  const labels: ChoiceInput[] = [];
  for await (const { values, problem, place } of table.rows()) {
    if (problem) throw inputError(`${path}, ${place}: ${problem}`);
    labels.push(labelled(cellText(own(values, label)), cellText(own(values, description))));
  }
  return labels;
}
