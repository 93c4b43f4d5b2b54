import { copyFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import { fixture, parseLines, read, scratch } from "../support/files.js";

export const RELEASES = ["3cd1d83", "d7b3fcd", "abc4c72"];
/** Those whose fixtures were made from `scenes/`. */
export const LATER_RELEASES = RELEASES.slice(1);

export const pathIn = (release, ...names) => join(fixture(release), ...names);
export const frozen = (release, ...names) => JSON.parse(read(pathIn(release, ...names)));
export const rowsIn = (path) =>
  path.endsWith(".csv") ? parse(read(path), { columns: true, bom: true }) : parseLines(read(path));

/** Fills in the column `expected` of a CSV sample, as a person would. */
export function fillIn(path, labelOf) {
  const rows = rowsIn(path).map((row) => ({ ...row, expected: labelOf(row) }));
  writeFileSync(path, stringify(rows, { header: true }));
}

/** A copy of a fixture, for a command that writes to it or beside it. */
export function copyOf(path) {
  const copy = join(scratch(), basename(path));
  copyFileSync(path, copy);
  return copy;
}

/** A folder with a copy of a release's cache, since opening one may write to it. */
export function copyOfCache(release, folder = "") {
  const copy = scratch();
  copyFileSync(pathIn(release, folder, "replies.sqlite"), join(copy, "replies.sqlite"));
  return copy;
}

/** The stored digests of "asked" or "proxied", by the full name of each case. */
export function frozenDigests(release, name) {
  const [requests, results] = ["requests", "result"].map((part) => frozen(release, `${name}-${part}.json`));
  const cases = Object.entries(requests).flatMap(([group, byMethod]) =>
    Object.entries(byMethod).map(([method, digest]) => [
      `${group} / ${method}`,
      { requests: digest, result: results[group][method] },
    ]),
  );
  return Object.fromEntries(cases);
}
