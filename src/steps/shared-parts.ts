// What the settings that all rows share mean for reading a file of them.

import type { QuestionInput } from "../core/question-input.js";
import { labelsOf } from "../core/question-input.js";
import type { LabelledOptions } from "../files/labelled.js";
import { rulesOf } from "../profiles/versions.js";
import { promptsFor } from "../prompts/versions.js";
import { type RaterOptions, settingsOf } from "../rater/options.js";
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
