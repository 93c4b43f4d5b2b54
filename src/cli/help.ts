import { type Command, Help, Option } from "commander";

const flagsIn = (text: string) => new Set(text.split(/\s+/));

/** The shared flags that the guides use. A command's own flags always show, apart from the rare ones. */
const COMMON = flagsIn(`--labels --type --instruction --context --attach --schema --fields --question-column
  --expected-column --answer-column --similar --method --profile --threshold --claims --sourced --model --base-url --panel
  --max-cost --batch --limit --since --kind --join --replayed --group-by --live`);
const RARE =
  flagsIn(`--messages --queue --max-ece --max-brier --min-accuracy --min-coverage --answer-sets --seed --max-n
  --max-requests --max-body --record-days --record-megabytes --no-similar --no-open`);
/** Those that a command takes with the shared ones, and that its guide has no use for. */
const UNUSED: Record<string, Set<string>> = {
  tune: flagsIn("--threshold --attach --context --batch --panel"),
  review: flagsIn("--similar --panel --batch --port"),
};
/** These matter only to someone who runs a published method. */
const PAPERS =
  flagsIn(`--vary --softmax-temperature --replies --magnitude --operations --policies --language --no-protect
  --write-templates --shots --candidates --no-grouping --no-none-of-these --as-published --search`);
export const PAPERS_HEADING = "The papers' settings:";
/** A command with no more flags than this shows them all. */
const FEW = 16;

function isCommon(option: Option, command: Command): boolean {
  if (command.options.length <= FEW) return true;
  const name = option.long ?? option.short ?? "";
  if (UNUSED[command.name()]?.has(name)) return false;
  return option.mandatory || (option.helpGroupHeading ? COMMON.has(name) : !RARE.has(name));
}

/** Makes `--help` show the common flags, and `--help-all` every one. */
export function shortenHelp(command: Command): void {
  for (const option of command.options) if (PAPERS.has(option.long ?? "")) option.helpGroup(PAPERS_HEADING);
  const hidden = command.options.filter((option) => !isCommon(option, command)).length;
  let showsAll = false;
  // The flags are left out only of the printed page, so that a misspelt rare one still gets its suggestion.
  const formatHelp = (_: Command, help: Help) => {
    const shown = help.visibleOptions(command).filter((option) => showsAll || isCommon(option, command));
    return Help.prototype.formatHelp.call(help, command, Object.assign(help, { visibleOptions: () => shown }));
  };
  const groupItems: Help["groupItems"] = (...items) => {
    const groups = [...Help.prototype.groupItems(...items)];
    return new Map(groups.sort(([a], [b]) => Number(a === PAPERS_HEADING) - Number(b === PAPERS_HEADING)));
  };
  command
    .configureHelp({ formatHelp, groupItems })
    .addHelpText("after", () =>
      showsAll || hidden === 0 ? "" : `\nFor ${hidden} more flags: howsure ${command.name()} --help-all`,
    )
    .addOption(new Option("--help-all", "show every flag").hideHelp())
    .on("option:help-all", () => {
      showsAll = true;
      command.help();
    });
}
