import { inputError, option } from "../../core/errors.js";
import { readLabels } from "../../files/labels.js";
import type { Known } from "../../review/answers/form.js";
import { type OpenOptions, openReview } from "../../review/open.js";
import { outcomeOf } from "../../review/outcome.js";
import { type Goal, hasGoal, toGoal } from "../../review/targets/table.js";
import { fileToReview } from "../../sources/store-snapshot.js";
import { readJson } from "../../tables/input.js";
import type { ModelFlags } from "../model-flags.js";
import { type PageFlags, reviewOnPage } from "../review-page.js";
import { outcomeText } from "../show-outcome.js";
import { readSystem } from "../system-prompt.js";
import { plain, print, printJson, say, sayWarning } from "../terminal.js";

interface ReviewFlags
  extends OpenOptions,
    PageFlags,
    ModelFlags,
    Partial<Goal>,
    Pick<Known, "type" | "scale" | "instruction" | "system"> {
  labels?: string;
  schema?: string;
  json?: boolean;
  live?: boolean;
  auditShare?: number;
}

export async function run(file: string, flags: ReviewFlags): Promise<void> {
  const { output } = flags;
  if (flags.live) return (await import("../review-live.js")).reviewLive(file, flags);
  if (flags.auditShare !== undefined) throw inputError(`${option("auditShare")} needs ${option("live")}.`);
  if (output === undefined) throw inputError("Name the file to write with -o.");
  if (output === "-") throw inputError("A review keeps its labels beside its output. Give -o a file's name.");
  if (!hasGoal(flags) && flags.certainty !== undefined)
    throw inputError(
      `${option("certainty")} needs ${option("maxError")}, ${option("minRecall")} or ${option("margin")}.`,
    );
  if (flags.groupBy !== undefined && flags.margin === undefined)
    throw inputError(`${option("groupBy")} needs ${option("margin")}.`);
  if (flags.model === undefined && (flags.baseUrl ?? flags.panel ?? flags.maxCost ?? flags.batch) !== undefined)
    throw inputError(`To have a model review, name it with ${option("model")}.`);
  if (flags.model !== undefined && flags.reviewers)
    throw inputError(
      `${option("reviewers")} names people, and ${option("model")} reviews in their place. Give one of them.`,
    );
  if (flags.escalate)
    throw inputError(`A review asks one model about the doubtful rows. Give the dearer one as ${option("model")}.`);
  const [goal, known] = [hasGoal(flags) ? toGoal(flags) : undefined, await readKnown(flags)];
  const model =
    flags.model === undefined ? undefined : await (await import("../review-model.js")).openReviewingModel(flags, known);
  const path = await fileToReview(file, output, { ...flags, onNotice: sayWarning });
  const options = { ...flags, known, goal, whose: model?.whose, inBackground: !model, onNotice: sayWarning };
  const opened = await openReview(path, options);
  try {
    for (const guess of opened.source.guesses) say(guess);
    const finished = await (model ? model.review(opened) : reviewOnPage(opened, flags));
    const outcome = outcomeOf(opened.review);
    if (goal && !outcome.certified) process.exitCode = 1;
    if (flags.json) printJson({ finished, ...outcome });
    else print(plain(outcomeText(outcome)));
  } finally {
    await opened.close();
  }
}

async function readKnown({ labels, type, scale, multiple, instruction, system, schema }: ReviewFlags): Promise<Known> {
  return {
    choices: labels ? await readLabels(labels) : undefined,
    ...{ type, scale, multiple, instruction },
    system: await readSystem(system),
    ...(schema && { type: "json", schema: (await readJson(schema)) as Known["schema"] }),
  };
}
