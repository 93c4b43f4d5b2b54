import type { Run } from "../records/run.js";

/** Numbers things in the order in which they first come. */
export function numbering(kind: string): (name: string) => string {
  const numbers = new Map<string, string>();
  return (name) => numbers.get(name) ?? (numbers.set(name, `${kind} ${numbers.size + 1}`).get(name) as string);
}

/** The run with numbers for its groups, and for places that are names, as a file in a folder is. */
export function withoutNames(run: Run): Run {
  const numberOf = numbering("group");
  const isGrouped = run.rows.some(({ group }) => group !== undefined);
  const rows = run.rows.map((row, index) => ({
    ...row,
    place: /^[a-z]+ \d+$/.test(row.place) ? row.place : `row ${index + 1}`,
    group: isGrouped ? numberOf(row.group ?? "") : undefined,
  }));
  return { ...run, rows };
}
