import { z } from "zod";
import { methodSchema } from "../core/method.js";
import type { Result } from "../core/result.js";
import { conditionsSchema, taskSchema } from "../profiles/format.js";

export const setupSchema = z.object({
  version: z.literal(1),
  method: methodSchema,
  task: taskSchema,
  pins: conditionsSchema,
  isRank: z.boolean(),
  /** The columns that `score` was told to read, and a fingerprint of each of its other flags that shape a score. */
  columns: z.looseObject({}).optional(),
  flags: z.record(z.string(), z.string()).optional(),
});

/** How some rows were scored. It travels with them in `score`'s output, so that a profile can be made with no new call. */
export type Setup = z.infer<typeof setupSchema>;

export type Traced = Result & { setup?: Setup };
