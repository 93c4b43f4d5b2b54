export { readLabelled } from "./files/labelled.js";
export { readProfile, readRun } from "./files/stored.js";
export { type BatchOptions, withBatch } from "./models/batch/with-batch.js";
export { type OpenModelOptions, openModel } from "./models/by-name.js";
export { type Cache, openCache } from "./models/cache/store.js";
export { withCache } from "./models/cache/with-cache.js";
export { reportPage } from "./report/page.js";
export { type Reviewed, type ReviewOptions, type ReviewRow, review } from "./review/library.js";
export type { Share } from "./review/targets/target.js";
