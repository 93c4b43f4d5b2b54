// Reading a file of rows, under the settings that they all share.

import { toAttachments } from "../attachments/attach.js";
import { checkPdfs } from "../attachments/text.js";
import { inputError, messageOf, option } from "../core/errors.js";
import type { Expected, LabelledRow } from "../core/labelled.js";
import { labelsOf, type QuestionInput } from "../core/question-input.js";
import { type LabelledOptions, readLabelled } from "../files/labelled.js";
import { rulesOf } from "../profiles/versions.js";
import { promptsFor } from "../prompts/versions.js";
import { type RaterOptions, settingsOf } from "../rater/options.js";
import { readingOf, type SourceOptions } from "../sources/source.js";
import type { Input } from "../tables/input.js";
import { display } from "../util/json.js";
import { defined } from "../util/lists.js";

/** Whether the settings or the profile give every row its form, so that no column is taken for choices. */
function hasSharedForm({ choices, type, schema, scale, profile }: RaterOptions): boolean {
  const task = profile?.task;
  return Boolean(choices ?? type ?? schema ?? scale ?? task?.choices ?? task?.schema ?? task?.scale);
}

/** The user's examples and instruction take the place of a benchmark's, and a shared context or file goes before a row's own. */
export function withShared<T extends QuestionInput>(
  row: T,
  { examples, instruction, context, attach }: RaterOptions,
): T {
  const contexts = context && row.context ? `${context}\n\n${row.context}` : undefined;
  const files = attach && [...attach, ...(row.attach ?? [])];
  return { ...row, ...defined({ examples, instruction, context: contexts, sharedContext: context, attach: files }) };
}

/** How the settings and the profile bear on reading a file of questions. */
export function fileOptions(settings: RaterOptions): LabelledOptions {
  const { schema, multiple, profile } = settings;
  return {
    ignoreChoices: hasSharedForm(settings),
    knownLabels: labelsOf(settings.choices ?? profile?.task?.choices ?? []),
    documents: Boolean(schema ?? profile?.task?.schema),
    multiple: multiple ?? profile?.task?.type === "multiple",
    claims: settingsOf(settings).claims,
    plainContexts: !rulesOf(promptsFor(profile)).findsSourceColumns,
  };
}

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
