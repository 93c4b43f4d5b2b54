import { concealed } from "../../calls/addresses.js";
import { askCandidates } from "../../choose/ask-candidates.js";
import { type RankedSetup, rankSetups } from "../../choose/rank-setups.js";
import { inputError } from "../../core/errors.js";
import { sampleRows } from "../../records/draw.js";
import { type Choice, choicePage, choiceText } from "../../report/choice.js";
import { writingTo } from "../../tables/output-file.js";
import type { LabelledFlags } from "../flags.js";
import { openSettings } from "../open-settings.js";
import { readRows } from "../read-rows.js";
import { type AskingFlags, inputFiles } from "../settings.js";
import { Tally } from "../tally.js";
import { plain, print, printJson, say } from "../terminal.js";

interface ChooseFlags extends AskingFlags, LabelledFlags {
  models: string[];
  maxError: number;
  output?: string;
  dryRun?: boolean;
  json?: boolean;
}

/** The number of triples grows with the cube of this. */
const MOST_CANDIDATES = 16;

export async function run(file: string, flags: ChooseFlags): Promise<void> {
  const { models: names, maxError, output } = flags;
  if (names.length < 2 || names.length > MOST_CANDIDATES || new Set(names).size < names.length)
    throw inputError(`--models takes from 2 to ${MOST_CANDIDATES} different names, parted by commas.`);
  if (output !== undefined && !/\.html?$/i.test(output)) throw inputError("-o names the page, so end it in .html.");
  const settings = await openSettings({ ...flags, model: names[0], panel: names.slice(1) });
  const rows = sampleRows(await readRows(file, flags, settings), flags);
  const tally = new Tally(flags.dryRun ? "Estimating" : "Asking", rows.length);
  const asking = () =>
    askCandidates(rows, [settings.model ?? [], settings.panel ?? []].flat(), {
      ...settings,
      grade: flags.grade,
      onRow: (event) => tally.add(event),
    });
  if (flags.dryRun) {
    await asking();
    return flags.json ? printJson(tally.figures()) : print(tally.estimate());
  }
  async function choose(): Promise<Choice> {
    const replies = await asking();
    const ranked = await rankSetups(replies, names, maxError);
    const setups = ranked.map((setup) => ({ ...setup, flags: flagsFor(setup, flags) }));
    return { rows: replies.rows, failedRows: replies.failedRows, labelled: replies.isLabelled, maxError, setups };
  }
  const choice =
    output === undefined
      ? await choose()
      : await writingTo(output, [file, ...inputFiles(flags)], async (page) => {
          const made = await choose();
          await page.write(choicePage(made));
          return made;
        });
  say(`Asked ${tally.summary()}${output ? ` Wrote the page to ${output}.` : ""}`);
  if (flags.json) printJson(choice);
  else print(plain(choiceText(choice)));
  if (tally.failed > 0) process.exitCode = 1;
}

/** The flags that ask as the set-up was measured: each of its models once, for a stated confidence. */
function flagsFor({ kind, models, threshold }: RankedSetup, { baseUrl }: ChooseFlags): string {
  const quoted = (name: string) => (/^[\w@:./+=-]+$/.test(name) ? name : `'${name.replaceAll("'", "'\\''")}'`);
  const [first = "", ...panel] = (kind === "cascade" ? models.slice(0, -1) : models).map(quoted);
  return [
    `--model ${first}`,
    ...panel.map((name) => `--panel ${name}`),
    // An address that may hold a key is not repeated.
    baseUrl && `--base-url ${concealed(baseUrl) === baseUrl ? quoted(baseUrl) : "URL"}`,
    `--read stated${panel.length > 0 ? "" : " -n 1"}`,
    kind === "cascade" && `--escalate ${quoted(models.at(-1) ?? "")} --threshold ${threshold}`,
  ]
    .filter(Boolean)
    .join(" ");
}
