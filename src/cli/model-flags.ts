import { type Command, Option } from "commander";
import { APIS } from "../core/names.js";
import type { OpenModelOptions } from "../models/by-name.js";
import { say } from "./terminal.js";
import { amount, decimal, type NamedPrice, positive, prices, repeated, whole } from "./values.js";

export interface ModelFlags
  extends Pick<
    OpenModelOptions,
    "api" | "reasoningEffort" | "reasoningTokens" | "concurrency" | "retries" | "threads"
  > {
  model?: string;
  baseUrl?: string;
  header?: string[];
  panel?: string[];
  escalate?: string;
  price?: NamedPrice[];
  maxCost?: number;
  judge?: string;
  rewriter?: string;
  replyStart?: boolean;
  timeout?: number;
  maxCalls?: number;
  cacheDir?: string;
  cache?: boolean;
  batch?: boolean;
}

function lastModel(name: string, earlier?: string): string {
  if (earlier !== undefined && earlier !== name)
    say(`warning: --model was given twice, so ${earlier} is not used. To ask several models, add them with --panel.`);
  return name;
}

export function modelFlags(command: Command, { cacheByDefault = true } = {}): Command {
  command
    .optionsGroup("Model:")
    .option(
      "-m, --model <name>",
      "openai:NAME, anthropic:, google:, openrouter:, ollama:, lmstudio:, hf:OWNER/REPO, a GGUF file, a model folder, or a name at --base-url (default: the embedded model)",
      lastModel,
    )
    .option("--base-url <url>", "an OpenAI-compatible server; with a bare name, the key is HOWSURE_API_KEY")
    .addOption(
      new Option(
        "--api <name>",
        "the API that the server is called through (default: chat; messages for anthropic:)",
      ).choices(APIS),
    )
    .option(
      "--header <line>",
      '"Name: value", sent with every call to the model\'s server and kept as secret as a key; repeat it for each',
      repeated,
    )
    .option("--panel <name>", "another model to deal the variants among; repeat it for each", repeated)
    .option("--escalate <name>", "a dearer model, asked only where the decision would be review")
    .option(
      "--judge <name>",
      "what compares answers and checks claims: nli (an embedded entailment model), nli:OWNER/REPO, or a second model",
    )
    .option("--rewriter <name>", "a second model, to paraphrase and translate")
    .option("--reasoning-effort <level>", "passed on to a model that reasons first")
    .option(
      "--reasoning-tokens <count>",
      "the room that such a model gets on top of --max-tokens (default: 8192)",
      whole,
    )
    .option("--reply-start", "the server continues a started reply, as llama-server does")
    .option("--concurrency <count>", "calls at once (default: 8)", positive)
    .option("--timeout <seconds>", "for each try of a call (default: 120)", decimal)
    .option("--retries <count>", "further tries after a passing fault (default: 8)", whole)
    .option(
      "--max-calls <count>",
      "stop before making more calls than this; serve doesn't count those that it forwards",
      whole,
    )
    .option("--max-cost <dollars>", "stop before spending more than this", amount)
    .option(
      "--price <in,out>",
      "dollars for a million tokens, where the list price is unknown or not yours; NAME=IN,OUT sets one model's",
      prices,
    )
    .option("--threads <count>", "for the embedded model (default: every core)", positive)
    .option("--cache-dir <folder>", "where replies are cached (default: your cache folder)");
  return cacheByDefault
    ? command
        .option("--no-cache", "neither read nor write the cache")
        .option("--batch", "use OpenAI's or Anthropic's batch API: half the price, within 24 hours for each round")
    : command.option("--cache", "cache replies on disk");
}
