const BENCHMARKS: Record<string, () => Promise<{ run(argument?: string): Promise<object[]> }>> = {
  streaming: () => import("./streaming.js"),
  report: () => import("./report.js"),
  certify: () => import("./certify.js"),
  proxy: () => import("./proxy.js"),
  workers: () => import("./workers.js"),
};

const [name = "", argument] = process.argv.slice(2);
const load = BENCHMARKS[name];
if (load) console.table(await (await load()).run(argument));
else console.error(`Usage: npm run bench -- ${Object.keys(BENCHMARKS).join(" | ")}`);
// This also stops the servers that the benchmark started.
process.exit(load ? 0 : 2);
