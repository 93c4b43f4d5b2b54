import { toAttachments } from "../attachments/attach.js";
import { checkPdfs } from "../attachments/text.js";
import { inputError, messageOf, option } from "../core/errors.js";
import type { Expected, LabelledRow } from "../core/labelled.js";
import { readLabelled } from "../files/labelled.js";
import type { RaterOptions } from "../rater/options.js";
import { readingOf, type SourceOptions } from "../sources/source.js";
import type { Input } from "../tables/input.js";
import { display } from "../util/json.js";
import { fileOptions, withShared } from "./shared-parts.js";

const PLAIN_KEYS = { boolean: /^(?:true|false|yes|no)$/i, number: /^-?[\d,.]+$/ };

/** The labelled rows of `eval`, `tune` and `choose`. */
export async function readRows(
  source: string | Input,
  options: SourceOptions,
  settings: RaterOptions,
): Promise<LabelledRow[]> {
  const reading = fileOptions(settings);
  const rows = await readLabelled(source, { ...readingOf(options), ...reading });
  for (const { attach, place } of rows)
    await checkPdfs(toAttachments(attach)).catch((error) => {
      throw inputError(`${place}: ${messageOf(error)}`);
    });
  const isFreeText =
    !reading.ignoreChoices &&
    !settings.profile &&
    !reading.claims &&
    rows.every(({ choices, type }) => !choices && !type);
  const keys = rows.flatMap(({ expected }) => (expected as Expected | undefined)?.right ?? []);
  const type = (["boolean", "number"] as const).find((one) => keys.every((key) => PLAIN_KEYS[one].test(display(key))));
  if (isFreeText && keys.length > 0 && type)
    options.onNotice?.(
      `The questions are asked as free text, though every right answer is a ${type}. Give ${option("type")} ${type} to ask for one.`,
    );
  return rows.map((row) => withShared(row, settings));
}
