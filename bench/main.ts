type Benchmark = (folder: string) => Promise<object[]>;

/** These take the folder that holds their data. */
const WITH_DATA: Record<string, () => Promise<Benchmark>> = {
  cape: async () => (await import("./cost/against-cape.js")).onArc,
  long: async () => (await import("./cost/against-cape.js")).onLongQuestions,
  classify: async () => (await import("./cost/classification.js")).run,
  trivia: async () => (await import("./cost/free-text.js")).run,
  uqlm: async () => (await import("./cost/against-uqlm.js")).onChoices,
  "uqlm-text": async () => (await import("./cost/against-uqlm.js")).onFreeText,
  labels: async () => (await import("./cost/sharing.js")).manyLabels,
  reasoned: async () => (await import("./cost/sharing.js")).reasonedReplies,
  sharing: async () => (await import("./cost/sharing.js")).sameResults,
  strong: async () => (await import("./strong/main.js")).run,
  choose: async () => (await import("./strong/choose.js")).run,
  grounded: async () => (await import("./judged/claims.js")).againstPassages,
  biographies: async () => (await import("./judged/claims.js")).againstSamples,
  meanings: async () => (await import("./judged/meanings.js")).run,
  receipts: async () => (await import("./judged/receipts.js")).run,
  entailment: async () => (await import("./judged/speed.js")).run,
  review: async () => (await import("./review.js")).run,
  recall: async () => (await import("./review-recall.js")).run,
  margin: async () => (await import("./review-margin.js")).run,
  "review-slips": async () => (await import("./review-slips.js")).run,
  similar: async () => (await import("./similar.js")).ranking,
  "similar-certify": async () => (await import("./similar.js")).certified,
  "similar-speed": async () => (await import("./similar.js")).speed,
  weights: async () => (await import("./similar-weights.js")).pairs,
  "weights-bound": async () => (await import("./similar-weights.js")).bounds,
  certify: async () => (await import("./certify.js")).run,
};

const WITHOUT_DATA: Record<string, () => Promise<Benchmark>> = {
  overhead: async () => (await import("./cost/overhead.js")).callsPerSecond,
  "overhead-numbers": async () => (await import("./cost/overhead.js")).editedNumbers,
  startup: async () => (await import("./cost/overhead.js")).startUp,
  lists: async () => (await import("./lists.js")).run,
  intervals: async () => (await import("./intervals.js")).run,
  assumptions: async () => (await import("./assumptions.js")).certificates,
  audit: async () => (await import("./assumptions.js")).audits,
  "review-bound": async () => (await import("./review-bound.js")).run,
  "recall-bound": async () => (await import("./review-recall.js")).shortfalls,
  inbox: async () => (await import("./inbox.js")).speed,
  "inbox-alarms": async () => (await import("./inbox.js")).alarms,
  "review-chain": async () => (await import("./review-chain.js")).run,
  "review-scale": async () => (await import("./review-scale.js")).run,
  streaming: async () => (await import("./streaming.js")).run,
  report: async () => (await import("./report.js")).run,
  proxy: async () => (await import("./proxy.js")).run,
  workers: async () => (await import("./workers.js")).run,
};

const [name = "", folder = ""] = process.argv.slice(2);
const load = WITHOUT_DATA[name] ?? (folder ? WITH_DATA[name] : undefined);
if (load) console.table(await (await load())(folder));
else {
  console.error(`Usage: npm run bench -- ${Object.keys(WITHOUT_DATA).join(" | ")}`);
  console.error(`       npm run bench -- (${Object.keys(WITH_DATA).join(" | ")}) FOLDER`);
}
// This also stops the servers that the benchmark started.
process.exit(load ? 0 : 2);
