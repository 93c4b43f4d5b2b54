import { toAttachments } from "../attachments/attach.js";
import { checkPdfs } from "../attachments/text.js";
import { inputError, messageOf } from "../core/errors.js";
import type { Expected, LabelledRow } from "../core/labelled.js";
import { readLabelled } from "../files/labelled.js";
import type { Input } from "../tables/input.js";
import { counted } from "../util/format.js";
import { display } from "../util/json.js";
import type { LabelledFlags } from "./flags.js";
import { fileOptions, type Settings, withFlags } from "./settings.js";
import { say, sayWarning } from "./terminal.js";

const PLAIN_KEYS = { boolean: /^(?:true|false|yes|no)$/i, number: /^-?[\d,.]+$/ };

/** The labelled rows of `eval` and `tune`. */
export async function readRows(
  source: string | Input,
  flags: LabelledFlags & { groupBy?: string },
  settings: Settings,
): Promise<LabelledRow[]> {
  const onLabels = (labels: string[]) =>
    say(
      `Took the ${counted(labels.length, "label")} in the file as the choices. Use --labels to give others, or --type text for none.`,
    );
  const rows = await readLabelled(source, {
    ...flags,
    ...fileOptions(settings),
    onLabels,
  });
  for (const { attach, place } of rows)
    await checkPdfs(toAttachments(attach)).catch((error) => {
      throw inputError(`${place}: ${messageOf(error)}`);
    });
  const isFreeText =
    !fileOptions(settings).ignoreChoices &&
    !settings.profile &&
    !fileOptions(settings).claims &&
    rows.every(({ choices, type }) => !choices && !type);
  const keys = rows.flatMap(({ expected }) => (expected as Expected | undefined)?.right ?? []);
  const type = (["boolean", "number"] as const).find((one) => keys.every((key) => PLAIN_KEYS[one].test(display(key))));
  if (isFreeText && keys.length > 0 && type)
    sayWarning(
      `The questions are asked as free text, though every right answer is a ${type}. Give --type ${type} to ask for one.`,
    );
  return rows.map((row) => withFlags(row, settings));
}
