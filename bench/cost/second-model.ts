import { join } from "node:path";
import { mean } from "../../src/core/lists.js";
import { type Model, openaiCompatible, replay } from "../../src/index.js";
import type { GradedAnswer } from "../../src/records/run.js";
import { rounded } from "../support.js";
import { CAPABILITIES, serveModel } from "./llama-server.js";
import {
  ARC_TEST,
  cached,
  cost,
  defaultModel,
  difference,
  EVERY_ORDER,
  quality,
  runSide,
  type Side,
  sample,
} from "./trial.js";

const FILE = "SmolLM3-3B-Q8_0.gguf";
const STATED = { read: "stated" } as const;

/** SmolLM3 on llama-server, alone and in a panel with the default model. The folder also holds its GGUF file. */
export async function run(folder: string): Promise<object[]> {
  const rows = await sample(folder, ARC_TEST, 100);
  const baseURL = await serveModel(join(folder, FILE), "-c 8192 -np 4 --reasoning off");
  // The port changes with each run, so it is left out of the id that the cache goes by.
  const served = (options: { capabilities?: Model["capabilities"]; concurrency: number }) =>
    cached({ ...openaiCompatible({ model: "local", baseURL, ...options }), id: FILE });
  const model = await served({ capabilities: CAPABILITIES, concurrency: 1 });
  // As on a hosted model, no reply is started for it.
  const plain = await served({ concurrency: 4 });
  const small = await cached(await defaultModel());
  const sides: Record<string, Side> = {
    single: { model, method: "single" },
    auto: { model, method: "auto" },
    "auto, every order": { model, method: EVERY_ORDER },
    "stated reader": { model: plain, method: STATED },
    "stated reader, once": { model: plain, method: { ...STATED, n: 1 } },
    "default model, auto": { model: small, method: "auto" },
    "default model, every order": { model: small, method: EVERY_ORDER },
    panel: { model, panel: [small], method: "auto" },
    "panel, stated": { model: plain, panel: [small], method: STATED },
  };
  const table: object[] = [];
  const found = new Map<string, GradedAnswer[]>();
  const of = (method: string) => found.get(method) ?? [];
  for (const [method, side] of Object.entries(sides)) {
    const trial = await runSide(rows, side);
    found.set(method, trial.outcomes);
    table.push({ method, ...quality(trial.outcomes), calls: cost(trial).calls, ...repliesOf(trial.outcomes) });
  }
  const pairs = [
    ...["auto", "stated reader", "panel", "panel, stated"].map((one) => [one, "single"]),
    ["auto", "auto, every order"],
    ["stated reader", "stated reader, once"],
    ["panel", "auto, every order"],
  ];
  return [
    ...table,
    ...pairs.map(([one = "", other = ""]) => ({ method: `${one} less ${other}`, ...difference(of(one), of(other)) })),
    ...["SmolLM3", "default model"].map((name, member) => memberOf(of("panel, stated"), name, member)),
  ];
}

/** One member's own replies in the panel, and how often its answer was taken where the two differed. */
function memberOf(outcomes: GradedAnswer[], name: string, member: number) {
  const answerOf = ({ variants = [] }: GradedAnswer, place: number) => variants[place]?.reading[0]?.answer;
  const split = outcomes.filter((one) => answerOf(one, 0) !== answerOf(one, 1));
  return {
    method: `${name} in the stated panel`,
    ...quality(outcomes.map((one) => replay(one, { from: member, to: member + 1 }))),
    won: `${split.filter((one) => one.answer === answerOf(one, member)).length} of ${split.length}`,
    "highest confidence if split": rounded(Math.max(...split.map(({ confidence }) => confidence)), 3),
  };
}

/** The shares of the replies that gave an answer, and that stated a confidence. */
function repliesOf(outcomes: GradedAnswer[]) {
  const replies = outcomes.flatMap(({ variants = [] }) => variants);
  return {
    answered: rounded(mean(replies.map(({ reading }) => +(reading.length > 0))), 3),
    stated: rounded(mean(replies.map(({ stated }) => +(typeof stated === "number"))), 3),
  };
}
