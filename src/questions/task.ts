import { endsOf } from "../answers/scale.js";
import { answerType } from "../answers/table.js";
import { type Question, storedType } from "../core/question.js";
import type { QuestionInput } from "../core/question-input.js";
import type { Profile } from "../profiles/format.js";
import { canonicalJson } from "../util/json.js";
import { defined } from "../util/lists.js";
import { hasFields } from "./fields.js";
import { toSchema } from "./schema.js";
import { escapeSlots, largest } from "./slots.js";
import { withSystemOption } from "./system.js";

/** The part of a question that many rows can share: its form, its instruction and its system prompt. */
export type Task = NonNullable<Profile["task"]>;

export function taskOf({ type, choices, instruction, history, schema, fields, template }: Question): Task {
  const labels = () => choices.map(({ answer, description }) => defined({ label: String(answer), description }));
  return defined({
    type: storedType(type),
    choices: answerType({ type }).needs === "choices" ? labels() : undefined,
    scale: type === "scale" ? endsOf(choices) : undefined,
    instruction,
    system: template?.text ?? history.find(({ role }) => role === "system")?.content,
    slots: template?.slots,
    schema: schema?.json,
    fields,
  });
}

/** What two tasks of one type have in common. */
export function sharedTask(a: Task, b: Task): Task {
  const isShared = ([name, value]: [string, unknown]) =>
    canonicalJson(value) === canonicalJson(Object(b)[name] ?? null);
  const { slots: _, ...shared } = Object.fromEntries(Object.entries(a).filter(isShared));
  const slots = shared.system && a.slots && b.slots && largest([a.slots, b.slots].flatMap(Object.entries));
  return { ...shared, ...(slots && { slots }), type: a.type };
}

/** Fills in what the profile's rows had in common, unless the question has a form of its own. */
export function withTask<T extends QuestionInput>(input: T, profile: Pick<Profile, "task"> | undefined): T {
  if (!profile?.task) return input;
  const { instruction, system, slots, fields, ...form } = profile.task;
  // Rows that each have their own choices still get the rule that several may apply.
  const kind = form.type === "multiple" && input.choices && !input.type && { multiple: true };
  const hasOwnForm =
    input.choices ?? input.schema ?? input.scale ?? (input.type !== form.type ? input.type : undefined);
  // A profile of tool calls has no form for a reply in words.
  const shared = form.type === "json" && !form.schema ? {} : form;
  const hasOwnSystem = input.messages?.some?.(({ role }) => role === "system");
  const schema = hasOwnForm ? input.schema : form.schema;
  return {
    instruction,
    ...(!hasOwnSystem && !slots && { system }),
    ...(hasOwnForm ? kind : shared),
    ...(fields && schema && hasFields(toSchema(schema).json, fields) && { fields }),
    ...defined(input),
  };
}

/** The same for the options of a run that goes on from a task, without the profile. Its template and fields become options too. */
export function withTaskAsOptions<T extends QuestionInput>(options: T, profile: Pick<Profile, "task"> | undefined): T {
  const { system, slots, fields } = profile?.task ?? {};
  const filled = withTask(withSystemOption(options, options.system, profile), profile);
  const systemTemplate = filled.systemTemplate ?? (slots && options.system === undefined ? system : undefined);
  const plain = filled.system && escapeSlots(filled.system);
  return { ...filled, system: plain, ...defined({ systemTemplate, fields: options.fields ?? fields }) };
}
