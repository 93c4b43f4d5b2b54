import { readdirSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import * as library from "../../../src/index.js";
import * as node from "../../../src/node.js";
import { copyOfCache, frozen, pathIn, RELEASES } from "../frozen.js";
import * as first from "../scenarios.js";
import { modelsOf } from "../scenes/models.js";
import { decisionsOf, PROFILES } from "../scenes/profiles.js";

/** How each release's profiles are asked. `sent` gets the requests, and `wrap` goes around each model. */
function decideBy(release, name, profile, sent, wrap) {
  if (release === "3cd1d83")
    return first.decisionsOf(library, wrap(first.MODELS[name.split("-")[1]](library, sent)), profile);
  const [kind, setup] = PROFILES[name];
  return decisionsOf(library, kind, modelsOf(library, setup, sent, wrap), profile);
}

async function cacheOf(release, folder) {
  const cache = await node.openCache(copyOfCache(release, folder));
  onTestFinished(() => cache.close());
  return (model) => node.withCache(model, cache);
}

const namesIn = (release) =>
  readdirSync(pathIn(release)).flatMap((file) => /^profile-(.*)\.json$/.exec(file)?.[1] ?? []);
const allCertified = (decisions) => decisions.every(({ certified }) => certified);

describe.each(RELEASES.flatMap((release) => namesIn(release).map((name) => [name, release])))(
  "the profile %s of %s",
  (name, release) => {
    const { profile, decisions } = frozen(release, `profile-${name}.json`);

    test("still certifies", async () => {
      expect(allCertified(decisions)).toBe(true);
      expect(await decideBy(release, name, profile, [], (model) => model)).toEqual(decisions);
    });

    test("is answered from that release's cache, with no call", async () => {
      const sent = [];
      expect([await decideBy(release, name, profile, sent, await cacheOf(release)), sent]).toEqual([decisions, []]);
    });
  },
);

test.each(Object.entries(frozen("3cd1d83", "anthropic/profiles.json")))(
  "a %s profile and a cache from Anthropic's compatible layer hold through Messages",
  async (_, { profile, decisions }) => {
    const sent = [];
    const [model, cached] = [await first.anthropic(node, sent), await cacheOf("3cd1d83", "anthropic")];
    const decide = (one) => first.decisionsOf(library, one, profile);
    expect([model.id, allCertified(decisions)]).toEqual([profile.pins.model, true]);
    expect([await decide(cached(model)), sent]).toEqual([decisions, []]);
    expect([await decide(model), new Set(sent)]).toEqual([decisions, new Set(["/v1/messages"])]);
  },
);
