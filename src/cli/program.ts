import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { Command, Option } from "commander";
import { SEARCHES } from "../core/names.js";
import {
  columnFlags,
  gradingFlags,
  labelledFlags,
  methodFlags,
  questionFlags,
  recordFlags,
  similarFlags,
  storeFlags,
  tableFlags,
} from "./flags.js";
import { shortenHelp } from "./help.js";
import { modelFlags } from "./model-flags.js";
import { reviewFlags } from "./review-flags.js";
import { age, decimal, joined, list, positive, repeated, share, whole } from "./values.js";

/** A command's code is loaded only when it runs, so that --help is quick. */
function lazily(load: () => Promise<{ run(...values: never[]): Promise<void> }>) {
  return async (...values: unknown[]) => {
    const command = values.at(-1) as Command;
    const { output } = command.opts();
    // A sample grows and keeps its labels, and a review knows its own output. Any other output would replace them.
    if (output && !["sample", "review"].includes(command.name()) && existsSync(output))
      await (await import("../sources/saved-labels.js")).refuseToLoseLabels(output, command.args[0]);
    await (await load()).run(...(values as never[]));
  };
}

const FIRST_STEPS = `
To start:
  howsure ask "Which is a metal?" -c Iron -c Wood
  howsure score tickets.csv --labels billing,shipping -o scored.csv --model openai:gpt-4o-mini
  howsure review scored.csv --max-error 5% -o final.csv

For the flags of a command: howsure COMMAND --help`;

