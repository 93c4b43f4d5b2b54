// From the models' answers, the texts and the labels so far, each label's chance for each row. A few signals speak for
// each pair of a row and a label, and the labelled rows show how far to trust each signal.
import { chancesOf, fitChoice } from "../stats/choice.js";
import { groupBy, range } from "../util/lists.js";
import { memberSignals, modelSignals, traitSignal, type Voice } from "./answers.js";
import { groupSignal, meaningSignal, type Tally, tallyOf } from "./groups.js";
import { type Lesson, NONE, type Signal } from "./signal.js";
import { type TextEvidence, type Texts, textEvidence } from "./texts.js";

export interface Rows extends Voice {
  members: Voice[];
  /** Rows with the same number got the same answer. */
  byAnswer: Int32Array;
  /** Rows with the same number are copies. */
  byCopy: Int32Array;
  /** Numbers that may have to do with whether a row's answer is right. */
  traits: number[][];
  texts?: Texts;
  /** How much a labelled row counts when the signals are weighed. */
  weightOf(row: number): number;
}

export interface Chances {
  /** The labels that each row may well have. To keep only those bounds time and memory. */
  options: number[][];
  of(row: number, label: number): number;
}

/** A row has this many options. Where there are more labels, one further option stands for all the rest. */
const OPTIONS = 6;

export function createLearner(rows: Rows): (lesson: Lesson) => Chances {
  const { answers, confidences, members, texts } = rows;
  const fixed = [
    ...modelSignals(rows),
    ...memberSignals(members),
    ...rows.traits.flatMap((values) => traitSignal(answers, values, 0, 8)),
  ];
  const groupings = [rows.byCopy, ...(texts ? [texts.textOf] : [])];
  // One stated figure can mean much for one answer and little for another.
  if (confidences.some((one) => one !== null))
    groupings.push(answers.map((answer, row) => 32 * answer + Math.round(20 * (confidences[row] ?? 1.5))));
  const readTexts = texts && textEvidence(texts, answers);
  return (lesson) => {
    const { given, count } = lesson;
    const [evidence, meant] = [readTexts?.(lesson), tallyOf(rows.byAnswer, lesson)];
    const [rest, all] = [count > OPTIONS + 1 ? count - OPTIONS : 0, range(count)];
    const listed = rest ? shortlists(rows, count, meant, evidence) : Array.from(given, () => all);
    const signals: Signal[] = [
      ...fixed,
      meaningSignal(answers, meant, count),
      ...groupings.map((groups) => groupSignal(tallyOf(groups, lesson))),
      ...(evidence?.signals(listed) ?? []),
      {
        start: Math.log(rest || 1) / 2,
        penalty: 0.5,
        score: (row, label) => rest && +(listed[row]?.[OPTIONS] === label),
      },
    ];
    const valuesOf = tabulate(signals, listed);
    const examples = listed.flatMap((labels, row) => {
      if (given[row] === NONE) return [];
      const place = labels.indexOf(given[row] as number);
      return { signals: valuesOf(row), chosen: place < 0 ? OPTIONS : place, weight: rows.weightOf(row) };
    });
    const weights = fitChoice(examples, signals);
    const chances = listed.map((_, row) => chancesOf(valuesOf(row), weights));
    const options = rest ? listed.map((labels) => labels.slice(0, OPTIONS)) : listed;
    function of(row: number, label: number): number {
      const [own, place] = [chances[row] as number[], (options[row] as number[]).indexOf(label)];
      return place < 0 ? (own[OPTIONS] as number) / rest : (own[place] as number);
    }
    return { options, of };
  };
}

/** Each row's likeliest labels by a quick guess, with the model's answer first. */
function shortlists({ answers, members }: Rows, count: number, meant: Tally, evidence?: TextEvidence): number[][] {
  const odds = new Float64Array(count);
  function add(label: number, more: number): void {
    if (label !== NONE) odds[label] = (odds[label] as number) + more;
  }
  return Array.from(answers, (answer, row) => {
    odds.fill(0);
    evidence?.guess(row, add);
    for (const label of meant.votesOf(row).keys()) add(label, 0.7 * Math.log1p(3 * meant.others(row, label)));
    for (const member of members) add(member.answers[row] as number, 3);
    add(answer, Infinity);
    return highest(odds, OPTIONS + 1);
  });
}

/** The places of the highest values, the highest first. It uses the values up. */
function highest(values: Float64Array, count: number): number[] {
  return range(count).map(() => {
    let best = 0;
    for (let place = 1; place < values.length; place++)
      if ((values[place] as number) > (values[best] as number)) best = place;
    values[best] = -Infinity;
    return best;
  });
}

/** Each row's signals, for one option after another. */
function tabulate(signals: Signal[], options: number[][]): (row: number) => Float32Array {
  const [width, size, labels] = [options[0]?.length ?? 0, signals.length, options.flat()];
  const [table, column] = [new Float32Array(labels.length * size), new Float32Array(labels.length)];
  // Taking one label at a time keeps its weights in the processor's cache, which is four times quicker.
  const byLabel = groupBy(labels.keys(), (cell) => labels[cell] as number);
  for (const [index, { score, isScaled }] of signals.entries()) {
    for (const [label, cells] of byLabel)
      for (const cell of cells) column[cell] = score(Math.floor(cell / width), label);
    let squares = 1e-9;
    for (let cell = 0; cell < column.length; cell += width)
      squares += ((column[cell] as number) - (column[cell + width - 1] as number)) ** 2;
    const spread = isScaled ? Math.sqrt(squares / options.length) : 1;
    for (let cell = 0; cell < column.length; cell++) table[cell * size + index] = (column[cell] as number) / spread;
  }
  return (row) => table.subarray(row * width * size, (row + 1) * width * size);
}
