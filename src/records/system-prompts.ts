// Which system prompts a profile holds for: one, those that fit a template, or the very ones that its rows had.
import { advice, naming, option, quote } from "../core/errors.js";
import type { Message, Warning } from "../core/model.js";
import { fingerprintOf, VARIES } from "../profiles/conditions.js";
import type { Profile } from "../profiles/format.js";
import { largest } from "../questions/slots.js";
import { asCertified, templatePart } from "../questions/spellings.js";
import { requireSlots, slotsUnder, systemMessages, systemText } from "../questions/system.js";
import { templateOf } from "../questions/varied-part.js";
import { counted } from "../util/format.js";
import { at, uniqueBy } from "../util/lists.js";
import type { RowRecord } from "./record.js";
import type { Setup } from "./setup.js";

const PART = "system prompt";

export interface RowPrompt {
  place?: string;
  system: Message[];
}

/** The system prompts that the records were asked with. One that a flag or a profile gave is only in the setup. */
export function promptsOf(records: RowRecord[]): RowPrompt[] {
  return records.flatMap(({ place, question, setup }) => {
    if (!setup) return [];
    const own = systemMessages(question.messages).map(({ role, content }) => ({ role, content }));
    const shared = setup.task.slots || setup.task.system === own[0]?.content ? undefined : setup.task.system;
    const content = question.system ?? shared;
    return { place, system: content ? [{ role: "system" as const, content }, ...own] : own };
  });
}

/** The setup to certify. Rows whose prompts differ say nothing of any other prompt, unless a template says what may vary. */
export function pinPrompts(setup: Setup, rows: RowPrompt[], template?: string): { setup: Setup; warnings: Warning[] } {
  if (template !== undefined) return { setup: underTemplate(setup, rows, template), warnings: [] };
  if (setup.pins.fingerprints[PART]) return { setup, warnings: [] };
  const distinct = uniqueBy(rows, ({ system }) => fingerprintOf(system)).map(({ system }) => system);
  const systemPrompts = distinct.map(fingerprintOf).sort();
  const { system: _, slots: __, ...task } = setup.task;
  const warnings =
    distinct.length > 1 ? [{ code: "varied-prompts", message: variedText(distinct.map(systemText)) }] : [];
  return { setup: { ...setup, task, pins: { ...setup.pins, systemPrompts } }, warnings };
}

function underTemplate(setup: Setup, rows: RowPrompt[], template: string): Setup {
  const sizes = rows.flatMap(({ place = "A row", system }) =>
    Object.entries(naming(place, () => requireSlots(systemText(system), template))),
  );
  const fingerprints = { ...setup.pins.fingerprints, [PART]: fingerprintOf(templatePart(template)) };
  const task = { ...setup.task, system: template, slots: largest(sizes) };
  return { ...setup, task, pins: { ...setup.pins, fingerprints } };
}

function variedText(prompts: string[]): string {
  const start = `The rows have ${counted(prompts.length, "different system prompt")}, and the profile holds only for exactly those.`;
  const template = templateOf(prompts);
  if (template === undefined)
    return `${start} They have little in common, as ${quote(at(prompts, 0))} and ${quote(prompts.at(-1))} show. If they are different tasks, tune each on its own. If a part is data, put a {{slot}} there in ${option("system")}.`;
  const given = advice(`\`system: ${JSON.stringify(template)}\``, `--system '${template.replaceAll("'", "'\\''")}'`);
  return `${start} Only the part in braces varied. If it is data, such as a date, and no instruction, tune again with ${given}`;
}

/** The rows' fingerprints, with the profile's own for a system prompt or a schema that every row meets in its own way. */
export function fingerprintsUnder(profile: Profile, setup: Setup, records: RowRecord[]): Setup["pins"]["fingerprints"] {
  const fingerprints = asCertified(setup.pins.fingerprints, setup.task, profile);
  const { task, pins } = profile;
  if (!task?.slots && !pins?.systemPrompts) return fingerprints;
  const listed = new Set(pins?.systemPrompts);
  const isCovered = ({ system }: RowPrompt) =>
    task?.slots ? slotsUnder(systemText(system), task.system ?? "", profile) : listed.has(fingerprintOf(system));
  const pinned = pins?.fingerprints[PART] ?? pins?.systemPrompts?.[0] ?? "";
  return { ...fingerprints, [PART]: promptsOf(records).every(isCovered) ? pinned : VARIES };
}
