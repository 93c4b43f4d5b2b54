import { termsOf } from "../../src/claims/terms.js";
import { ask, auroc, type Model, type Scored } from "../../src/index.js";
import { at, groupBy, mean, sum } from "../../src/util/lists.js";
import { rounded } from "../support.js";
import { cachedJudge, halves, inTurn, readJudged } from "./data.js";

type Grounded = { source: number; question: string; passages: string[]; answer: string; unsupported: unknown[] };
type Biography = { id: number; sentences: string[]; labels: string[]; samples: string[] };

function shareOfKnownWords(text: string, source: string): number {
  const known = termsOf(source);
  return mean([...termsOf(text)].map((term) => +known.has(term))) || 0;
}

/** RAGTruth: does the answer hold a claim that its passages don't support? */
export async function againstPassages(folder: string): Promise<object[]> {
  const judge = await cachedJudge();
  return inTurn(
    halves(readJudged<Grounded>(folder, "ragtruth-qa"), ({ source }) => source),
    async ([half, rows]) => {
      const results = await inTurn(rows, ({ question, passages, answer }) =>
        ask({ model: judge, judge, claims: true, question, answer, context: passages.join("\n\n") }),
      );
      const area = (score: (row: Grounded, index: number) => number) =>
        rounded(
          auroc(rows.map((row, index) => ({ confidence: score(row, index), correct: row.unsupported.length === 0 }))) ??
            NaN,
          3,
        );
      return {
        half,
        answers: rows.length,
        "nothing to check": results.filter(({ claims }) => claims?.length === 0).length,
        AUROC: area((_, index) => at(results, index).confidence),
        "length alone": area(({ answer }) => 1 / answer.length),
        "new words alone": area(({ answer, passages }) => shareOfKnownWords(answer, passages.join(" "))),
      };
    },
  );
}

/** WikiBio: is a sentence false, going by five more answers of the same model? */
export async function againstSamples(folder: string): Promise<object[]> {
  const judge = await cachedJudge();
  return inTurn(
    halves(readJudged<Biography>(folder, "wikibio"), ({ id }) => id),
    async ([half, rows]) => {
      const sentences = rows.flatMap(({ sentences, labels, samples }) =>
        sentences.map((text, index) => ({ text, samples, correct: labels[index] === "accurate" })),
      );
      const confidences = (await inTurn(rows, (row) => sentenceConfidences(row, judge))).flat();
      const area = (score: (sentence: (typeof sentences)[number], index: number) => number) =>
        rounded(
          averagePrecision(sentences.map((one, index) => ({ confidence: score(one, index), correct: one.correct }))),
          3,
        );
      return {
        half,
        sentences: sentences.length,
        "average precision": area((_, index) => at(confidences, index)),
        chance: area(() => 0),
        "new words alone": area(({ text, samples }) => mean(samples.map((sample) => shareOfKnownWords(text, sample)))),
      };
    },
  );
}

/** The recorded samples stand in for the model. Each labelled sentence takes the weakest claim that overlaps it. */
async function sentenceConfidences({ sentences, samples }: Biography, judge: Model): Promise<number[]> {
  const { claims = [] } = await ask({
    model: ({ sample }) => at(samples, sample),
    judge,
    claims: true,
    n: samples.length,
    question: "Write about this person.",
    answer: sentences.join("\n"),
  });
  return sentences.map((sentence, index) => {
    const from = sum(sentences.slice(0, index).map(({ length }) => length + 1));
    const within = claims.filter(({ start, end }) => start < from + sentence.length && end > from);
    return Math.min(1, ...within.map(({ confidence }) => confidence));
  });
}

/** The area under precision and recall, for finding what is wrong among the least confident. Ties count together. */
function averagePrecision(rows: Scored[]): number {
  const levels = groupBy(
    rows.toSorted((a, b) => a.confidence - b.confidence),
    ({ confidence }) => confidence,
  );
  let [seen, found, area] = [0, 0, 0];
  for (const level of levels.values()) {
    const wrong = level.filter(({ correct }) => !correct).length;
    [seen, found] = [seen + level.length, found + wrong];
    area += (wrong * found) / seen;
  }
  return area / found;
}
