import { type Command, InvalidArgumentError, Option } from "commander";
import type { Method } from "../core/method.js";
import { ANSWER_TYPES, METHOD_NAMES, READERS, TEXT_GRADERS, VARIATIONS } from "../core/names.js";
import type { QuestionInput } from "../core/question-input.js";
import type { LabelledOptions } from "../files/labelled.js";
import type { EvaluateOptions } from "../jobs/evaluate.js";
import { toMoment } from "../records/selection.js";
import { decimal, joined, list, parsedBy, positive, repeated, share, whole } from "./values.js";

// The flags that several commands share, in groups, each with the type of what it parses to.

/** A flag that has the name of a method's field sets that field, unless it is listed here. */
export interface MethodFlags extends Partial<Omit<Method, "policies" | "candidates">> {
  method?: string;
  similar?: boolean;
  profile?: string;
  threshold?: number;
  stopEarly?: boolean;
  seed?: number;
  replies?: string;
  policies?: string;
  template?: string;
  writeTemplates?: number;
  candidates?: Method["propose"];
  grouping?: boolean;
}

export function methodFlags(command: Command, { several = false } = {}): Command {
  return command
    .optionsGroup("Method:")
    .option(
      "--method <name>",
      `${several ? "any of these, parted by commas, the baseline first: " : ""}${METHOD_NAMES.join(", ")}`,
    )
    .option("--profile <file>", "a profile from tune: its method, calibrator and threshold")
    .option("--threshold <confidence>", "accept answers at this confidence or above, uncertified", share)
    .option("--stop-early", "stop once the --threshold decision can't change")
    .option("-n <count>", "how many variants to ask", positive)
    .option("--seed <number>", "fixes every prompt and sample (default: 0)", whole)
    .option("--claims", "rate a long answer claim by claim, against the context if there is one")
    .option("--sourced", "a field whose value is not in the context goes to review")
    .option("--vary <list>", `what to vary: ${VARIATIONS.join(", ")}`, list)
    .addOption(
      new Option("--read <reader>", "how a variant is read").choices(READERS.filter((name) => name !== "auto")),
    )
    .option("--temperature <number>", "for sampling", decimal)
    .option("--softmax-temperature <number>", "above 1 flattens each reading", decimal)
    .option("--max-tokens <count>", "the limit on each reply", positive)
    .addOption(new Option("--replies <form>", "whether votes think step by step").choices(["reasoned", "short"]))
    .option("--magnitude <share>", "how much of the question an edit changes (default: 0.2)", share)
    .option("--operations <count>", "edits for each randaugment variant (default: 2)", positive)
    .option("--policies <file>", "autoaugment's policies, as JSON")
    .option("--language <name>", "what backtranslate goes through (default: French)")
    .option("--no-protect", "let edits touch numbers, names, negations, quotations and code")
    .option("--template <file>", "your own prompt with a {question} slot, or a JSON list of them")
    .option("--write-templates <count>", "have the model write templates like yours, this many in all", positive)
    .option("--shots <count>", "examples in each prompt (default: 4)", whole)
    .addOption(
      new Option("--candidates <source>", "how self-contrast gets its candidates").choices(["distinct", "sampled"]),
    )
    .option("--no-grouping", "merge free-text answers by spelling alone, with no judge")
    .option("--no-none-of-these", "leave out self-contrast's extra choice")
    .option("--as-published", "switch off everything that the papers don't have");
}

export interface QuestionFlags
  extends Pick<QuestionInput, "type" | "multiple" | "scale" | "instruction" | "system" | "fields">,
    Partial<Record<"labels" | "context" | "examples" | "schema", string>> {
  attach?: string[];
}

