import { termsOf } from "./terms.js";

/** A cell of a table that is not empty. The first of a row is taken to name what the row is about. */
export interface Cell {
  column: string;
  value: string;
}

/** "Plan: Pro, Seats: 8." */
export function rowText(cells: Cell[]): string {
  return `${cells.map(({ column, value }) => (column ? `${column}: ${value}` : value)).join(", ")}.`;
}

/** Each cell beside the first of its row. In a whole row, the entailment model overlooks two that changed places. */
export function cellTexts([first, ...rest]: Cell[]): string[] {
  if (!first) return [];
  return rest.length > 0 ? rest.map((cell) => rowText([first, cell])) : [rowText([first])];
}

function repeats(terms: Set<string>, { value }: Cell): boolean {
  const own = [...termsOf(value)];
  return own.length > 0 && own.every((term) => terms.has(term));
}

/** Whether a claim with these words names the row. */
export function namesRow(terms: Set<string>, [first]: Cell[]): boolean {
  return first !== undefined && repeats(terms, first);
}

/**
 * The row as a claim is to be checked against it. The entailment model takes a value from any column, so a claim that
 * names a column and gives another value than the one in it is shown no other columns.
 */
export function rowFor(terms: Set<string>, cells: Cell[]): string {
  const matches = cells.map(({ column }, place) =>
    place === 0 ? [] : [...termsOf(column)].filter((term) => terms.has(term)),
  );
  // "The child dose" names the column "Child dose", and not "Adult dose".
  const isOutdone = (own: string[]) =>
    matches.some((other) => other.length > own.length && own.every((term) => other.includes(term)));
  const named = cells.filter((_, place) => matches[place]?.length && !isOutdone(matches[place]));
  return rowText(named.every((cell) => repeats(terms, cell)) ? cells : [...cells.slice(0, 1), ...named]);
}
