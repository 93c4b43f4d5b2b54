import { counted } from "../core/format.js";
import type { LabelledRow } from "../core/labelled.js";
import type { Input } from "../files/input.js";
import { readLabelled } from "../files/labelled.js";
import type { LabelledFlags } from "./flags.js";
import { hasSharedForm, type Settings, withFlags } from "./settings.js";
import { say } from "./terminal.js";

/** The labelled rows of `eval` and `tune`. */
export async function readRows(
  source: string | Input,
  flags: LabelledFlags & { groupBy?: string },
  settings: Settings,
): Promise<LabelledRow[]> {
  const documents = Boolean(settings.schema ?? settings.profile?.task?.schema);
  const onLabels = (labels: string[]) =>
    say(
      `Took the ${counted(labels.length, "label")} in the file as the choices. Use --labels to give others, or --type text for none.`,
    );
  const rows = await readLabelled(source, { ...flags, ignoreChoices: hasSharedForm(settings), documents, onLabels });
  return rows.map((row) => withFlags(row, settings));
}
