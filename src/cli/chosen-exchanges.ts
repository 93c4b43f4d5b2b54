import { inputError, option } from "../core/errors.js";
import { keepingDrawn } from "../records/draw.js";
import type { Selection } from "../records/selection.js";
import { kindsAmong, ofKind } from "../sources/exchange-records.js";
import type { LabelledExchange } from "../sources/labelled-exchanges.js";
import { severalKinds } from "../tables/store-rows.js";
import { hasPrompt, kindOf } from "../traffic/kinds.js";
import { isUnratable } from "../traffic/recorded-reply.js";
import { counted } from "../util/format.js";
import { uniqueBy } from "../util/lists.js";
import { say } from "./terminal.js";

/**
 * The rows of one kind. A system prompt that some of them had chooses those, and so does a profile's template. A given
 * prompt that none of them had is a new one.
 */
export function chosenRows(
  name: string,
  all: LabelledExchange[],
  [given, template]: (string | undefined)[],
  selection: Selection,
) {
  // A request that could not be read is of no kind that a profile could cover.
  const named = keepingDrawn(
    ofKind(all, selection),
    ({ recorded }) => Boolean(recorded.exchange) || !isUnratable(recorded),
  );
  if (named.length === 0)
    throw inputError(`None of these exchanges could be rated: ${all[0]?.recorded.failure?.error}`);
  const had = [given, template].find(
    (one) => one !== undefined && named.some(({ recorded }) => hasPrompt(recorded, one)),
  );
  const rows = had === undefined ? named : keepingDrawn(named, ({ recorded }) => hasPrompt(recorded, had));
  const kinds = uniqueBy(rows, ({ recorded }) => recorded.kind).length;
  const besidesPrompts = uniqueBy(rows, ({ recorded }) => kindOf(recorded, [])).length;
  if ((had === undefined ? kinds : besidesPrompts) > 1) {
    const bySlots = ` If only a part of the system prompt varies, give that prompt with ${option("system")}, and a {{slot}} there.`;
    throw severalKinds(name, kindsAmong(rows), had === undefined && besidesPrompts < kinds ? bySlots : "");
  }
  if (rows.length < named.length)
    say(`${rows.length} of ${counted(named.length, "exchange")} have this system prompt, and only those are used.`);
  return { rows, newPrompt: had === given ? undefined : given };
}
