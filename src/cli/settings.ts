import { checkTogether, mediaTypeOf, toAttachments } from "../attachments/attach.js";
import { checkPdfs } from "../attachments/text.js";
import { type Models, mapRoles } from "../calls/roles.js";
import { inputError } from "../core/errors.js";
import { type Method, methodSchema } from "../core/method.js";
import { labelsOf, type QuestionInput } from "../core/question-input.js";
import { readProfile } from "../files/stored.js";
import { ASK_OPTIONS, type AskOptions } from "../rater/options.js";
import { openInput, readJson, readText } from "../tables/input.js";
import { type JsonSchema, tryParseJson } from "../util/json.js";
import { defined, mapValues } from "../util/lists.js";
import { writeTemplates } from "../vary/write-templates.js";
import type { MethodFlags, QuestionFlags } from "./flags.js";
import type { ModelFlags } from "./model-flags.js";
import { readSystem } from "./system-prompt.js";
import { say, sayWarning } from "./terminal.js";

export type AskingFlags = ModelFlags & MethodFlags & QuestionFlags;
export type Settings<M extends Partial<Models> = Partial<Models>> = Omit<AskOptions, "method" | keyof Models> &
  Pick<M & Partial<Models>, keyof Models> & { method: Partial<Method>; similar?: boolean };

/** Everything that the flags say about how and what to ask, with their files read. */
export async function readSettings<M extends Partial<Models>>(
  flags: AskingFlags & { dryRun?: boolean },
  models: M,
): Promise<Settings<M>> {
  const { threshold, seed } = flags;
  if (flags.stopEarly && (threshold === undefined || flags.profile))
    throw inputError("--stop-early needs --threshold and no profile.");
  const method = defined({
    ...(await readMethod(flags)),
    templates: await readTemplates(flags, models.rewriter ?? models.model),
  });
  const profile = flags.profile === undefined ? undefined : await readProfile(flags.profile);
  return defined({
    ...(await readQuestionParts(flags)),
    ...(mapRoles(models) as M),
    method,
    profile,
    threshold,
    seed,
    similar: flags.similar,
  });
}

/** The files that the flags name, which no output may overwrite. */
export function inputFiles(flags: AskingFlags) {
  const { labels, context, examples, schema, system, template, policies, profile, model, attach = [] } = flags;
  return [labels, context, examples, schema, system, template, policies, profile, model, ...attach];
}

async function readMethod(flags: MethodFlags): Promise<Partial<Method>> {
  // A --no- flag is true unless it is given, and then the method's own setting stands.
  const switchedOff = (flag?: boolean) => (flag === false ? false : undefined);
  return {
    ...mapValues(methodSchema.shape, (_, name) => flags[name as keyof Method]),
    name: flags.method,
    reasoning: flags.replies === undefined ? undefined : flags.replies === "reasoned",
    policies: flags.policies === undefined ? undefined : await readJson(flags.policies),
    candidates: undefined,
    propose: flags.candidates,
    protect: switchedOff(flags.protect),
    noneOfThese: switchedOff(flags.noneOfThese),
    group: flags.grouping === false ? "spelling" : undefined,
    stop: flags.stopEarly ? "decided" : undefined,
  } as Partial<Method>;
}

async function readTemplates(
  flags: MethodFlags & { dryRun?: boolean },
  model?: Models["model"],
): Promise<string[] | undefined> {
  const { template: source, writeTemplates: count, seed } = flags;
  if (source === undefined) {
    if (count !== undefined) throw inputError("--write-templates needs --template, the one to start from.");
    return undefined;
  }
  const text = source.includes("{question}") ? source : (await readText(source)).trim();
  const parsed = tryParseJson(text);
  const templates = Array.isArray(parsed) ? parsed.map(String) : [text];
  if (count === undefined || flags.dryRun) return templates;
  if (!model) throw inputError("--write-templates needs a model to write them.");
  const written = await writeTemplates({ model, template: templates[0] ?? "", count, seed });
  if (written.length < count) say(`warning: The model wrote only ${written.length - 1} usable templates.`);
  return [...new Set([...templates, ...written])];
}

async function readQuestionParts(flags: QuestionFlags): Promise<QuestionInput> {
  const { instruction, system, labels, context, examples, schema } = flags;
  const choices = labels === undefined ? undefined : await (await import("../files/labels.js")).readLabels(labels);
  return {
    type: flags.type,
    multiple: flags.multiple,
    scale: flags.scale,
    instruction,
    system: await readSystem(system),
    fields: flags.fields,
    choices,
    sharedChoices: labels !== undefined || undefined,
    context: context === undefined ? undefined : await readContext(context),
    attach: flags.attach && (await readAttached(flags.attach)),
    examples:
      examples === undefined
        ? undefined
        : await (await import("../files/labelled.js")).readExamples(examples, {
            documents: schema !== undefined,
            multiple: flags.multiple,
            knownLabels: (choices && labelsOf(choices)) ?? (flags.type === "text" ? [] : undefined),
            onNotice: sayWarning,
          }),
    schema: schema === undefined ? undefined : ((await readJson(schema)) as JsonSchema),
  };
}

async function readContext(path: string): Promise<string> {
  const input = await openInput(path);
  const [start] = await input.bytes().take(1).toArray();
  if (start && mediaTypeOf(start.subarray(0, 16)))
    throw inputError(`${path} is an image or a PDF. Give it with --attach.`);
  const text = (await readText(input)).trim();
  if (!text) throw inputError(`${path} is empty, so the model would answer without its context.`);
  return text;
}

async function readAttached(paths: string[]) {
  const attachments = toAttachments(paths);
  checkTogether(attachments);
  await checkPdfs(attachments);
  return attachments;
}

/** The flags that are no setting of `ask`: those of the file and of the job. The models have the concurrency already. */
export function otherFlags<T extends AskingFlags>(flags: T): Omit<T, keyof AskOptions | "concurrency"> {
  const others = Object.entries(flags).filter(([name]) => !ASK_OPTIONS.has(name) && name !== "concurrency");
  return Object.fromEntries(others) as T;
}
