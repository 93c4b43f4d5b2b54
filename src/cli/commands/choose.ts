import { concealed } from "../../calls/addresses.js";
import type { RankedSetup } from "../../choose/rank-setups.js";
import { inputError } from "../../core/errors.js";
import { choicePage, choiceText } from "../../report/choice.js";
import { choose } from "../../steps/choose.js";
import { writingTo } from "../../tables/output-file.js";
import type { JobFlags, LabelledFlags } from "../flags.js";
import { openSettings } from "../open-settings.js";
import { type AskingFlags, inputFiles, otherFlags } from "../settings.js";
import { Tally } from "../tally.js";
import { NOTICES, plain, print, printJson, say } from "../terminal.js";

interface ChooseFlags extends AskingFlags, LabelledFlags, JobFlags {
  models: string[];
  maxError: number;
}

export async function run(file: string, flags: ChooseFlags): Promise<void> {
  const { models: names, output, dryRun } = flags;
  if (output !== undefined && !/\.html?$/i.test(output)) throw inputError("-o names the page, so end it in .html.");
  const { model, panel = [], ...settings } = await openSettings({ ...flags, model: names[0], panel: names.slice(1) });
  const tally = new Tally(dryRun ? "Estimating" : "Asking", 0);
  async function ranked() {
    const found = await choose(file, {
      ...otherFlags(flags),
      ...settings,
      ...NOTICES,
      models: [model ?? [], panel].flat(),
      names,
      grade: dryRun ? undefined : flags.grade,
      onStart: (rows) => Object.assign(tally, { total: rows }),
      onRow: (event) => tally.add(event),
    });
    return { ...found, setups: found.setups.map((setup) => ({ ...setup, flags: flagsFor(setup, flags) })) };
  }
  const choice =
    output === undefined || dryRun
      ? await ranked()
      : await writingTo(output, [file, ...inputFiles(flags)], async (page) => {
          const made = await ranked();
          await page.write(choicePage(made));
          return made;
        });
  if (dryRun) return tally.printEstimate(flags.json);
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
