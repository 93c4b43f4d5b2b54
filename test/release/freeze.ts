// Writes the fixtures of a release: npx tsx test/release/freeze.ts BUILT_CLONE test/fixtures/COMMIT
// They are made from `scenes/`. Add scenes for a new release, but change none: that makes earlier fixtures useless.
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { read, scratch } from "../support/files.js";
import { freezeFiles, freezeSimilar, withProvider } from "./freeze-files.js";
import { freezeReviews } from "./freeze-reviews.js";
import { freezeTraffic } from "./freeze-traffic.js";
import { surfaceOf } from "./scenarios.js";
import { askedOf } from "./scenes/asked.js";
import { BATCH_APIS, scoreInBatch } from "./scenes/batch.js";
import { modelsOf } from "./scenes/models.js";
import { decisionsOf, PROFILES, tuned } from "./scenes/profiles.js";
import { proxiedOf } from "./scenes/proxied.js";
import { KINDS, lots } from "./scenes/questions.js";
import { tunedToVersion2, VERSION_2, version2Decisions } from "./scenes/version-2.js";

const [clone, folder] = process.argv.slice(2).map((path) => resolve(path));
// This fails if the folder is there, since a release's fixtures are never written again.
mkdirSync(folder);

function save(name, value, indent = 0) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), `${JSON.stringify(value, null, indent)}\n`);
}

const load = (name) => import(pathToFileURL(join(clone, "dist", `${name}.js`)).href);
const entries = {};
for (const name of ["index", "node", "local", "ai-sdk"]) entries[name] = await load(name);
const [{ index: library, node, local }, { createProgram }] = [entries, await load("cli/program")];

save("surface.json", surfaceOf(entries, createProgram()), 1);
const typesIn = (name) => read(join(clone, "dist", `${name}.d.ts`)).match(/(?<!\/\/.*|\*.*)\b[A-Z]\w+/g);
save("types.json", Object.fromEntries(Object.keys(entries).map((name) => [name, typesIn(name)])), 1);

/** One line for each set-up and question, so that a name is not written out for every method. */
function saveDigests(name, digests) {
  for (const part of ["requests", "result"]) {
    const groups = {};
    for (const [key, found] of Object.entries(digests)) {
      const [, group, method] = /(.*) \/ (.*)/.exec(key);
      groups[group] = { ...groups[group], [method]: found[part] };
    }
    const lines = Object.entries(groups).map(([group, all]) => `${JSON.stringify(group)}:${JSON.stringify(all)}`);
    writeFileSync(join(folder, `${name}-${part}.json`), `{\n${lines.join(",\n")}\n}\n`);
  }
}

const { routes, digests } = await proxiedOf(clone);
save("routes.json", routes, 1);
saveDigests("proxied", digests);
saveDigests("asked", await askedOf(library));

const cache = await node.openCache(folder);
for (const [name, [kind, setup]] of Object.entries(PROFILES)) {
  const profile = await tuned(library, name);
  const models = modelsOf(library, setup, [], (model) => node.withCache(model, cache));
  save(`profile-${name}.json`, { profile, decisions: await decisionsOf(library, kind, models, profile) });
}
cache.close();

for (const [name, { holds }] of Object.entries(VERSION_2)) {
  const profile = await tunedToVersion2({ library, local }, name);
  if (!holds(profile)) throw new Error(`The profile "${name}" lacks what it is kept for.`);
  save(`version-2/${name}.json`, { profile, decisions: await version2Decisions({ library, local }, name, profile) });
}

for (const api of BATCH_APIS) {
  const [own, copy, results, stop] = [join(folder, `batch-${api}`), scratch(), [], new AbortController()];
  const stopping = { signal: stop.signal, onProgress: () => stop.abort() };
  await scoreInBatch({ library, node }, api, own, results, stopping).catch((error) => {
    if (!stop.signal.aborted) throw error;
  });
  cpSync(own, copy, { recursive: true });
  const { outcomes } = await scoreInBatch({ library, node }, api, copy, [...results]);
  save(`batch-${api}/provider.json`, { stoppedAt: Date.now(), results, outcomes });
}

const release = { clone, library, local, createProgram };
await freezeSimilar(release, join(folder, "similar"));
await withProvider(async () => {
  await freezeFiles(release, join(folder, "files"));
  await freezeReviews(release, join(folder, "reviews"));
  await freezeTraffic(release, join(folder, "traffic"), join(folder, "reviews"));
});
// The repository ignores stores of reviews.
writeFileSync(join(folder, ".gitignore"), "!*.review\n");

const methods = ["single", "auto", { name: "auto", read: "stated" }, "semantic-entropy"];
const run = await library.evaluate(lots(20).map(KINDS.choice), { ...modelsOf(library, "letters"), methods });
save("run.json", run);
save("summary.json", library.summarize(run));
