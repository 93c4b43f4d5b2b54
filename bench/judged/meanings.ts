import { TEXT } from "../../src/answers/text.js";
import { spellingKey } from "../../src/compare/spelling.js";
import { gradingFor, prepareRow } from "../../src/jobs/run-labelled.js";
import { at, mean } from "../../src/util/lists.js";
import { rounded } from "../support.js";
import { cachedJudge, halves, inTurn, readJudged } from "./data.js";

type Row = { question: string; references: string[]; answer: string; acceptable: boolean; bem: boolean };

/** NQ301: does an answer mean the same as one of the references? This is `--grade judge`, and also how answers are grouped. */
export async function run(folder: string): Promise<object[]> {
  const judge = await cachedJudge();
  return inTurn(
    halves(readJudged<Row>(folder, "nq301"), ({ question }) => question),
    async ([half, rows]) => {
      const verdicts = await inTurn(rows, async ({ question, references, answer }) =>
        TEXT.isRight(
          answer,
          gradingFor({ expected: { right: references } }, prepareRow({ question }, { model: judge, judge }), "judge"),
        ),
      );
      const accuracy = (says: (row: Row, index: number) => boolean) =>
        rounded(mean(rows.map((row, index) => +(says(row, index) === row.acceptable))), 3);
      const matching = (test: (a: string, b: string) => boolean) =>
        accuracy(({ answer, references }) => references.some((one) => test(spellingKey(answer), spellingKey(one))));
      return {
        half,
        answers: rows.length,
        accuracy: accuracy((_, index) => at(verdicts, index)),
        "equal text": matching((a, b) => a === b),
        containment: matching((a, b) => a.includes(b) || b.includes(a)),
        BEM: accuracy(({ bem }) => bem),
      };
    },
  );
}
