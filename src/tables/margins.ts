// A sheet may have a row of units under its header, and a row of totals at its foot. Neither is data.
import { cellText } from "../util/json.js";
import type { Row } from "./row.js";

const TOTAL = /^(?:(?:grand )?totals?|sum|average|mean)\s*:?$/i;
const NUMBER = /^[-+$£€.]{0,2}\d[\d.,\s]*[%€]?$/;
const UNIT = /^\D{1,15}$/;

const cellsOf = ({ values }: Row) => Object.entries(values).map(([column, cell]) => [column, cellText(cell)] as const);

/** Takes each row in turn, and then names the first and the last where their cells show that they are no data. */
export function marginFinder() {
  /** For each column, how many more of its cells are numbers than are not, and their sum. */
  const columns = new Map<string, { numbers: number; sum: number }>();
  let first: Row | undefined;
  let last: Row | undefined;
  const holdsNumbers = (column: string) => (columns.get(column)?.numbers ?? 0) > 0;

  function isUnits(row: Row): boolean {
    const filled = cellsOf(row).filter(([, text]) => text);
    return filled.every(([column, text]) => holdsNumbers(column) && UNIT.test(text));
  }

  // A text may well be the word "total", so such a row must also lack a cell, or add up.
  function isTotals(row: Row): boolean {
    const cells = cellsOf(row);
    const [name, ...figures] = cells.filter(([, text]) => text);
    if (!TOTAL.test(name?.[1] ?? "") || figures.length === 0) return false;
    const addsUp = ([column, text]: readonly [string, string]) =>
      Math.abs((columns.get(column)?.sum ?? 0) / 2 - Number(text)) < 0.01 && Number(text) > 1;
    const areFigures = figures.every(([column, text]) => holdsNumbers(column) && NUMBER.test(text));
    return areFigures && (figures.length + 1 < cells.length || figures.some(addsUp));
  }

  return {
    add(row: Row): void {
      [first, last] = [first ?? row, row];
      for (const [column, text] of cellsOf(row)) {
        const { numbers = 0, sum = 0 } = columns.get(column) ?? {};
        if (text)
          columns.set(column, { numbers: numbers + (NUMBER.test(text) ? 1 : -1), sum: sum + (Number(text) || 0) });
      }
    },
    found: () => [
      ...(first && isUnits(first) ? [{ place: first.place, holds: "units" }] : []),
      ...(last && last !== first && isTotals(last) ? [{ place: last.place, holds: "totals" }] : []),
    ],
  };
}
