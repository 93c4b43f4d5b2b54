// A service's loop: record, review the store, sample, label, tune, serve with the profiles, audit.
import { copyFileSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { scratch } from "../support/files.js";
import { freezeReview } from "./freeze-reviews.js";
import { rowsIn } from "./frozen.js";
import { printedBy } from "./scenes/command.js";
import { BASE_URL } from "./scenes/models.js";
import { atPage } from "./scenes/page.js";
import { lots } from "./scenes/questions.js";
import { truthOf } from "./scenes/script.js";
import { EVERY_REQUEST, served, shipped, shipping, sorting } from "./scenes/service.js";

const PROXY = ["--model", "plain", "--base-url", BASE_URL];
const lotOf = ({ question }) => Number(/\b1\d{3}\b/.exec(question)[0]);

/** A review of a store works on a snapshot, which its first sitting writes. */
async function freezeStoreReview({ clone }, folder, cwd, kind) {
  const args = ["traffic.db", "--kind", kind, "--max-error", "10%", "-o", "final.csv"];
  await atPage(clone, cwd, args, () => {});
  const snapshot = readdirSync(cwd).find((name) => name.endsWith(".jsonl"));
  const prepare = () => rowsIn(join(cwd, snapshot)).map((row) => truthOf(lotOf(row)).colour);
  await freezeReview(clone, folder, { cwd, args, fixed: [snapshot], stops: ["check"], prepare });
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
}
