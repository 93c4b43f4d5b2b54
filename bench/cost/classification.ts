import { fileURLToPath } from "node:url";
import type { LabelledRow } from "../../src/index.js";
import { readLabelled } from "../../src/node.js";
import { cached, defaultModel, difference, quality, runSide, sample } from "./trial.js";

const TICKETS = fileURLToPath(new URL("../../examples/tickets.csv", import.meta.url));
const instruction = "Which team should handle this support ticket?";

/** `auto` against one order of the labels, and against its own mean before that is sharpened. */
export async function run(folder: string): Promise<object[]> {
  const sets: Record<string, LabelledRow[]> = {
    // The power was chosen on the other half.
    tickets: (await readLabelled(TICKETS)).filter((_, row) => row % 2 === 1).map((row) => ({ ...row, instruction })),
    banking77: await sample(folder, "banking77/test.csv", 60),
  };
  const model = await cached(await defaultModel());
  const table: object[] = [];
  for (const [data, rows] of Object.entries(sets)) {
    const auto = (await runSide(rows, { model, method: "auto" })).outcomes;
    const single = (await runSide(rows, { model, method: "single" })).outcomes;
    const plain = (await runSide(rows, { model, method: { sharpen: 1 } })).outcomes;
    table.push(
      { data, method: "single", ...quality(single) },
      { data, method: "plain mean", ...quality(plain) },
      { data, method: "auto", ...quality(auto) },
      { data, method: "auto less single", ...difference(auto, single) },
    );
  }
  return table;
}