export function createProgram(): Command {
  const program = new Command("howsure")
    .description("Tells how far a language model's answer can be trusted.")
    .version(createRequire(import.meta.url)("../../package.json").version)
    .addHelpText("after", FIRST_STEPS)
    .exitOverride();
  const command = (usage: string, description: string) => program.command(usage).description(description);
  const asking = (one: Command, several = false) => modelFlags(methodFlags(questionFlags(one), { several }));
  const oneQuestion = (one: Command) =>
    one
      .option("-c, --choice <text>", "a choice; repeat it for each", repeated)
      .option("--answer <text>", "an answer that you already have, to be scored")
      .option("--messages <file>", "a conversation as JSON, in place of the question")
      .option("--json", "print the result as JSON");
  const limits = (one: Command) =>
    one
      .option("--group-by <column>", "give error and coverage for each value of this column")
      .option("--redact", "leave everything that comes from a row out of the page")
      .option("--max-ece <number>", "exit with 1 if any method's ECE is above this", decimal)
      .option("--max-brier <number>", "exit with 1 if any method's Brier score is above this", decimal)
      .option("--min-accuracy <share>", "exit with 1 if any method's accuracy is below this", share)
      .option("--min-coverage <share>", "exit with 1 if any method lets less than this share of the rows pass", share)
      .option("--json", "print the figures as JSON");

  const ask = command("ask [question]", "ask one question and get its confidence").option(
    "--explain",
    "show each variant and what the model said to it",
  );
  asking(oneQuestion(ask)).action(lazily(() => import("./commands/ask.js")));

  asking(oneQuestion(command("variants [question]", "show the prompts that ask would send"))).action(
    lazily(() => import("./commands/variants.js")),
  );

  const score = command(
    "score <file>",
    "score every row of a CSV, TSV, JSON, JSON Lines, xlsx or Parquet file (- for standard input), or every image and PDF in a folder",
  )
    .option(
      "-o, --output <file>",
      "a .csv, .tsv, .jsonl, .xlsx or .parquet file (default: JSON Lines on standard output)",
    )
    .option("--dry-run", "estimate the calls and tokens, and call nothing")
    .option("--queue <url>", "have workers do the scoring, through the Redis or Valkey server at redis://...")
    .option("--json", "with -o or --dry-run, print the summary as JSON");
  asking(similarFlags(columnFlags(score))).action(lazily(() => import("./commands/score.js")));

  reviewFlags(command("review <file>", "check rows on a local page, until the file meets a bound on its error")).action(
    lazily(() => import("./commands/review.js")),
  );

  const sample = command("sample <file>", "draw rows or recorded exchanges at random, for a person to label")
    .requiredOption("-n <rows>", "how many to draw", positive)
    .requiredOption(
      "-o, --output <file>",
      "a .csv, .tsv, .jsonl, .xlsx or .parquet file, which gets an empty column: expected",
    )
    .option("--seed <number>", "fixes the draw (default: 0)", whole)
    .option("--max-error <share>", "say how many labels this bound needs", share)
    .option("--certainty <share>", "how surely that bound should hold (default: 90%)", share)
    .option("--json", "print the summary as JSON");
  tableFlags(storeFlags(sample))
    .option("--question-column <names>", "for a file that is not scored, and has no column of a usual name", joined)
    .action(lazily(() => import("./commands/sample.js")));

  const evaluate = command("eval <file>", "compare methods on labelled rows")
    .option(
      "-o, --output <file>",
      "where to save the run; NAME.html gets the page, and NAME.run.json the run (default: howsure-run-TIME.json)",
    )
    .option("--dry-run", "estimate the calls and tokens, and call nothing");
  asking(labelledFlags(limits(evaluate)), true).action(lazily(() => import("./commands/eval.js")));

  const choose = command("choose <file>", "ask several models a sample of the rows, and rank the ways to use them")
    .requiredOption("--models <names>", "the candidates, parted by commas, each named as for --model", list)
    .option("--max-error <share>", "the error at which the share that passes is given", share, 0.1)
    .option("--limit <rows>", "ask a seeded sample of this many rows", positive, 200)
    .option("--seed <number>", "fixes that sample and every prompt (default: 0)", whole)
    .option("-o, --output <file>", "also write the ranking as one HTML page")
    .option("--dry-run", "estimate the calls and tokens, and call nothing")
    .option("--json", "print every set-up as JSON");
  modelFlags(questionFlags(gradingFlags(columnFlags(choose)))).action(lazily(() => import("./commands/choose.js")));
  for (const option of choose.options)
    if (["--model", "--panel", "--escalate", "--answer-column"].includes(option.long ?? ""))
      option.hideHelp().conflicts("models");

  const report = command(
    "report <file>",
    "the metrics of a saved run, or of any table with confidence and correct",
  ).option("-o, --output <file>", "also write the report as one HTML page");
  tableFlags(limits(report)).action(lazily(() => import("./commands/report.js")));

  const tune = command("tune <file>", "pick a method, calibrate it and certify its error rate")
    .option("-o, --output <file>", "where to save the profile")
    .option("--max-error <share>", "certify a threshold with at most this error among accepted answers", share)
    .option("--certainty <share>", "how surely the bound holds (default: 90%)", share)
    .option("--group-by <column>", "rows with the same value here, such as a document or a customer, count once")
    .option("--answer-sets <rate>", "also make sets that hold the right choice at this rate", share)
    .addOption(
      new Option("--search <name>", "one of the papers' searches, in place of the default one").choices(SEARCHES),
    )
    .option("--dry-run", "show the plan and its cost, and call nothing")
    .option("--json", "print the outcome as JSON");
  storeFlags(tune).option("--replayed <file>", "with a new model or prompt, also write its replies as a sample");
  asking(labelledFlags(tune), true).action(lazily(() => import("./commands/tune.js")));

  const audit = command(
    "audit <file>",
    "test a profile's bound on labelled rows that were scored or recorded, with no call",
  )
    .requiredOption("--profile <file>", "the profile that made the decisions")
    .option("--group-by <column>", "rows with the same value here count once")
    .option("--json", "print the verdict as JSON");
  gradingFlags(columnFlags(storeFlags(audit))).action(lazily(() => import("./commands/audit.js")));

  const serve = command(
    "serve",
    "a proxy for Chat Completions, Responses and Messages that adds confidence to each reply",
  )
    .addOption(
      new Option("--models <names>", "serve each of these, parted by commas, to the requests that name it")
        .argParser(list)
        .conflicts("model"),
    )
    .option("--port <number>", "0 takes any free one", whole, 8787)
    .option("--host <address>", "any but loopback needs HOWSURE_SERVER_KEY", "127.0.0.1")
    .option(
      "--deadline <seconds>",
      "how long a reply may wait for its confidence (default: 30, or five times what the reply took)",
      decimal,
    )
    .option(
      "--background <share>",
      "reply at once, and rate this share of the replies afterwards, for the log and the metrics",
      share,
    )
    .option("--max-n <count>", "the most variants that a request may ask for", positive, 16)
    .option("--max-requests <count>", "requests at once; more get 429", positive, 512)
    .option("--max-body <megabytes>", "larger bodies get 413", decimal, 4);
  modelFlags(methodFlags(questionFlags(recordFlags(serve))), { cacheByDefault: false }).action(
    lazily(() => import("./commands/serve.js")),
  );
  const profiles = serve.options.find(({ long }) => long === "--profile")?.argParser(repeated) as Option;
  profiles.description = "a profile from tune; repeat it, and each request gets the one whose conditions it meets";

  const worker = command("worker", "score rows from a queue").requiredOption(
    "--queue <url>",
    "the Redis or Valkey server, as redis://...",
  );
  modelFlags(worker).action(lazily(() => import("./commands/worker.js")));

  command("cache", "show the cache of replies, or clear it")
    .option("--clear", "remove every reply")
    .option("--older-than <age>", "with --clear, only those older than this, such as 30d or 12h", age)
    .option("--cache-dir <folder>", "default: your cache folder")
    .option("--json", "print it as JSON")
    .action(lazily(() => import("./commands/cache.js")));

  program.commands.forEach(shortenHelp);
  return program;
}
