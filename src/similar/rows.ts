// From questions and their answers to centres, with the shared embedding model where it can run.
import { messageOf, unavailable } from "../core/errors.js";
import { labelKey } from "../core/labels.js";
import type { Warning } from "../core/model.js";
import type { Answer } from "../core/question.js";
import { ownContext, type QuestionInput } from "../core/question-input.js";
import { display } from "../util/json.js";
import { at } from "../util/lists.js";
import { makeCentres } from "./centres.js";
import { sharedEmbedder } from "./embedder.js";
import type { Centres } from "./support.js";
import { type Described, describeTexts } from "./texts.js";

/** Centres, with how a new row's text must be read to be set against them. */
export interface RowCentres extends Centres {
  /** The rows had passages of their own, which are read after their questions. */
  readsContext: boolean;
  /** Absent if they hold character n-grams alone. */
  embedder?: string;
}

export interface AnsweredRow {
  question: QuestionInput;
  answer: Answer | null;
}

export interface Reporting {
  signal?: AbortSignal;
  /** Called with how many of the rows' texts have been read. */
  onRead?: (done: number, total: number) => void;
}

/** The name of an answer's centre. */
export const answerKey = (answer: Answer): string => labelKey(display(answer));

function textsOf(questions: QuestionInput[], readsContext: boolean): string[] {
  return questions.map((input) => {
    const text = input.question ?? input.messages?.at(-1)?.content ?? "";
    return readsContext ? `${text}\n${ownContext(input)}` : text;
  });
}

/** Where the embedding model can't run, the texts are compared by their characters, and a warning says so. */
export async function centresOf(rows: readonly AnsweredRow[], { signal, onRead }: Reporting = {}) {
  const questions = rows.map(({ question }) => question);
  const readsContext = questions.some((question) => ownContext(question) !== ownContext(at(questions, 0)));
  const warnings: Warning[] = [];
  let [texts, id]: [Described[], string?] = [[]];
  try {
    const embedder = await sharedEmbedder();
    [texts, id] = [await describeTexts(textsOf(questions, readsContext), embedder, signal, onRead), embedder.id];
  } catch (error) {
    signal?.throwIfAborted();
    const message = `The embedding model can't run, so rows are compared by their characters alone, which often ranks less well. ${messageOf(error)}`;
    warnings.push({ code: "no-embeddings", message });
    texts = await describeTexts(textsOf(questions, readsContext));
  }
  const made = makeCentres(
    rows.flatMap(({ answer }, row) => (answer === null ? [] : { text: at(texts, row), answer: answerKey(answer) })),
  );
  const message =
    "Similar rows say nothing here: a row's text doesn't foretell its answer, or too few of the rows differ. They changed no score.";
  if (made.strength === 0) warnings.push({ code: "similar-says-nothing", message });
  const embedder = made.views.some(({ rarity }) => !rarity) ? id : undefined;
  const centres: RowCentres = { ...made, readsContext, embedder };
  return { centres, texts, warnings };
}

/** The texts of other rows, read as those of the centres were. It rejects if that takes a model that can't run. */
export async function describeFor(centres: RowCentres, questions: QuestionInput[], signal?: AbortSignal) {
  const embedder = centres.embedder === undefined ? undefined : await sharedEmbedder();
  if (embedder?.id !== centres.embedder)
    throw unavailable(`The centres were made with ${centres.embedder}, and this is ${embedder?.id}.`);
  // One text at a time, so that a row gets the very same score in a test, in a file and on its own.
  return describeTexts(
    textsOf(questions, centres.readsContext),
    embedder && { ...embedder, embedAll: undefined },
    signal,
  );
}
