import { join } from "node:path";
import { onTestFinished } from "vitest";
import { createRecorder } from "../../src/serve/recorder.js";
import { readingStore } from "../../src/traffic/store-reader.js";
import { scratch } from "./files.js";
import { proxyTo } from "./three-apis.js";

/** The proxy in this process, with a store of its own unless `record` names one. */
export async function recordingProxy(
  upstream,
  settings = {},
  { record = join(scratch(), "traffic.db"), ...options } = {},
) {
  const said = [];
  const recorder = createRecorder({ record }, (message) => said.push(message));
  onTestFinished(recorder.close);
  return { ...(await proxyTo(upstream, settings, { recorder, ...options })), store: record, said };
}

export const stored = (path) => readingStore(path, ({ listed, read }) => listed.map(read));
