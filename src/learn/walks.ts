// Votes of the texts nearby, by random walks from each text to like ones. A walk passes over the text that it began at.
import { seededRandom } from "../util/random.js";
import type { Neighbour } from "./neighbours.js";
import { type Votes, vote } from "./signal.js";

/** Each text has this many ways out, which its neighbours share by a power of their likeness. One walk takes each. */
const [WAYS, POWER] = [64, 6];
/** A walk gives up after this many steps, and its vote fades with each. */
const [STEPS, FADE] = [12, 0.9];

export function waysOf(neighboursOf: (text: number) => Neighbour[], count: number): Int32Array {
  const ways = new Int32Array(count * WAYS);
  for (let text = 0; text < count; text++) {
    const links = neighboursOf(text);
    let total = 0;
    const ends = links.map(({ likeness }) => (total += likeness ** POWER));
    for (let way = 0, link = 0; way < WAYS; way++) {
      while ((ends[link] as number) < (total * (way + 0.5)) / WAYS) link++;
      ways[text * WAYS + way] = links[link]?.text ?? text;
    }
  }
  return ways;
}

/** For each text, the share of its walks that end at each label. A walk ends at the first text that holds any. */
export function walkVotes(ways: Int32Array, held: number[][]): Votes[] {
  const isEnd = Uint8Array.from(held, ({ length }) => +(length > 0));
  const random = seededRandom("walks");
  const turns = Uint8Array.from({ length: WAYS * STEPS }, (_, at) => (at % STEPS ? random() * WAYS : at / STEPS));
  return held.map((_, start) => {
    const votes: Votes = new Map();
    for (let walk = 0; walk < WAYS; walk++)
      for (let step = 0, text = start, weight = 1 / WAYS; step < STEPS; step++, weight *= FADE) {
        text = ways[text * WAYS + (turns[walk * STEPS + step] as number)] as number;
        if (text === start || !isEnd[text]) continue;
        const labels = held[text] as number[];
        for (const label of labels) vote(votes, label, weight / labels.length);
        break;
      }
    return votes;
  });
}
