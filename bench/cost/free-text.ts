import { cached, defaultModel, difference, quality, runSide, sample, TRIVIA } from "./trial.js";

/** `auto` asks once on free text. This shows what samples add, graded by the CAPE paper's rule and by alias. */
export async function run(folder: string): Promise<object[]> {
  const rows = await sample(folder, TRIVIA, 150);
  const model = await cached(await defaultModel());
  const table: object[] = [];
  for (const grade of ["rouge", "alias"] as const) {
    const auto = (await runSide(rows, { model, method: "auto", grade })).outcomes;
    const sampled = (await runSide(rows, { model, method: { n: 4 }, grade })).outcomes;
    table.push(
      { grade, method: "auto", ...quality(auto) },
      { grade, method: "with 4 samples", ...quality(sampled) },
      { grade, method: "samples less auto", ...difference(sampled, auto) },
    );
  }
  return table;
}
