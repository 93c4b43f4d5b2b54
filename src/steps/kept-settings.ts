// What scored rows keep of the settings that they were scored with, and how `tune` goes on from those.
import { contentKey, toAttachments } from "../attachments/attach.js";
import { wholeId } from "../calls/addresses.js";
import { mapRoles } from "../calls/roles.js";
import { inputError, option } from "../core/errors.js";
import type { Method } from "../core/method.js";
import type { Model } from "../core/model.js";
import type { QuestionInput } from "../core/question-input.js";
import type { ColumnOptions } from "../files/items.js";
import { fingerprintOf, isSameModel } from "../profiles/conditions.js";
import { tidyFields } from "../questions/fields.js";
import { parseQuestion } from "../questions/parse.js";
import { questionIn } from "../questions/row.js";
import { tidyPrompt } from "../questions/slots.js";
import { isTemplate } from "../questions/system.js";
import { taskOf, withTask, withTaskAsOptions } from "../questions/task.js";
import { type RaterOptions, settingsOf } from "../rater/options.js";
import { toSettings } from "../rater/presets.js";
import type { Setup } from "../records/setup.js";
import type { Recorded } from "../traffic/recorded.js";
import { canonicalJson } from "../util/json.js";
import { defined, mapValues } from "../util/lists.js";

const COLUMNS = ["question", "context", "attach", "answer", "confidence"].map((part) => `${part}Column`);

/** What a trace says besides how its row was scored: which settings the user gave, and which columns were read. */
export function originOf(settings: RaterOptions, columns: ColumnOptions): Pick<Setup, "given" | "columns"> {
  return {
    given: Object.keys({ ...settingsOf({ ...settings, profile: undefined }), ...questionIn(settings) }),
    columns: defined(Object.fromEntries([...COLUMNS, "choicesColumns"].map((name) => [name, Object(columns)[name]]))),
  };
}

/** The settings that were set by a flag of another name, for the traces that list flags. */
const SETTING_OF_FLAG: Record<string, keyof Method> = {
  replies: "reasoning",
  template: "templates",
  grouping: "group",
  candidates: "propose",
};

/** The parts of `given` that none of `had` holds with the same value. */
function unlike<T extends object>(given: T, ...had: unknown[]): Partial<T> {
  const isNew = ([name, value]: [string, unknown]) =>
    had.every((one) => canonicalJson(Object(one)[name] ?? null) !== canonicalJson(value));
  return Object.fromEntries(Object.entries(defined(given)).filter(isNew)) as Partial<T>;
}

/** The first of the settings that would give other scores than these rows have. `recorded` holds a service's own. */
export function otherSetting(given: RaterOptions, setup?: Setup, recorded?: Recorded): string | undefined {
  const method = unlike(settingsOf(given), setup?.method, recorded?.method);
  const question = unlike(withTask(questionIn(given), given.profile), recorded?.asked);
  const [part] = Object.keys({ ...otherModels(given, setup), ...otherParts(question, setup) });
  return part ?? (Object.keys(method).length > 0 ? "method" : undefined);
}

function otherModels(given: RaterOptions, setup?: Setup) {
  const { model, panel, judge, rewriter } = mapRoles(given);
  const { model: answered = "", panel: members = [], fingerprints = {} } = setup?.pins ?? {};
  const isNew = ({ id }: Model, place: number) => !isSameModel(members[place]?.id ?? "", id);
  const startsReply =
    model?.capabilities?.replyStart && fingerprints["use of a started reply"] === fingerprintOf(false);
  // A helper that the method had no use for is not among the conditions.
  const isOther = (role: string, helper: typeof judge) =>
    helper &&
    role in fingerprints &&
    fingerprints[role] !== fingerprintOf(typeof helper === "function" ? String(helper) : wholeId(helper.id));
  const others = {
    model: setup && model && (!isSameModel(answered, model.id) || startsReply),
    panel: panel && (panel.length !== members.length || panel.some(isNew)),
    judge: isOther("judge", judge),
    rewriter: isOther("rewriter", rewriter),
  };
  return Object.fromEntries(Object.entries(others).filter(([, differs]) => differs));
}

/** The task holds the parts that a profile brings along. Of the others, the conditions hold fingerprints. */
function otherParts(given: QuestionInput, setup?: Setup) {
  const { choices, schema, scale, multiple, type, examples, instruction, system, fields, context, attach } = given;
  const { task, pins } = setup ?? {};
  const form = defined({ choices, schema, scale });
  const [isMultiple, hasForm] = [multiple || (type ?? task?.type) === "multiple", Object.keys(form).length > 0];
  const own = hasForm && taskOf(parseQuestion({ question: "?", ...form, multiple: choices && isMultiple }));
  const parts = {
    ...own,
    ...defined({ type: multiple ? "multiple" : type }),
    instruction,
    // A template only says what may vary in the rows' own prompts.
    system: system === undefined || isTemplate(system) ? undefined : tidyPrompt(system),
    fields: fields && tidyFields(fields),
  };
  const shown = examples && parseQuestion({ question: "?", ...formOfExamples(task), examples }).examples;
  const prints = defined({
    context,
    attach: attach && toAttachments(attach).map(contentKey),
    examples: shown?.map(({ question, answer }) => [question, answer]),
  });
  const { fingerprints: had = {} } = pins ?? {};
  const kept = { context: had["shared context"], attach: had["attached files"], examples: had.examples };
  return {
    ...unlike(parts, { ...task, system: tidyPrompt(task?.system ?? "") }),
    ...unlike(mapValues(prints, fingerprintOf), kept, { context: had.context }),
  };
}

/** Where each row has its own choices, each example has too, and any will do for the question. */
function formOfExamples({ type, choices, schema, scale }: Partial<Setup["task"]> = {}): QuestionInput {
  return defined({ type, schema, scale, choices: hasOwnChoices({ type, choices }) ? ["a", "b"] : choices });
}

function hasOwnChoices({ type, choices }: Partial<Setup["task"]>): boolean {
  return (type === "choice" || type === "multiple") && !choices;
}

/** The settings for asking scored rows again. What they leave unsaid stays as it was when the rows were scored. */
export function continuing<T extends RaterOptions>(settings: T, { task, method, flags = {}, ...setup }: Setup): T {
  const given = setup.given ?? Object.keys(flags).map((flag) => SETTING_OF_FLAG[flag] ?? flag);
  const lost = (["context", "examples", "attach"] as const).find((name) => given.includes(name) && !settings[name]);
  if (lost) throw inputError(`The rows were scored with ${option(lost)}, which they don't hold. Give it again.`);
  if (settings.profile) return settings;
  const named = toSettings(settings.method);
  const kept = [...([undefined, method.name].includes(named.name) ? ["name", ...given] : []), "claims", "sourced"];
  const earlier = defined(Object.fromEntries(kept.map((field) => [field, method[field as keyof Method]])));
  // That stop served a threshold, which the new profile will replace.
  if (earlier.stop === "decided") delete earlier.stop;
  // Where each row has its own choices, the file says what kind of question they make.
  const form = hasOwnChoices(task) && { type: settings.type, multiple: task.type === "multiple" || settings.multiple };
  return defined({ ...withTaskAsOptions(settings, { task }), ...form, method: { ...earlier, ...named } });
}
