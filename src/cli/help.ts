import { type Command, Help, Option } from "commander";

/** The shared flags that most people need. A command's own flags always show, apart from the rare ones. */
const COMMON = new Set(
  `--labels --type --instruction --context --attach --schema --fields --question-column --expected-column --answer-column --similar
  --method --profile --threshold -n --claims --model --base-url --panel --max-cost --batch --limit --since --kind --join`.split(
    /\s+/,
  ),
);
const RARE = new Set(
  "--messages --queue --max-ece --max-brier --min-accuracy --min-coverage --answer-sets --search --max-n --max-requests --max-body --record-days --record-megabytes".split(
    " ",
  ),
);
/** A command with no more flags than this shows them all. */
const FEW = 16;

function isCommon(option: Option, command: Command): boolean {
  if (command.options.length <= FEW) return true;
  // `tune` finds the threshold itself.
  if (command.name() === "tune" && option.long === "--threshold") return false;
  const name = option.long ?? option.flags.split(" ")[0] ?? "";
  return option.mandatory || (option.helpGroupHeading ? COMMON.has(name) : !RARE.has(name));
}

/** Makes `--help` show the common flags, and `--help-all` every one. */
export function shortenHelp(command: Command): void {
  const hidden = command.options.filter((option) => !isCommon(option, command)).length;
  let showsAll = false;
  // The flags are left out only of the printed page, so that a misspelt rare one still gets its suggestion.
  const formatHelp = (_: Command, help: Help) => {
    const shown = help.visibleOptions(command).filter((option) => showsAll || isCommon(option, command));
    return Help.prototype.formatHelp.call(help, command, Object.assign(help, { visibleOptions: () => shown }));
  };
  command
    .configureHelp({ formatHelp })
    .addHelpText("after", () =>
      showsAll || hidden === 0 ? "" : `\nFor ${hidden} more flags: howsure ${command.name()} --help-all`,
    )
    .addOption(new Option("--help-all", "show every flag").hideHelp())
    .on("option:help-all", () => {
      showsAll = true;
      command.help();
    });
}
