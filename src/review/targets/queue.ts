// With nothing to certify, the target is a list of rows: a random sample, or the rows that were sent to review.
import { lowestLots } from "../../records/lots.js";
import type { Job } from "../job.js";
import type { Queue } from "../source.js";
import type { Target } from "./target.js";

/**
 * A table that nobody drew from may be sorted, so its order is drawn here. `draw` names that draw. It outlasts a change
 * of the answers, since the labels so far are still a random sample of the rows.
 */
export function queueTarget(job: Job, queue: Queue, draw: string): Target {
  const id = queue.draw ?? draw;
  const order = queue.rows ?? lowestLots(job.ids, id);
  const labelled = new Set(queue.labelled);
  return {
    name: queue.kind,
    progress({ labels, undone }) {
      const due = order.filter((row) => !labels.has(row) && !undone.has(row) && !labelled.has(row));
      return { phase: due.length > 0 ? "finish" : "done", due };
    },
    rowsLeft: (_, { due }) => due.length,
    drawOf: () => (queue.kind === "sample" ? id : undefined),
    drawn({ labels }) {
      if (queue.rows) return undefined;
      const open = order.findIndex((row) => !labels.has(row) && !labelled.has(row));
      return { id, rows: open < 0 ? order : order.slice(0, open) };
    },
  };
}
