// The store knows records by their ids, and the review by their places in today's file. This goes between the two.
import { answerPrint } from "../../records/prints.js";
import { at, range } from "../../util/lists.js";
import { labelReader } from "../answers/read.js";
import type { Job } from "../job.js";
import { type Relabel, renamed } from "../relabel.js";
import type { Journal, Kept } from "../review.js";
import { counts, type Source, type Whose } from "../source.js";
import type { Step } from "../state.js";
import type { Entry } from "./format.js";
import type { Store } from "./store.js";

function renumbered<T extends Step>(step: T, to: number[]): T {
  const move = (row: number) => at(to, row);
  const learned = step.learned?.map(([row, key]) => [move(row), key]);
  const likely = step.likely && { ...step.likely, rows: step.likely.rows.map(([row, top]) => [move(row), top]) };
  return { ...step, rows: step.rows.map(move), order: step.order?.map(move), learned, likely };
}

/** An earlier entry, in the names that the labels have after a change. */
function afterChange(entry: Entry, change: Relabel): Entry {
  if ("answer" in entry) return { ...entry, answer: renamed(entry.answer, change) };
  if (entry.type !== "step") return entry;
  const { learned, likely } = entry;
  return {
    ...entry,
    learned: learned?.map(([row, key]) => [row, renamed(key, change)]),
    likely: likely && { ...likely, keys: likely.keys.map((key) => renamed(key, change)) },
  };
}

const sortedRows = (ids: string[]) => range(ids.length).sort((a, b) => (at(ids, a) < at(ids, b) ? -1 : 1));

/** Returns a function that gives an event as it is stored. */
export function entryMaker({ items }: Source, { ids, salt }: Job, whose: Whose): (event: Kept) => Entry {
  const ranks: number[] = [];
  for (const [rank, row] of sortedRows(ids).entries()) ranks[row] = rank;
  return (event) => {
    if (event.type === "step") return { ...renumbered(event, ranks), salt };
    const { row, ...rest } = event;
    const id = at(ids, row);
    if (rest.type === "undo") return { ...rest, id, by: whose.by };
    return { ...rest, id, judged: answerPrint(at(items, row).answer), prompt: whose.prompt };
  };
}

/**
 * A label stays with its question, wherever that is now and whatever the model answers. Steps hold only for the very rows
 * and answers that they were planned for, so after a change the check is drawn again.
 */
export function journalOf(store: Store, source: Source, job: Job, whose: Whose): Journal {
  const [rows, sorted] = [new Map(job.ids.map((id, row) => [id, row])), sortedRows(job.ids)];
  const read = labelReader(source.form);
  const entries = store.entries.reduce<Entry[]>((before, entry) => {
    if (entry.type === "relabel") return before.map((one) => afterChange(one, entry));
    before.push(entry);
    return before;
  }, []);
  const events = entries.flatMap((entry): Kept | [] => {
    if (entry.type === "output" || entry.type === "addresses" || entry.type === "relabel") return [];
    // Learned answers are frozen with their check, so without them the check is drawn again.
    if (entry.type === "step" && entry.learned?.length && !job.similar) return [];
    if (entry.type === "step") return entry.salt === job.salt ? renumbered(entry, sorted) : [];
    const row = rows.get(entry.id);
    if (row === undefined || !counts(entry, whose)) return [];
    if (entry.type === "undo") return { type: "undo", row };
    const { id: _, judged, prompt, ...label } = entry;
    if (label.by !== "person" && prompt !== whose.prompt) return [];
    const item = at(source.items, row);
    if (source.judgesAnswers && judged !== answerPrint(item.answer)) return [];
    // A model's skip is a call that failed, and a person's is no help to a model. Both rows are asked again.
    if (label.answer === null && whose.by !== "person") return [];
    const answer = read(label.answer, item);
    return answer === undefined ? [] : { ...label, row, answer };
  });
  const toEntry = entryMaker(source, job, whose);
  return { events, add: (more) => store.add(...more.map(toEntry)) };
}
