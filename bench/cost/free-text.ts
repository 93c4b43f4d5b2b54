import type { MethodSpec } from "../../src/index.js";
import { cached, defaultModel, difference, quality, runSide, sample } from "./trial.js";

/** One greedy answer, scored by its own probability. */
const ONCE: MethodSpec = { name: "entropy", n: 1, temperature: 0 };

/** `auto` on free text against asking once, graded by the CAPE paper's rule and by alias. */
export async function run(folder: string): Promise<object[]> {
  const rows = await sample(folder, "triviaqa/triviaqa_sm_sub.jsonl", 150);
  const model = await cached(await defaultModel());
  const table: object[] = [];
  for (const grade of ["rouge", "alias"] as const) {
    const auto = (await runSide(rows, { model, method: "auto", grade })).outcomes;
    const once = (await runSide(rows, { model, method: ONCE, grade })).outcomes;
    table.push(
      { grade, method: "auto", ...quality(auto) },
      { grade, method: "once", ...quality(once) },
      { grade, method: "auto less once", ...difference(auto, once) },
    );
  }
  return table;
}
