import { beforeAll, describe, expect, test } from "vitest";
import * as library from "../../../src/index.js";
import { unlistedChanges } from "../changes.js";
import { frozen, frozenDigests, LATER_RELEASES } from "../frozen.js";
import { requestsOf } from "../scenarios.js";
import { askedOf } from "../scenes/asked.js";

/** The first release kept the requests' digest, their count and the result in one line. */
function parted(lines) {
  const cases = Object.entries(lines).map(([name, line]) => {
    const [, requests, result] = /^(\S+ \d+) (.*)/.exec(line);
    return [name, { requests, result }];
  });
  return Object.fromEntries(cases);
}

let asked;

describe.each([
  ["3cd1d83", parted(frozen("3cd1d83", "requests.json")), () => requestsOf(library).then(parted)],
  ...LATER_RELEASES.map((release) => [release, frozenDigests(release, "asked"), () => (asked ??= askedOf(library))]),
])("each method of %s", (release, then, askAll) => {
  let today;
  beforeAll(async () => {
    today = await askAll();
  });

  test("sends the same requests, byte for byte", () => {
    expect(unlistedChanges(release, "requests", then, today)).toEqual([]);
  });

  test("gives the same result", () => {
    expect(unlistedChanges(release, "result", then, today)).toEqual([]);
  });
});
