import { beforeAll, describe, expect, test } from "vitest";
import { ROOT } from "../../support/files.js";
import { unlistedChanges } from "../changes.js";
import { frozen, frozenDigests, LATER_RELEASES } from "../frozen.js";
import { proxiedOf } from "../scenes/proxied.js";

let today;

describe.each(LATER_RELEASES)("the proxy of %s", (release) => {
  const then = frozenDigests(release, "proxied");
  beforeAll(async () => {
    today ??= await proxiedOf(ROOT);
  });

  test("keeps its routes, headers and metrics", () => {
    expect(frozen(release, "routes.json").filter((name) => !today.routes.includes(name))).toEqual([]);
  });

  test("sends the same requests, byte for byte", () => {
    expect(unlistedChanges(release, "requests", then, today.digests)).toEqual([]);
  });

  test("gives the same results", () => {
    expect(unlistedChanges(release, "result", then, today.digests)).toEqual([]);
  });
});
