import { membersOf } from "../pool/members.js";
import type { JsonObject } from "../util/json.js";
import { flattened, hasVerdict, labelsPrint, traceIn } from "./cells.js";
import { memberIds } from "./plain.js";
import { answerPrint } from "./prints.js";
import { type RowRecord, rawScoreOf } from "./record.js";
import { questionPrint } from "./repeats.js";
import { mergeSetups, type Setup } from "./setup.js";
import { packSetup, type Trace, traceText } from "./trace.js";

/** A setup is long, so only one row in this many writes it out. That is enough for it to survive a filter. */
const SETUP_EVERY = 7;

/**
 * Returns a function that gives each record's trace, in the order that the rows are written. `source` is the row that was
 * scored. The setup in a trace is what holds for all the rows so far, so it seldom changes.
 */
export function traceWriter(origin: Pick<Setup, "given" | "columns">) {
  let current: { setup: Setup; json: string; rows: number; tag: string; packed: string } | undefined;
  function setupPart(own: Setup): Pick<Trace, "tag" | "packed"> {
    const setup = mergeSetups(current?.setup ?? { ...own, ...origin }, own);
    const json = JSON.stringify(setup);
    if (json !== current?.json) current = { setup, json, rows: 0, ...packSetup(setup) };
    return { tag: current.tag, packed: current.rows++ % SETUP_EVERY === 0 ? current.packed : undefined };
  }
  return (record: RowRecord | undefined, source: JsonObject): string | undefined => {
    const row = flattened(source);
    const earlier = traceIn(row);
    const kept = { draw: earlier?.draw, labels: labelsPrint(row) };
    const { result, setup, question = {} } = record ?? {};
    if (!record || !result || !setup) return kept.draw || kept.labels ? traceText(kept) : undefined;
    const answer = answerPrint(result.answer);
    const wasJudged =
      "howsure_answer" in row
        ? !earlier?.staleVerdict && answerPrint(row.howsure_answer) === answer
        : question.answer !== undefined;
    return traceText({
      ...setupPart(setup),
      raw: rawScoreOf(result),
      question: questionPrint(question),
      answer,
      escalated: result.escalated || undefined,
      confidenceUnread: result.confidenceUnread,
      unit: result.unit,
      plain: result.plain,
      members: membersIn(record, setup),
      staleVerdict: (hasVerdict(row) && !wasJudged) || undefined,
      ...kept,
    });
  };
}

function membersIn({ readings, result }: RowRecord, { pins }: Setup): Trace["members"] {
  if (!pins.panel || result?.escalated) return undefined;
  return membersOf(readings, memberIds(pins)).map((its) => its.map(({ answer, probability }) => [answer, probability]));
}
