import { replay } from "../../src/index.js";
import { at, mean, range } from "../../src/util/lists.js";
import { rounded } from "../support.js";
import {
  ARC_TEST,
  cached,
  computed,
  cost,
  defaultModel,
  difference,
  EVERY_ORDER,
  inTurns,
  quality,
  ratio,
  runSide,
  sample,
} from "./trial.js";

export async function onArc(folder: string): Promise<object[]> {
  const [rows, model] = [await sample(folder, ARC_TEST, 200), await cached(await defaultModel())];
  const cape = await runSide(rows, { model, method: "cape" });
  const auto = await runSide(rows, { model, method: EVERY_ORDER });
  // Tokens are compared on the rows where auto found nothing in the cache.
  const fresh = range(rows.length).filter((row) => at(auto.usages, row).cachedCalls === 0);
  const mine = mean(fresh.map((row) => computed(at(auto.usages, row))));
  // Whole prompts compute every token, so their count needs no run with sharing off. Each call also writes one.
  const whole = mean(
    fresh.map((row) => at(cape.outcomes, row).cost).map((one) => (one ? one.tokens - one.calls : NaN)),
  );
  const [myCalls, calls] = [cost(auto).calls, cost(cape).calls];
  const single = auto.outcomes.map((outcome) => replay(outcome, { to: 1 }));
  return [
    { method: "single (auto's first prompt)", ...quality(single), calls: 1 },
    { method: "cape, whole prompts", ...quality(cape.outcomes), calls, computed: rounded(whole) },
    { method: "auto", ...quality(auto.outcomes), calls: myCalls, computed: rounded(mine), "on rows": fresh.length },
    { method: "auto less single", ...difference(auto.outcomes, single) },
    { method: "auto less cape", ...difference(auto.outcomes, cape.outcomes) },
    { method: "auto over cape", calls: ratio(myCalls, calls), computed: ratio(mine, whole) },
  ];
}

export async function onLongQuestions(folder: string): Promise<object[]> {
  const [cape, auto] = await inTurns(await sample(folder, "mmlu/test/professional_law_test.csv", 20), [
    { model: await defaultModel({ sharePrefixes: false }), method: "cape" },
    { model: await defaultModel(), method: EVERY_ORDER },
  ]);
  return [
    { method: "cape, whole prompts", ...cost(cape) },
    { method: "auto", ...cost(auto) },
    { method: "auto over cape", seconds: ratio(auto.seconds, cape.seconds) },
  ];
}
