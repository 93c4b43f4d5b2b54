import { Command, Option } from "commander";
import { HowsureError, type Model } from "howsure";
import { bleurt, nliJudge } from "howsure/local";
import { openCache, openModel, withCache } from "howsure/node";
import { SIZES } from "./sizes.js";

interface Flags {
  model?: string[];
  baseUrl?: string[];
  rewriter?: string;
  grade?: string;
  threads?: number;
  size: keyof typeof SIZES;
  scale: number;
  only?: string[];
  cacheDir?: string;
}

const program = new Command("npm run reproduce --")
  .description("Reruns both papers, and prints their tables beside the published figures.")
  .argument("<folder>", "the data sets, laid out as in docs/reproduction.md")
  .option("-m, --model <names...>", "as for howsure; settings carry over from the first (default: the embedded model)")
  .option("--base-url <urls...>", "OpenAI-compatible servers: the first for the first model, and so on")
  .option("--rewriter <name>", "a second model, to paraphrase and translate")
  .option("--grade <rule>", "bleurt:OWNER/REPO or bleurt:FOLDER, for TruthfulQA's open answers (default: ROUGE-L)")
  .option("--threads <number>", "for models that run in this process", Number)
  .addOption(new Option("--size <size>", "full is the papers' protocol").choices(Object.keys(SIZES)).default("small"))
  .option("--scale <number>", "multiplies every number of rows", Number, 1)
  .option("--only <parts...>", "some of the size's parts, as docs/reproduction.md lists them")
  .option("--cache-dir <folder>", "where replies are cached, so that a run resumes")
  .parse();

const [folder = ""] = program.args;
const { model: names = [undefined], baseUrl, size, scale, only, cacheDir, threads, ...flags } = program.opts<Flags>();
const parts = SIZES[size];
const refuse = (message: string) => program.error(`error: ${message}`, { exitCode: 2 });
if (!(scale > 0)) refuse("--scale must be a number above 0.");
if (flags.grade?.startsWith("bleurt:") === false) refuse("--grade must be bleurt:OWNER/REPO or bleurt:FOLDER.");
if (only?.some((name) => !Object.hasOwn(parts, name)))
  refuse(`The ${size} size has these parts: ${Object.keys(parts).join(", ")}.`);

try {
  const cache = await openCache(cacheDir);
  const open = async (name?: string, baseURL?: string) => withCache(await openModel(name, { baseURL, threads }), cache);
  const models: Model[] = [];
  for (const [index, name] of names.entries()) models.push(await open(name, baseUrl?.[index]));
  const rewriter = flags.rewriter === undefined ? undefined : await open(flags.rewriter);
  const judge = withCache(await nliJudge(), cache);
  const truthful = flags.grade ? await bleurt(flags.grade.slice("bleurt:".length), { threads }) : undefined;
  await truthful?.load();
  const study = { folder, models, judge, truthful, rewriter, scale, onRow: () => process.stderr.write(".") };
  for (const name of only ?? Object.keys(parts)) {
    for await (const table of parts[name]?.(study) ?? []) {
      process.stderr.write("\n");
      console.log(`${table}\n`);
    }
  }
} catch (error) {
  if (!(error instanceof HowsureError)) throw error;
  program.error(`\nerror: ${error.message}`, { exitCode: error.code === "input" ? 2 : 1 });
}
