import { factsOf } from "../calls/model-facts.js";
import { mapRoles } from "../calls/roles.js";
import { inputError, option } from "../core/errors.js";
import type { Api } from "../core/model.js";
import { eachRow } from "../jobs/each-row.js";
import { fillSlots } from "../jobs/fill-slots.js";
import { fitsApi, type Replay, replayExchange } from "../jobs/replay-exchange.js";
import { upstreams } from "../models/remote/openai-compatible.js";
import { withSpending } from "../models/spending.js";
import { hasUnpairedResults } from "../protocols/tool-results.js";
import { escapeSlots } from "../questions/slots.js";
import { withTask } from "../questions/task.js";
import { ASK_OPTIONS, settingsOf } from "../rater/options.js";
import { createRater } from "../rater/rater.js";
import type { Setup } from "../records/setup.js";
import { upstreamOf } from "../serve/upstream.js";
import { type ExchangeRecord, exchangeRecord } from "../sources/exchange-records.js";
import { systemPromptsOf } from "../traffic/kinds.js";
import type { Recorded } from "../traffic/recorded.js";
import { shapeOf } from "../traffic/recorded-reply.js";
import { counted, someOf } from "../util/format.js";
import { at, defined } from "../util/lists.js";
import type { Tuning } from "./tune-options.js";

/** What is to be different this time. With neither, the recorded replies are only rated again. */
export interface Change {
  isNewModel: boolean;
  newPrompt?: string;
}

type Settings = Replay["options"];

/** Each row's exchange as it goes with these options. `setup` is how the replies in words were scored. */
export async function replayRows(
  rows: ExchangeRecord[],
  tuning: Tuning,
  { isNewModel, newPrompt }: Change,
  setup?: Setup,
) {
  const { dryRun, onRow } = tuning;
  const writes = isNewModel || newPrompt !== undefined;
  const first = at(rows, 0).recorded;
  const models = { ...mapRoles(tuning), ...(await tuning.openModels?.(first.model, setup?.method.claims)) };
  if (!models.model) throw inputError(`These exchanges must be rated again, so give a ${option("model")}.`);
  const asking = Object.entries(tuning).filter(([name]) => ASK_OPTIONS.has(name) && name !== "system");
  const given: Settings = await withSpending({ ...Object.fromEntries(asking), ...models, model: models.model });
  const { bare = given.model } = factsOf(mapRoles(tuning).model ?? given.model);
  const api = tuning.api ?? apiFor(first, upstreams.get(bare)?.api, bare.id);
  checkFaithful(rows, api, writes, tuning);
  const settings = api ? (upstreamOf(bare).speaking(api, given) as Settings) : given;
  const oldTemplate = given.profile?.task?.system ?? setup?.task.system;
  // Calls have no form of their own to bring their profile's fields along.
  const fields = rows.find(({ recorded }) => recorded.exchange?.tools.length && recorded.setup?.task.fields)?.recorded
    .setup?.task.fields;
  const replays = rows.map(({ recorded }): Replay => {
    const system = newPrompt && fillSlots(newPrompt, systemPromptsOf(recorded).join("\n\n"), oldTemplate);
    const options = optionsFor(recorded, { ...(fields && { fields }), ...settings }, isNewModel, setup);
    // A model's own level of reasoning is part of its id.
    return { options, api, writes, system, schema: setup?.task.schema, setsEffort: bare.id.includes("#"), dryRun };
  });
  createRater(at(replays, 0).options).check();

  tuning.onReplay?.({ rows: rows.length, writes });
  const replayed: ExchangeRecord[] = [];
  const work = ([index, { recorded }]: [number, ExchangeRecord], signal: AbortSignal) =>
    replayExchange(recorded, at(replays, index), signal);
  for await (const done of eachRow(rows.entries(), { ...tuning, model: settings.model }, work)) {
    const [, row] = done.row;
    onRow?.({ ...done, place: row.place, warnings: "error" in done || dryRun ? undefined : done.result.warnings });
    replayed.push(exchangeRecord("error" in done ? Object(done.error).recorded : done.recorded, row));
  }
  return replayed;
}

const addressOf = (id: string) => /@https?:\/\/[^#]*/.exec(id)?.[0];

/** The proxy calls a model through the API that its client used. Only another provider may have another. */
function apiFor({ settings, model }: Recorded, own: Api | undefined, id: string): Api | undefined {
  const used = settings?.api;
  if (!own || !used) return own;
  return addressOf(model) === addressOf(id) || (used === "messages") === (own === "messages") ? used : own;
}

function checkFaithful(rows: ExchangeRecord[], api: Api | undefined, writes: boolean, { onNotice }: Tuning): void {
  for (const { recorded, place } of rows) {
    const { onlyForItsModel = [], hasOtherTools, turns = [] } = recorded.exchange ?? {};
    const lost = onlyForItsModel.join(" and ") || (writes && hasOtherTools && "the provider's own tools");
    if (lost)
      throw inputError(`${place}: its request used ${lost}, which a replay would lack. Record new traffic instead.`);
    if (hasUnpairedResults(turns))
      throw inputError(
        `${place}: it was recorded without the ids that say which tool result answers which call, so a replay could swap them. Record new traffic instead.`,
      );
  }
  const unsent = rows.flatMap(({ recorded }) => {
    const { sampling, running, privacy, unkept = [] } = recorded.settings ?? {};
    return [...unkept, ...(fitsApi(recorded, api) ? [] : Object.keys({ ...sampling, ...running, ...privacy }))];
  });
  const names = [...new Set(unsent)];
  if (names.length > 0)
    onNotice?.(
      `The requests had ${counted(names.length, "setting")} that can't be sent again: ${someOf(names)}. If the service keeps those, its replies may differ from these, so run an audit soon.`,
    );
}

/** The recorded settings, with the flags on top. A reply in words takes its form from the profile that it had. */
function optionsFor(recorded: Recorded, settings: Settings, isNewModel: boolean, words?: Setup): Replay["options"] {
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
  const { stop, ...whole } = { ...kept, ...named };
  return {
    ...defined(withTask(asked, { task })),
    // The prompt is plain text here. Its template comes in when the rows are certified.
    system: asked.system && escapeSlots(asked.system),
    systemTemplate: undefined,
    seed,
    ...defined(settings),
    method: stop === "decided" ? whole : { ...whole, stop },
    profile: undefined,
    threshold: undefined,
  };
}
