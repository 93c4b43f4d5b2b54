// Reads a table once, into what a review needs of each row.
import { createHash } from "node:crypto";
import { inputError } from "../../core/errors.js";
import type { openQuestions } from "../../files/items.js";
import { flattened, traceIn } from "../../records/cells.js";
import { isLabel, PROVENANCE, type Reviewed, reviewedIn } from "../../records/label.js";
import { answerPrint } from "../../records/prints.js";
import { spellsSame } from "../../records/reviewed.js";
import type { Trace } from "../../records/trace.js";
import { recordedIn, SHOWN_COLUMN } from "../../tables/exchange-rows.js";
import type { Item as Asked } from "../../tables/row.js";
import { cellText, isObject, type Json, type JsonObject, own, tryParseJson } from "../../util/json.js";
import { at, groupBy } from "../../util/lists.js";
import type { Item } from "../source.js";
import type { Cells } from "./columns.js";
import { conversationOf, type Offered, offeredIn } from "./exchange.js";

export interface ReadRow {
  item: Item;
  asked: Asked;
  trace?: Pick<Trace, "draw" | "members" | "tag">;
  offered?: Offered;
  reviewed?: Reviewed;
}

const UNREAD = /^howsure_(?:trace|exchange|fields|claims)/;

/** `digest` is of all the cells, and shows whether the table has changed since. */
export async function readRows(table: Awaited<ReturnType<typeof openQuestions>>, columns: string[]) {
  const cells: Cells = new Map(
    columns.filter((one) => !UNREAD.test(one) && one !== PROVENANCE).map((one) => [one, []]),
  );
  const [rows, digest] = [[] as ReadRow[], createHash("sha256")];
  for await (const row of table.rows()) {
    const [asked, place] = [table.itemOf(row), `${table.name}, ${row.place}`];
    if (asked instanceof Error) throw inputError(`${place}: ${asked.message}`);
    digest.update(JSON.stringify(row.values));
    const values = flattened(row.values);
    for (const [column, list] of cells) list.push(own(values, column) ?? null);
    const { draw, members, tag, recorded } = traceIn(values) ?? {};
    const whole = recorded ? (recordedIn(values, place) ?? recordedIn(values, place, SHOWN_COLUMN)) : undefined;
    const item = { ...shownOf(asked, values), ...(recorded && exchangeShown(asked, values)), place: row.place };
    if (whole) Object.assign(item, conversationOf(whole));
    rows.push({
      item,
      asked,
      trace: { draw, members, tag },
      offered: whole && offeredIn(whole),
      reviewed: reviewedIn(values, place),
    });
  }
  return { rows, cells, digest: digest.digest("hex") };
}

function shownOf({ input }: Asked, values: JsonObject): Omit<Item, "place"> {
  const json = (cell: Json | undefined) => (typeof cell === "string" ? tryParseJson(cell) : cell);
  const [fields, claims] = [json(values.howsure_fields), json(values.howsure_claims)];
  return {
    question: input.question ?? input.messages?.at(-1)?.content ?? "",
    context: input.context,
    history: input.messages?.slice(0, -1).map(({ role, content }) => ({ role, content })),
    answer: null,
    fields: isObject(fields) ? (fields as unknown as Item["fields"]) : undefined,
    claims: Array.isArray(claims) ? (claims as unknown as Item["claims"]) : undefined,
  };
}

/** The columns of a recorded exchange that `exchangeShown` shows in its own way. */
export const EXCHANGE_PARTS = ["system", "tool", "kind"];

/** A service's reply can't be judged without its system prompt, nor a call's arguments without the name of its tool. */
function exchangeShown({ input: { context } }: Asked, values: JsonObject): Partial<Item> {
  const [system, tool] = [cellText(values.system), cellText(values.tool)];
  return {
    isRecorded: true,
    history: system ? [{ role: "system", content: system }] : undefined,
    context: tool ? [context, `The reply calls: ${tool}`].filter(Boolean).join("\n\n") : context,
  };
}

/** Whether the model's answer is another than when a review wrote the row. */
export function wasRescored(reviewed: Reviewed | undefined, cell: Json): boolean {
  const judged = reviewed?.provenance?.judged;
  return judged !== undefined && judged !== answerPrint(cell);
}

const isEdited = ({ answer, provenance }: Reviewed) =>
  cellText(answer) !== "" && ![undefined, answerPrint(answer)].includes(provenance?.final);

/** The rows that were changed all at once, as when a label is renamed or a column is tidied. Nobody read those for it. */
function editedTogether(all: Reviewed[]): Set<Reviewed> {
  const edited = all.filter(isEdited);
  if (edited.length > all.length / 2) return new Set(edited);
  const groups = [...groupBy(all, ({ provenance }) => provenance?.final).values()];
  return new Set(groups.filter((group) => group.length > 1 && group.every(isEdited)).flat());
}

/** What an earlier review says of each row now. `cells` hold the model's answers. */
export function stillSaid(rows: ReadRow[], cells: Json[], judgesAnswers: boolean, isFinal: boolean) {
  const together = editedTogether(rows.flatMap(({ reviewed }) => reviewed ?? []));
  return rows.map(({ reviewed }, row): Reviewed | undefined => {
    if (!reviewed) return undefined;
    const [{ answer, answeredBy, provenance }, cell] = [reviewed, at(cells, row)];
    // A spreadsheet that respells the final answer does the same to the model's.
    const isRespelled =
      !isFinal && answerPrint(answer) === answerPrint(cell) && provenance?.final === provenance?.judged;
    if (isEdited(reviewed) && !isRespelled && !together.has(reviewed)) return { answer, answeredBy: "person" };
    if (together.has(reviewed) && !isLabel(answeredBy) && !spellsSame(answer, cell))
      return { answer, answeredBy: "learned" };
    if (judgesAnswers && isLabel(answeredBy) && wasRescored(reviewed, cell)) return undefined;
    // Striking out every claim leaves an empty cell.
    return judgesAnswers ? { ...reviewed, answer: answer ?? "" } : reviewed;
  });
}
