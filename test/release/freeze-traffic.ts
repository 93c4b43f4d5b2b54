// A service's loop: record, review the store, sample, label, tune, serve with the profiles, audit.
import { copyFileSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratch } from "../support/files.js";
import { freezeReview } from "./freeze-reviews.js";
import { copyOf, fillIn, rowsIn } from "./frozen.js";
import { printedBy } from "./scenes/command.js";
import { BASE_URL } from "./scenes/models.js";
import { outcomeOf } from "./scenes/outcome.js";
import { atPage } from "./scenes/page.js";
import { lots } from "./scenes/questions.js";
import { truthOf } from "./scenes/script.js";
import { EVERY_REQUEST, LATER_REQUESTS, served, shipped, shipping, sorting } from "./scenes/service.js";

const PROXY = ["--model", "plain", "--base-url", BASE_URL];
/** What a person reads of an exchange in a sample. */
const SHOWN = "id time kind system context question tool howsure_answer howsure_confidence howsure_fields".split(" ");
const lotOf = ({ question }) => Number(/\b1\d{3}\b/.exec(question)[0]);

/** A review of a store works on a snapshot, which its first sitting writes. */
async function freezeStoreReview({ clone }, folder, cwd, kind) {
  const args = ["traffic.db", "--kind", kind, "--max-error", "10%", "-o", "final.csv"];
  await atPage(clone, cwd, args, () => {});
  const snapshot = readdirSync(cwd).find((name) => name.endsWith(".jsonl"));
  const prepare = () => rowsIn(join(cwd, snapshot)).map((row) => truthOf(lotOf(row)).colour);
  await freezeReview(clone, folder, { cwd, args, fixed: [snapshot], stops: ["check"], prepare });
}

function rightFor(row) {
  const { colour, city } = truthOf(lotOf(row));
  return row.tool ? JSON.stringify({ city, total: 12 }) : row.question.includes("colour") ? colour : city;
}

/** From the store in `folder`: labelled samples, their profiles, and what a proxy with those decided. */
export async function freezeCertificates({ clone, createProgram }, folder) {
  const run = (...args) => printedBy(createProgram, ...args);
  const [store, all] = [copyOf(join(folder, "traffic.db")), join(scratch(), "all.csv")];
  async function labelled(from, name, kind, count) {
    await run("sample", from, "--kind", kind, "-n", String(count), "-o", join(folder, name));
    fillIn(join(folder, name), rightFor);
  }
  const { kinds } = await run("sample", store, "-n", "200", "-o", all);
  const exchanges = rowsIn(all).map((row) => Object.fromEntries(SHOWN.map((column) => [column, row[column]])));
  const [colours, tools] = kinds.map(({ kind }) => kind);
  const image = rowsIn(all).find(({ attached }) => attached).kind;
  await labelled(store, "colours.csv", colours, 20);
  await labelled(store, "tools.csv", tools, 40);
  await labelled(store, "image.csv", image, 2);

  const tunes = {
    colours: ["colours.csv", colours],
    calls: ["tools.csv", tools],
    words: ["tools.csv", `${tools}:words`],
  };
  const profileOf = (name) => join(folder, `profile-${name}.json`);
  for (const [name, [sample, kind]] of Object.entries(tunes))
    await run("tune", join(folder, sample), "--kind", kind, "--max-error", "30%", "-o", profileOf(name));

  const later = join(scratch(), "later.db");
  const profiles = Object.keys(tunes).flatMap((name) => ["--profile", profileOf(name)]);
  const decisions = (await served(clone, [...PROXY, ...profiles, "--record", later], LATER_REQUESTS)).map(outcomeOf);
  await labelled(later, "checked.csv", tools, 20);
  const { warnings: _, ...audit } = await run("audit", join(folder, "checked.csv"), "--profile", profileOf("calls"));
  const outcome = { kinds, names: { colours, tools, image }, tunes, decisions, audit, exchanges };
  writeFileSync(join(folder, "outcome.json"), `${JSON.stringify(outcome)}\n`);
}

export async function freezeTraffic(release, folder, reviews) {
  mkdirSync(folder);
  const run = (...args) => printedBy(release.createProgram, ...args);
  const cwd = scratch();
  const store = join(cwd, "traffic.db");
  const record = (requests) => served(release.clone, [...PROXY, "--record", store], requests);
  await record(lots(60).map(sorting));
  const { kinds } = await run("sample", store, "-n", "1", "-o", join(scratch(), "one.csv"));
  await freezeStoreReview(release, join(reviews, "store"), cwd, kinds[0].kind);
  // The store goes on growing after its review began.
  await record([...lots(5, 1061).map(sorting), ...lots(24).map(shipping), ...lots(16).map(shipped), ...EVERY_REQUEST]);
  copyFileSync(store, join(folder, "traffic.db"));
  await freezeCertificates(release, folder);
}
