import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { Passages } from "../../src/claims/passages.js";
import { claimsOf } from "../../src/claims/split.js";
import { termsOf } from "../../src/claims/terms.js";
import { installRuntime } from "../../src/cli/install-runtime.js";
import { nliJudge } from "../../src/local.js";
import { DEFAULT_JUDGE } from "../../src/models/entailment/source.js";
import { at } from "../../src/util/lists.js";
import { rounded, scratch } from "../support.js";
import { inTurn, readJudged } from "./data.js";

const TIMER = fileURLToPath(new URL("torch_pairs.py", import.meta.url));
const PAIRS = 96;

type Timing = { alone: number; batched: number; chances: number[][] };

/** Pairs a second beside PyTorch, on the same model and threads. It needs a `python3` that has torch and transformers. */
export async function run(folder: string): Promise<object[]> {
  const answers = readJudged<{ question: string; references: string[]; answer: string }>(folder, "nq301").map(
    ({ question, references, answer }) => ({
      premise: `${question}? ${answer}`,
      claim: `${question}? ${references[0]}`,
    }),
  );
  const claims: typeof answers = [];
  for (const { passages, answer } of readJudged<{ passages: string[]; answer: string }>(folder, "ragtruth-qa")) {
    const source = await Passages.of(passages.join("\n\n"));
    const claim = (await claimsOf(answer))[0]?.says[0];
    if (claim)
      claims.push({ premise: source.joined(source.covering(termsOf(claim), 3), termsOf(claim)) || ".", claim });
  }
  const classifier = await (await nliJudge(undefined, { installRuntime })).classifier();
  return inTurn(Object.entries({ answers, claims }), async ([kind, all]) => {
    const pairs = all.slice(0, PAIRS);
    await classifier.classify(at(pairs, 0));
    const started = performance.now();
    const chances = await inTurn(pairs, classifier.classify);
    const seconds = (performance.now() - started) / 1000;
    writeFileSync(scratch("pairs.json"), JSON.stringify(pairs));
    const { stdout } = await promisify(execFile)("python3", [
      TIMER,
      DEFAULT_JUDGE,
      String(availableParallelism()),
      scratch("pairs.json"),
    ]);
    const torch: Timing = JSON.parse(stdout);
    const gaps = chances.flatMap((three, pair) =>
      three.map((chance, label) => Math.abs(chance - at(at(torch.chances, pair), label))),
    );
    return {
      pairs: kind,
      howsure: rounded(PAIRS / seconds),
      "PyTorch, one by one": rounded(PAIRS / torch.alone),
      "PyTorch, sorted batches of 16": rounded(PAIRS / torch.batched),
      "largest gap": rounded(Math.max(...gaps), 3),
    };
  });
}
