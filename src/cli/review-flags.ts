import { type Command, Option } from "commander";
import { storeFlags, tableFlags } from "./flags.js";
import { modelFlags } from "./model-flags.js";
import { joined, list, positive, repeated, share, shareByLabel, whole } from "./values.js";

export function reviewFlags(command: Command): Command {
  command
    .option("-o, --output <file>", "a .csv, .tsv, .jsonl, .xlsx or .parquet file")
    .option("--live", "follow a store of traffic as an inbox, and keep the labels in it")
    .option(
      "--audit-share <share>",
      "with --live: draw this share of all exchanges (default: as last set, or 5%)",
      share,
    )
    .option(
      "--max-error <share>",
      "finish the file with at most this share wrong; with no target, label a sample or the rows sent to review",
      share,
    )
    .option(
      "--min-recall <label=share>",
      "find this share of the rows with a label, as in fraud=90%; repeat it for each",
      shareByLabel,
    )
    .option("--margin <share>", "estimate each label's true share to within this, as in 3%", share)
    .option("--group-by <column>", "with --margin: estimate the shares in each group, and compare them")
    .option("--certainty <share>", "how surely all the targets hold together (default: 90%)", share)
    .option("--labels <list|file>", "the choices: a,b,c or a file (default: those that the answers use)")
    .option("--multiple", "any number of the labels may apply")
    .option("--scale <range>", "the answer is a whole-number rating, as in 1-5")
    .addOption(
      new Option("--type <type>", "the kind of answer (default: guessed)").choices(["text", "number", "boolean"]),
    )
    .option("--instruction <text>", "what the reviewer is asked about each row")
    .option("--schema <file>", "a JSON Schema for the answer")
    .option(
      "--learn-from <file>",
      "an earlier review's output, whose labels teach this one; repeat it for each",
      repeated,
    )
    .option("--similar", "each label helps to mend and to rank the rows that are like it (the default)")
    .option("--no-similar", "learn nothing from the texts")
    .option("--seed <number>", "fixes the draw, once and for all (default: 0)", whole)
    .option("--reviewers <names>", "a team, as in ann,bob: each gets a private address and rows of their own", list)
    .option("--host <address>", "serve the page there, for other machines or a proxy (default: this machine only)")
    .option("--port <number>", "the page's port (default: the last one, or any that is free)", whole)
    .option("--no-open", "don't open a browser")
    .option("--json", "print the outcome as JSON");
  modelFlags(command)
    .option("--system <text|file>", "a system prompt for the model that reviews")
    .option("--max-tokens <count>", "the limit on each of its replies", positive);
  const model = command.options.find(({ long }) => long === "--model");
  if (model) model.description = "a model that reviews in place of a person, named as for score";
  return tableFlags(storeFlags(command, { joins: false }))
    .option("--question-column <names>", "one or several (default: question, prompt, text or the like)", joined)
    .option("--answer-column <name>", "the model's answers (default: howsure_answer, answer, label or the like)")
    .option("--confidence-column <name>", "the model's confidence, if it gave one (default: confidence)")
    .option("--choices-columns <names>", "one column with a list, or several (default: choices, or A,B,C...)", list)
    .option("--context-column <name>", "default: context or passage")
    .option("--attach-column <name>", "paths of images or PDFs (default: attach, image, pdf, file or the like)");
}
