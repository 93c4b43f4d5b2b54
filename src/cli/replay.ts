import type { Models } from "../calls/roles.js";
import { inputError, option } from "../core/errors.js";
import type { Api } from "../core/model.js";
import { eachRow } from "../jobs/each-row.js";
import { fillSlots } from "../jobs/fill-slots.js";
import { fitsApi, type Replay, replayExchange } from "../jobs/replay-exchange.js";
import { upstreams } from "../models/remote/openai-compatible.js";
import { escapeSlots } from "../questions/slots.js";
import { withTask } from "../questions/task.js";
import { settingsOf } from "../rater/options.js";
import { createRater } from "../rater/rater.js";
import type { Setup } from "../records/setup.js";
import { upstreamOf } from "../serve/upstream.js";
import type { LabelledExchange } from "../sources/labelled-exchanges.js";
import { systemPromptsOf } from "../traffic/kinds.js";
import type { Recorded } from "../traffic/recorded.js";
import { shapeOf } from "../traffic/recorded-reply.js";
import { counted, someOf } from "../util/format.js";
import { defined } from "../util/lists.js";
import { openModels } from "./open-models.js";
import { checkModelIsNamed } from "./open-settings.js";
import { type AskingFlags, readSettings, type Settings } from "./settings.js";
import { Tally } from "./tally.js";
import { sayWarning } from "./terminal.js";

/** What is to be different this time. With neither, the recorded replies are only rated again. */
export interface Change {
  isNewModel: boolean;
  newPrompt?: string;
}

type ReplayFlags = AskingFlags & { dryRun?: boolean };

/** Each row's exchange as it goes with these flags. `setup` is how the replies in words were scored. */
export async function replayRows(rows: LabelledExchange[], flags: ReplayFlags, change: Change, setup?: Setup) {
  const { isNewModel, newPrompt } = change;
  const writes = isNewModel || newPrompt !== undefined;
  const first = (rows[0] as LabelledExchange).recorded;
  const models = await openModels({ ...flags, claims: flags.claims ?? setup?.method.claims });
  const given = await readSettings({ ...flags, system: undefined }, models);
  checkModelIsNamed(given, flags, { model: first.model });
  const api = apiFor(first, upstreams.get(models.bare)?.api, models.bare.id, flags);
  checkFaithful(rows, api, writes);
  const settings = api ? (upstreamOf(models.bare).speaking(api, given) as Settings<Models>) : given;
  const oldTemplate = given.profile?.task?.system ?? setup?.task.system;
  // Calls have no form of their own to bring their profile's fields along.
  const fields = rows.find(({ recorded }) => recorded.exchange?.tools.length && recorded.setup?.task.fields)?.recorded
    .setup?.task.fields;
  const replays = rows.map(({ recorded }): Replay => {
    const system = newPrompt && fillSlots(newPrompt, systemPromptsOf(recorded).join("\n\n"), oldTemplate);
    const options = optionsFor(recorded, { ...(fields && { fields }), ...settings }, isNewModel, setup);
    return {
      options,
      api,
      writes,
      system,
      schema: setup?.task.schema,
      setsEffort: flags.reasoningEffort !== undefined,
      dryRun: flags.dryRun,
    };
  });
  createRater((replays[0] as Replay).options).check();

  const tally = new Tally(writes ? "Replaying" : "Rating", rows.length);
  const replayed: LabelledExchange[] = [];
  const work = ([index, { recorded }]: [number, LabelledExchange], signal: AbortSignal) =>
    replayExchange(recorded, replays[index] as Replay, signal);
  for await (const done of eachRow(rows.entries(), { model: settings.model }, work)) {
    const [, row] = done.row;
    const warnings = "error" in done || flags.dryRun ? undefined : done.result.warnings;
    tally.add({ ...done, place: row.place, warnings });
    replayed.push({ ...row, recorded: "error" in done ? Object(done.error).recorded : done.recorded });
  }
  return { replayed, tally };
}

const addressOf = (id: string) => /@https?:\/\/[^#]*/.exec(id)?.[0];

/** The proxy calls a model through the API that its client used. Only another provider may have another. */
function apiFor({ settings, model }: Recorded, own: Api | undefined, id: string, flags: ReplayFlags): Api | undefined {
  const used = settings?.api;
  if (!own || !used || flags.api) return own;
  return addressOf(model) === addressOf(id) || (used === "messages") === (own === "messages") ? used : own;
}

function checkFaithful(rows: LabelledExchange[], api: Api | undefined, writes: boolean): void {
  for (const { recorded, place } of rows) {
    const { onlyForItsModel = [], hasOtherTools } = recorded.exchange ?? {};
    const lost = onlyForItsModel.join(" and ") || (writes && hasOtherTools && "the provider's own tools");
    if (lost)
      throw inputError(`${place}: its request used ${lost}, which a replay would lack. Record new traffic instead.`);
  }
  const unsent = rows.flatMap(({ recorded }) => {
    const { sampling, running, privacy, unkept = [] } = recorded.settings ?? {};
    return [...unkept, ...(fitsApi(recorded, api) ? [] : Object.keys({ ...sampling, ...running, ...privacy }))];
  });
  const names = [...new Set(unsent)];
  if (names.length > 0)
    sayWarning(
      `The requests had ${counted(names.length, "setting")} that can't be sent again: ${someOf(names)}. If the service keeps those, its replies may differ from these, so run an audit soon.`,
    );
}

/** The recorded settings, with the flags on top. A reply in words takes its form from the profile that it had. */
function optionsFor(
  recorded: Recorded,
  settings: Settings<Models>,
  isNewModel: boolean,
  words?: Setup,
): Replay["options"] {
  const { asked, method, seed, hadProfile, exchange } = recorded;
  const setup = shapeOf(recorded) === "words" ? (recorded.setup ?? words) : undefined;
  const task =
    hadProfile && setup ? { ...setup.task, system: undefined, ...(exchange && { schema: undefined }) } : null;
  // What `auto` chose for one model may not suit another, nor a reply of another shape.
  const { name, claims, sourced } = setup?.method ?? {};
  const isChosen = name === "auto" && (isNewModel || Boolean(exchange?.tools.length));
  const tuned = hadProfile && (isChosen ? defined({ claims, sourced }) : setup?.method);
  const named = settingsOf(settings);
  const earlier = { ...tuned, ...method };
  const kept = [undefined, earlier.name ?? "auto"].includes(named.name) ? earlier : defined({ claims, sourced });
  const { similar: _, ...rest } = settings;
  const { stop, ...whole } = { ...kept, ...named };
  return {
    ...defined(withTask(asked, { task })),
    // The prompt is plain text here. Its template comes in when the rows are certified.
    system: asked.system && escapeSlots(asked.system),
    systemTemplate: undefined,
    seed,
    ...rest,
    method: stop === "decided" ? whole : { ...whole, stop },
    profile: undefined,
    threshold: undefined,
  };
}

export function refuseUnreplayable(flags: Record<string, unknown>): void {
  const given = ["search", "answerSets", "stopEarly", "escalate"].find((name) => flags[name]);
  if (given) throw inputError(`${option(given)} needs a table of questions, and these are recorded exchanges.`);
}
