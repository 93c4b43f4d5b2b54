import { counted } from "../../core/format.js";
import { openQuestions } from "../../files/items.js";
import { openOutput } from "../../files/output-file.js";
import { resultFormat } from "../../files/result-lines.js";
import type { Row } from "../../files/row.js";
import { scoreWith } from "../../jobs/score.js";
import type { ColumnFlags } from "../flags.js";
import { openModels } from "../open-models.js";
import { type AskingFlags, hasSharedForm, inputFiles, readSettings } from "../settings.js";
import { Tally } from "../tally.js";
import { print, printJson, say } from "../terminal.js";

interface ScoreFlags extends AskingFlags, ColumnFlags {
  output?: string;
  dryRun?: boolean;
  json?: boolean;
}

export async function run(file: string, flags: ScoreFlags): Promise<void> {
  const settings = await readSettings(flags, await openModels(flags));
  const table = await openQuestions(file, { ...flags, ignoreChoices: hasSharedForm(settings) });
  const { schema, profile } = settings;
  const format = resultFormat(flags.output, table.columns, {
    fields: Boolean(schema ?? profile?.task?.schema),
    answerSet: Boolean(profile?.answerSet),
  });
  const questionOf = (row: Row) => {
    const item = table.itemOf(row);
    return item instanceof Error
      ? item
      : { ...item.input, instruction: settings.instruction ?? item.input.instruction };
  };
  const scored = scoreWith(table.rows(), settings, questionOf);
  const tally = new Tally(flags.dryRun ? "Estimating" : "Scoring", table.count);

  if (flags.dryRun) {
    for await (const done of scored)
      tally.add({ place: done.row.place, ...("error" in done ? { error: done.error } : { usage: done.result.usage }) });
    if (flags.json) printJson(tally.figures());
    else print(tally.estimate());
    return;
  }

  const output = await openOutput(flags.output, [file, ...inputFiles(flags)]);
  try {
    await output.write(format.header);
    for await (const done of scored) {
      await output.write(format.line(done.row, done));
      tally.add({ place: done.row.place, ...("error" in done ? { error: done.error } : done.result) });
    }
    await output.commit();
  } catch (error) {
    const partial = await output.abandon(tally.done > 0);
    const resume = flags.cache ? " The replies so far are cached: the same command resumes." : "";
    if (tally.done > 0)
      say(
        `Stopped after ${tally.summary()}${partial ? ` The first ${counted(tally.done, "row is", "rows are")} in ${partial}.` : ""}${resume}`,
      );
    throw error;
  }
  say(`Scored ${tally.summary()}`);
  if (flags.json && flags.output) printJson(tally.figures());
  if (tally.failed > 0) process.exitCode = 1;
}
