import { z } from "zod";
import { methodSchema } from "../core/method.js";
import { withoutAddress } from "../core/model.js";
import { mergeConditions } from "../profiles/conditions.js";
import { conditionsSchema, taskSchema } from "../profiles/format.js";
import { sharedTask } from "../questions/task.js";

export const setupSchema = z.object({
  version: z.literal(1),
  method: methodSchema,
  task: taskSchema,
  pins: conditionsSchema,
  isRank: z.boolean(),
  /** Similar rows had a part in the scores, so a profile that is made from them gets centres. */
  similar: z.boolean().optional(),
  /** With a model to escalate to: the certified raw threshold below which it was asked. Null for a plain threshold. */
  escalatesBelow: z.number().nullable().optional(),
  /** The columns that `score` was told to read, and the names of the settings that it was given. */
  columns: z.looseObject({}).optional(),
  given: z.array(z.string()).optional(),
  /** In place of `given`, earlier releases wrote their flags, each with a fingerprint. */
  flags: z.record(z.string(), z.string()).optional(),
});

/** How some rows were scored. It travels with them in `score`'s output, so that a profile can be made with no new call. */
export type Setup = z.infer<typeof setupSchema>;

/** What holds for the rows of both. */
export function mergeSetups(a: Setup, b: Setup): Setup {
  if (a === b) return a;
  const pins = mergeConditions(a.pins, b.pins);
  const models = ({ pins: { model, panel = [], escalate, answers, promptsVersion }, escalatesBelow }: Setup) =>
    JSON.stringify([
      [model, ...panel.map(({ id }) => id), escalate?.id ?? ""].map(withoutAddress),
      answers,
      promptsVersion,
      escalatesBelow,
    ]);
  // Rows of two set-ups are rows of no one method.
  if (models(a) !== models(b)) delete pins.fingerprints.method;
  return { ...a, task: sharedTask(a.task, b.task), pins };
}

/** What holds for all these records. Undefined if none says how it was scored. */
export function setupOfAll(records: { setup?: Setup }[]): Setup | undefined {
  const [first, ...others] = new Set(records.flatMap(({ setup }) => setup ?? []));
  return first && others.reduce(mergeSetups, first);
}
