import { basename } from "node:path";
import type { Run } from "../records/run.js";
import { correctionsOf, type Summary, scoredRows, summarize } from "../report/summary.js";
import { correctionsText, reportText } from "../report/tables.js";
import { writingTo } from "../tables/output-file.js";
import { percent } from "../util/format.js";
import { plain, print, printJson, say } from "./terminal.js";

export interface ReportFlags {
  groupBy?: string;
  redact?: boolean;
  maxEce?: number;
  maxBrier?: number;
  minAccuracy?: number;
  minCoverage?: number;
  json?: boolean;
}

/** Prints a run's report, writes its page if asked, and sets the exit status by the user's limits. */
export async function showReport(
  run: Run,
  flags: ReportFlags,
  page: string | undefined,
  inputs: (string | undefined)[],
  labelled?: Run,
): Promise<void> {
  const summary = summarize(run, { redact: flags.redact, labelled });
  if (page !== undefined) {
    const { reportPage } = await import("../report/page.js");
    await writingTo(page, inputs, (output) => output.write(reportPage(run, { redact: flags.redact, summary })));
    say(`Wrote the report to ${page}.`);
  }
  if (flags.json) printJson(summary);
  else print(plain(reportText(summary)));
  if (summary.methods.some(({ accepted }) => accepted?.verdict === "broken")) process.exitCode = 1;
  for (const breach of [...breaches(summary, flags), ...shortfalls(summary, flags)]) {
    say(breach);
    process.exitCode = 1;
  }
}

/** For a review that measures nothing, for some `reason`. Returns whether that gave all that the flags ask for. */
export async function showCorrections(
  run: Run,
  reason: string,
  file: string,
  flags: ReportFlags & { output?: string },
): Promise<boolean> {
  const { corrections } = correctionsOf(scoredRows(run), 0);
  const { output: page, redact, groupBy, maxEce, maxBrier, minAccuracy, minCoverage } = flags;
  if (!corrections || (redact ?? groupBy ?? maxEce ?? maxBrier ?? minAccuracy ?? minCoverage) !== undefined)
    return false;
  const finding = `${reason}, so there is nothing to report but the corrections.`;
  if (page !== undefined) {
    const { correctionsPage } = await import("../report/page.js");
    await writingTo(page, [file], (output) => output.write(correctionsPage(basename(file), finding, corrections)));
    say(`Wrote the report to ${page}.`);
  }
  if (flags.json) printJson({ finding, corrections });
  else print(plain(`${finding}\n\n${correctionsText(corrections)}`));
  return true;
}

/** A row that failed is neither right nor passed. */
function shortfalls({ methods, rows, failedRows }: Summary, { minAccuracy, minCoverage }: ReportFlags): string[] {
  return methods.flatMap(({ name, accuracy, accepted }) => {
    const limits = [
      ["--min-accuracy", minAccuracy, accuracy, "is right on"],
      ["--min-coverage", minCoverage, accepted?.coverage, "lets through"],
    ] as const;
    return limits.flatMap(([flag, limit, value, verb]) => {
      if (limit === undefined) return [];
      if (value == null) return `${name} made no decisions, so it can't meet ${flag}.`;
      const share = (value * rows) / (rows + failedRows);
      return share >= limit - 1e-9
        ? []
        : `${name} ${verb} ${percent(share, 2)} of the rows, below ${flag} ${percent(limit, 2)}.`;
    });
  });
}

function breaches({ methods }: Summary, { maxEce, maxBrier }: ReportFlags): string[] {
  const limits = [
    ["ece", "--max-ece", maxEce],
    ["brier", "--max-brier", maxBrier],
  ] as const;
  return methods.flatMap((method) =>
    limits.flatMap(([metric, flag, limit]) => {
      const value = method[metric];
      if (limit === undefined || (value !== null && value <= limit)) return [];
      return value === null
        ? `${method.name} only ranks, so it can't meet ${flag}.`
        : `${method.name} has ${value.toFixed(4)}, above ${flag} ${limit}.`;
    }),
  );
}