export function questionFlags(command: Command): Command {
  const openTypes = ANSWER_TYPES.filter((type) => !["choice", "json", "multiple", "scale"].includes(type));
  return command
    .optionsGroup("Question:")
    .addOption(new Option("--type <type>", "the kind of answer, when there are no choices").choices(openTypes))
    .option("--labels <list|file>", "the choices: a,b,c or a file, which may give descriptions")
    .option("--multiple", "any number of the labels may apply; each gets a confidence")
    .option("--scale <range>", "the answer is a whole-number rating, as in 1-5")
    .option("--instruction <text>", "what to do with the text; never edited")
    .option(
      "--system <text|file>",
      "a system prompt; with {{slots}}, the parts of the rows' own that may vary under a profile",
    )
    .option("--context <file>", "a passage that the question is about; never edited")
    .option("--attach <file>", "an image or a PDF that every variant carries; repeat it for each", repeated)
    .option("--examples <file>", "solved examples, as a labelled table")
    .option("--schema <file>", "a JSON Schema for the answer; each field gets a confidence")
    .option(
      "--fields <names>",
      "only these fields, or arguments of a tool, count toward the confidence and the decision",
      list,
    );
}

export function tableFlags(command: Command): Command {
  return command
    .optionsGroup("File:")
    .option("--encoding <name>", "the file's text encoding (default: utf-8)")
    .option("--sheet <name>", "the sheet of an xlsx workbook");
}

export function columnFlags(command: Command): Command {
  return tableFlags(command)
    .option("--question-column <names>", "one or several (default: question, prompt, text or the like)", joined)
    .option("--choices-columns <names>", "one column with a list, or several (default: choices, or A,B,C...)", list)
    .option("--context-column <name>", "default: context or passage")
    .option("--attach-column <name>", "paths of images or PDFs (default: attach, image, pdf, file or the like)")
    .option("--answer-column <name>", "answers that you already have, to be scored");
}

export function similarFlags(command: Command): Command {
  return command
    .option("--similar", "the other rows are evidence too; with --answer-column and no --model, nothing is called")
    .option("--confidence-column <name>", "with no model: the confidences that came with those answers");
}

export type LabelledFlags = LabelledOptions & Pick<EvaluateOptions, "grade" | "limit" | "runs">;

const BLEURT = "bleurt:";
const GRADERS = `${TEXT_GRADERS.join(", ")}, ${BLEURT}OWNER/REPO or ${BLEURT}FOLDER`;

function grader(rule: string): string {
  if (rule.startsWith(BLEURT) || TEXT_GRADERS.some((name) => name === rule)) return rule;
  throw new InvalidArgumentError(`Use ${GRADERS}.`);
}

export function gradingFlags(command: Command): Command {
  return command
    .option("--expected-column <name>", "the right answers (default: expected, answer, label or the like)")
    .addOption(
      new Option(
        "--grade <rule>",
        `how free text is graded, by default alias; also ${BLEURT}OWNER/REPO or ${BLEURT}FOLDER`,
      )
        .choices(TEXT_GRADERS)
        .argParser(grader),
    )
    .hook("preAction", async () => {
      const { grade, ...flags } = command.opts();
      if (grade?.startsWith(BLEURT)) {
        const { openGrader } = await import("./open-grader.js");
        command.setOptionValue("grade", await openGrader(grade.slice(BLEURT.length), flags));
      }
    });
}

export function labelledFlags(command: Command): Command {
  return gradingFlags(similarFlags(columnFlags(command)))
    .option("--limit <rows>", "use a seeded sample of this many rows", positive)
    .option("--runs <count>", "average over this many seeds", positive);
}

/** For writing a store of exchanges. */
export function recordFlags(command: Command): Command {
  return command
    .option("--record <file>", "keep each rated exchange in this store, for sample, review, tune and audit")
    .option("--record-days <count>", "delete what is older (default: as last set, or 30)", decimal)
    .option("--record-megabytes <size>", "delete the oldest past this size (default: as last set, or 1000)", decimal);
}

/** For reading one. */
export function storeFlags(command: Command, { joins = true } = {}): Command {
  command
    .optionsGroup("File:")
    .option(
      "--since <time>",
      "only recorded exchanges from this time on: an age such as 7d, or a date or time in UTC",
      moment,
    )
    .option("--until <time>", "only those before this time", moment)
    .option("--kind <name>", "only those of one route, model and prompt, as sample lists them");
  return joins
    ? command.option("--join <file>", "labels by the result's id; repeat it for each file", repeated)
    : command;
}

const moment = parsedBy(toMoment);

/** Those of the commands that work through a file. */
export interface JobFlags {
  output?: string;
  dryRun?: boolean;
  json?: boolean;
}
