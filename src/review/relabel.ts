// Labels that people add, rename or merge while they review. The store keeps each change, and it is made again at each start.
import { z } from "zod";
import { inputError, quote } from "../core/errors.js";
import { findLabel, tidyLabel } from "../core/labels.js";
import type { Json } from "../util/json.js";
import { uniqueBy } from "../util/lists.js";
import { fingerprint } from "../util/random.js";
import { answerReader } from "./answers/read.js";
import { answerKey, type Job } from "./job.js";
import type { Review } from "./review.js";
import type { Source } from "./source.js";

/** Without `from`, it adds a label. If `to` is a label already, it merges the two. */
export const relabelSchema = z.object({
  type: z.literal("relabel"),
  from: z.string().optional(),
  to: z.string().max(200),
  description: z.string().max(2000).optional(),
  /** It changes which of the frozen answers are wrong, and was chosen after some were seen. So that check no longer counts. */
  redraws: z.boolean().optional(),
});

export type Relabel = z.infer<typeof relabelSchema>;

/** Whether all rows share one list of names, which a scale or a yes and no is not. */
export function canRelabel({ form: { choices }, items }: Source): boolean {
  // Either every row has a form of its own or none has, and this is asked for each view of a large file.
  return choices?.every(({ label, value }) => label === value) === true && !items[0]?.form;
}

export function renamed<T extends Json>(answer: T, change: Relabel): T {
  if (Array.isArray(answer)) return [...new Set(answer.map((one) => renamed(one, change)))] as T;
  return answer === change.from ? (change.to as T) : answer;
}

/** A change as it is to be stored, or an error that says why it can't be made. `offered` are the labels so far. */
export function checkRelabel({ parts, state }: Review, offered: string[], asked: Relabel): Relabel {
  const { from } = asked;
  if (!canRelabel(parts.source)) throw inputError("These rows share no list of labels that could be changed.");
  if (from !== undefined && !offered.includes(from)) throw inputError(`${quote(from)} is no label any more.`);
  const existing = findLabel(
    asked.to,
    offered.filter((one) => one !== from),
  );
  const to = existing ?? tidyLabel(asked.to);
  if (!to) throw inputError("A label needs a name.");
  if (from === undefined && existing) throw inputError(`${quote(existing)} is a label already.`);
  const isMoved = from !== undefined && from !== to;
  const isModels = isMoved && parts.source.items.some(({ answer }) => [answer].flat().includes(from));
  if (isModels && !parts.goal)
    throw inputError(`These labels will be compared with the model's answers, so its label ${quote(from)} must stay.`);
  const sought = Object.keys(parts.goal?.minRecall ?? {});
  const isSought = (name: string) => findLabel(name, sought) !== undefined;
  if (isMoved && isSought(from)) throw inputError(`The goal names ${quote(from)}, so that label must stay.`);
  const isLearned = state.steps.some(({ learned }) => learned?.some(([, key]) => key === from));
  const redraws = existing !== undefined && (isModels || isLearned || isSought(to));
  return { type: "relabel", from, to, description: asked.description?.trim(), redraws: redraws || undefined };
}

/** Makes the change in the source's labels and in the model's answers, and gives the job that follows. */
export function relabel(source: Source, job: Job, change: Relabel): Job {
  const { form, items } = source;
  if (!form.choices || !canRelabel(source)) return job;
  const { from, to } = change;
  const { description: before } =
    form.choices.find(({ label }) => label === to) ?? form.choices.find(({ label }) => label === from) ?? {};
  const choice = { label: to, value: to, description: (change.description ?? before) || undefined };
  const kept = form.choices.map((one) => (one.label === from || one.label === to ? choice : one));
  form.choices = uniqueBy([...kept, choice], ({ label }) => label);
  const [read, swap] = [answerReader(form), <T extends Json>(answer: T) => renamed(answer, change)];
  for (const item of items) {
    if (item.reviewed)
      item.reviewed = { ...item.reviewed, answer: read(swap(item.reviewed.answer)) ?? swap(item.reviewed.answer) };
    if (from !== undefined && from !== to && [item.answer].flat().includes(from))
      Object.assign(item, { answer: read(swap(item.answer)), isRenamed: true });
  }
  return {
    ...job,
    answers: items.map(({ answer }) => (answer === null ? null : answerKey(answer))),
    classes: job.classes && form.choices.map(({ label }) => label),
    members: job.members?.map((all) => all?.map((member) => member.map(([key, share]) => [swap(key), share]))),
    earlier: job.earlier?.map((one) => ({ ...one, answer: swap(one.answer), label: swap(one.label) })),
    salt: change.redraws ? fingerprint(job.salt, from, to) : job.salt,
  };
}
