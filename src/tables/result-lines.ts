import { brief, type Result } from "../core/result.js";
import { REVIEW_COLUMNS } from "../records/label.js";
import type { JsonObject } from "../util/json.js";
import { mapValues } from "../util/lists.js";
import type { Row } from "./row.js";
import { formatOf } from "./write-table.js";

type Written = ({ result: Result } | { error: Error }) & { trace?: string };

/** What scored rows are written as. */
export interface ResultFormat {
  columns: string[];
  /** For the writer. */
  fieldsOf?: string;
  valuesOf(row: Row, outcome: Written): JsonObject;
}

interface Extras {
  fields: boolean;
  claims: boolean;
  mean: boolean;
  answerSet: boolean;
  /** The answers are JSON. */
  documents?: boolean;
  /** Some rows may go to a second model. */
  escalates?: boolean;
}

export function resultFormat(path: string | undefined, columns: string[], extras: Extras): ResultFormat {
  return formatOf(path) === "jsonl" ? { columns, valuesOf: nested } : tableFormat(columns, extras);
}

function nested({ values }: Row, outcome: Written): JsonObject {
  const howsure = "error" in outcome ? { error: outcome.error.message } : brief(outcome.result);
  return { ...values, howsure: { ...howsure, trace: outcome.trace } } as JsonObject;
}

function tableFormat(inputColumns: string[], extras: Extras): ResultFormat {
  const added: Record<string, (result: Result, trace?: string) => unknown> = {
    howsure_answer: ({ answer }) => answer,
    howsure_confidence: ({ confidence }) => confidence,
    howsure_decision: ({ decision }) => decision,
    howsure_error: () => null,
    ...(extras.escalates && {
      howsure_model: ({ escalated, model }) => (escalated ? model.escalate?.id : model.id),
    }),
    ...(extras.fields && { howsure_fields: ({ fields }) => fields }),
    ...(extras.claims && { howsure_claims: ({ claims }) => claims }),
    ...(extras.mean && { howsure_mean: ({ mean }) => mean }),
    ...(extras.answerSet && { howsure_answer_set: ({ answerSet }) => answerSet }),
    howsure_trace: (_, trace) => trace,
  };
  // A file that was scored before gets new results, not a second set. A review's labels stay.
  const kept = inputColumns.filter(
    (column) => REVIEW_COLUMNS.includes(column) || !/^howsure(?:$|_(?!link\.|index$))/.test(column),
  );
  return {
    columns: [...kept, ...Object.keys(added)],
    fieldsOf: extras.documents ? "howsure_answer" : undefined,
    valuesOf({ values }, outcome) {
      const results = mapValues(added, (pick, name) => {
        if ("result" in outcome) return pick(outcome.result, outcome.trace) ?? null;
        return name === "howsure_error" ? outcome.error.message : (name === "howsure_trace" && outcome.trace) || null;
      });
      return { ...values, ...results } as JsonObject;
    },
  };
}
