import { canonicalJson } from "../core/json.js";
import { withoutAddress } from "../core/model.js";
import { answerPrepared } from "../rater/answer.js";
import { conditionsOf, mergeConditions } from "../rater/conditions.js";
import type { AskOptions } from "../rater/prepare.js";
import { prepare } from "../rater/prepare.js";
import type { Setup, Traced } from "../records/setup.js";
import { asSaved, sharedTask } from "../tuning/profile-parts.js";
/** Like `ask`, and the result also says how it was made. */
export async function askTraced(options: AskOptions): Promise<Traced> {
  const { result, ran } = await answerPrepared(prepare(options));
  const { question, method, plan } = ran;
  // An escalated result names the dearer model's reader, and the conditions are those of the first answer.
  const conditions = conditionsOf(
    ran,
    result.escalated ? { ...result, method: { ...result.method, read: method.read } } : result,
  );
  const task = sharedTask([question]) as Setup["task"];
  const setup: Setup = {
    version: 1,
    ...asSaved(method, plan, conditions),
    task,
    isRank: plan.pool.kind.endsWith("entropy"),
  };
  return { ...result, answer: options.answer ?? result.answer, setup };
}

/** What holds for the rows of both. */
export function mergeSetups(a: Setup, b: Setup): Setup {
  const isShared = ([name, value]: [string, unknown]) =>
    canonicalJson(value) === canonicalJson(Object(b.task)[name] ?? null);
  const task = { ...Object.fromEntries(Object.entries(a.task).filter(isShared)), type: a.task.type };
  const pins = mergeConditions(a.pins, b.pins);
  const models = ({ pins: { model, panel = [], escalate, answers, promptsVersion } }: Setup) =>
    JSON.stringify([
      [model, ...panel.map(({ id }) => id), escalate?.id ?? ""].map(withoutAddress),
      answers,
      promptsVersion,
    ]);
  // Rows of two set-ups are rows of no one method.
  if (models(a) !== models(b)) delete pins.fingerprints.method;
  return { ...a, task, pins };
}
