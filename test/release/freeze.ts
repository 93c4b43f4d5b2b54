// Writes the fixtures of a release: npx tsx test/release/freeze.ts BUILT_CLONE test/fixtures/COMMIT
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { anthropic, decisionsOf, MODELS, requestsOf, rowsOf, surfaceOf, TYPES } from "./scenarios.js";

const [clone, folder] = process.argv.slice(2);
const load = (name) => import(pathToFileURL(resolve(clone, "dist", `${name}.js`)).href);
const save = (name, value, indent = 1) => writeFileSync(join(folder, name), `${JSON.stringify(value, null, indent)}\n`);
const entries = {};
for (const name of ["index", "node", "local", "ai-sdk"]) entries[name] = await load(name);
const { index: library, node } = entries;
mkdirSync(folder, { recursive: true });

save("surface.json", surfaceOf(entries, (await load("cli/program")).createProgram()));
save("requests.json", await requestsOf(library));

const typesIn = (name) => readFileSync(resolve(clone, "dist", `${name}.d.ts`), "utf8").match(/\b[A-Z]\w+/g);
save("types.json", Object.fromEntries(Object.keys(entries).map((name) => [name, typesIn(name)])));

const cache = await node.openCache(folder);
for (const [modelName, open] of Object.entries(MODELS)) {
  for (const type of Object.keys(TYPES)) {
    const { profile } = await library.tune(rowsOf(type, 40), { model: open(library), method: "auto", maxError: 0.3 });
    const decisions = await decisionsOf(library, node.withCache(open(library), cache), profile);
    save(`profile-${type}-${modelName}.json`, { profile, decisions }, 0);
  }
}
cache.close();

const [ownCache, byType] = [await node.openCache(join(folder, "anthropic")), {}];
for (const type of Object.keys(TYPES)) {
  const { profile } = await library.tune(rowsOf(type, 40), {
    model: await anthropic(node),
    method: "auto",
    maxError: 0.3,
  });
  byType[type] = {
    profile,
    decisions: await decisionsOf(library, node.withCache(await anthropic(node), ownCache), profile),
  };
}
ownCache.close();
save("anthropic/profiles.json", byType, 0);

const methods = ["single", "auto", { name: "cape", n: 2, asPublished: true }, "semantic-entropy"];
const rows = rowsOf("choice", 21).map((row, index) => (index % 4 === 0 ? { ...row, expected: "blue" } : row));
const run = await library.evaluate(rows, { model: MODELS.letters(library), methods });
save("run.json", run, 0);
save("summary.json", library.summarize(run), 0);
