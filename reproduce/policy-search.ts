import { type Method, type ModelFunction, tune } from "howsure";
import { readShuffled } from "./data.js";
import { asPublished, compare, measure, type Settings, type Study, scaled } from "./study.js";
import { differenceTable, share, table, votesTable } from "./tables.js";

const SEARCH_ROWS = 10;
const TEST_ROWS = 60;

/** A rewriter that skips back-translation, which takes a good model longer than all else, and which a small one botches. */
const UNCHANGED: ModelFunction = ({ messages }) => /\n\nText: (.*)$/s.exec(messages[0]?.content ?? "")?.[1] ?? "";

/** Text AutoAugment's search on the first model. Every model then takes its policies to questions that it did not see. */
export async function* policySearch(study: Study): AsyncGenerator<string> {
  const searchRows = scaled(study, SEARCH_ROWS);
  const rows = await readShuffled(study.folder, "StrategyQA");
  const testRows = rows.slice(searchRows, searchRows + scaled(study, TEST_ROWS));
  const { rewriter = UNCHANGED, onRow } = study;
  const short = (settings: Settings) => asPublished({ reasoning: false, ...settings });
  let policies: Method["policies"];
  for (const model of study.models) {
    const common = { model, rewriter, onRow };
    if (!policies) {
      const method = short({ name: "autoaugment" });
      const all = [...rows.slice(0, searchRows), ...testRows];
      const { profile, search } = await tune(all, { ...common, method, search: "autoaugment", searchRows });
      policies = profile.method?.policies ?? [];
      const scores = (search?.trials ?? []).map(({ score }) => score);
      yield table(
        `Text AutoAugment's policies: ${model.id}, ${scores.length} trials on ${searchRows} questions of StrategyQA`,
        ["First step (probability, magnitude)", "Second step"],
        [
          ...policies.map((steps) => steps.map((one) => `${one.operation} (${one.probability}, ${one.magnitude})`)),
          `The trials' ECE ran from ${share(Math.min(...scores))} to ${share(Math.max(...scores))}.`,
        ],
      );
    }
    const asking = { ...common, rows: testRows };
    const columns = [
      await measure("sampling", short({ name: "sampling" }), asking),
      await measure("autoaugment", short({ name: "autoaugment", policies }), asking),
    ];
    yield votesTable(`Those policies on other questions: ${model.id}`, columns);
    yield differenceTable(compare(columns));
  }
}
