// Labels of other files. They teach this one, and a row that has one already is not asked again.
import { isLabel } from "../records/label.js";
import { groupBy } from "../util/lists.js";
import { labelReader } from "./answers/read.js";
import { answerKey, type Job } from "./job.js";
import { counts, idsOf, type Source, textOf, type Whose } from "./source.js";

/** The labels of earlier sources. A model's and a learned answer are none, even where they were kept. */
export function labelsIn(earlier: Source[]) {
  return earlier.flatMap(({ items }) =>
    items.flatMap((item) => (labelOf(item) ? [labelOf(item)?.answer ?? null] : [])),
  );
}

function labelOf({ reviewed, carried }: Source["items"][number]) {
  const said = reviewed ?? carried;
  return isLabel(said?.answeredBy) ? said : undefined;
}

/** Copies of a question have its id with their number after it. */
const questionOf = (id = "") => id.replace(/(?<=^[\da-f]{16})-\d+$/, "");

/**
 * Gives each of the source's rows the label that its question has in an earlier source, and returns the other labels for
 * the learner. None of them is drawn for a check, so none certifies.
 */
export function learnFrom(source: Source, earlier: Source[], whose: Whose): NonNullable<Job["earlier"]> {
  const read = labelReader(source.form);
  const asked = [...new Set([source, ...earlier].flatMap((one) => one.asked))];
  const labelled = earlier.flatMap((one) => {
    const ids = idsOf(one, asked);
    return one.items.flatMap((item, row) => {
      const said = labelOf(item);
      const answer = said && read(said.answer, item);
      return said && answer != null ? { id: questionOf(ids[row]), item, said: { ...said, answer } } : [];
    });
  });
  // A long answer's label is about that answer alone.
  const trusted = labelled.filter(
    ({ said }) => !source.judgesAnswers && counts({ by: said.answeredBy, reviewer: said.reviewer }, whose),
  );
  const [byQuestion, used] = [groupBy(trusted, ({ id }) => id), new Set<string>()];
  for (const [row, id] of (trusted.length > 0 ? idsOf(source, asked).map(questionOf) : []).entries()) {
    const [item, found = []] = [source.items[row], byQuestion.get(id)];
    const [last] = found.slice(-1);
    // Where earlier labels differ, the row is a hard one, and goes the usual way.
    if (!item || !last || found.some(({ said }) => answerKey(said.answer) !== answerKey(last.said.answer))) continue;
    if (isLabel(item.reviewed?.answeredBy)) continue;
    // Its place in another file's draw means nothing here.
    item.reviewed = { ...last.said, provenance: last.said.provenance && { ...last.said.provenance, draw: undefined } };
    used.add(id);
  }
  return labelled
    .filter(({ id }) => !used.has(id))
    .map(({ item, said }) => {
      const answer = item.carried || item.answer === null ? null : (read(item.answer, item) ?? null);
      return {
        text: textOf(item, source.asked),
        answer: answer === null ? null : answerKey(answer),
        label: answerKey(said.answer),
      };
    });
}
