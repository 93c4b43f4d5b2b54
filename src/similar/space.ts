// The centres of the answers in one kind of vector. They are kept as sums, so that a row can be taken out again.

/** Of length 1. Without `places`, it has a value at every place. */
export interface Vector {
  values: ArrayLike<number>;
  places?: ArrayLike<number>;
}

export interface Space {
  /** For each answer, how many vectors it has. */
  counts: number[];
  /** Their sums: the answers side by side, for one place after another. */
  sums: Float32Array;
  /** Each sum's dot product with itself, and with the total of all the sums. */
  squares: Float64Array;
  withTotal: Float64Array;
}

/** A vector, and the answers that its text got. */
export interface Member {
  vector: Vector;
  answers: readonly number[];
}

export function sumUp(members: Iterable<Member>, size: number, answerCount: number): Space {
  const [counts, sums] = [new Array<number>(answerCount).fill(0), new Float32Array(size * answerCount)];
  for (const { vector, answers } of members)
    for (const answer of answers) {
      counts[answer] = (counts[answer] as number) + 1;
      for (let index = 0; index < vector.values.length; index++) {
        const cell = (vector.places?.[index] ?? index) * answerCount + answer;
        sums[cell] = (sums[cell] as number) + (vector.values[index] as number);
      }
    }
  return spaceOf(counts, sums);
}

export function spaceOf(counts: number[], sums: Float32Array): Space {
  const [squares, withTotal] = [new Float64Array(counts.length), new Float64Array(counts.length)];
  for (let start = 0; start < sums.length; start += counts.length) {
    let total = 0;
    for (let answer = 0; answer < counts.length; answer++) total += sums[start + answer] as number;
    for (let answer = 0; answer < counts.length; answer++) {
      const part = sums[start + answer] as number;
      squares[answer] = (squares[answer] as number) + part * part;
      withTotal[answer] = (withTotal[answer] as number) + part * total;
    }
  }
  return { counts, sums, squares, withTotal };
}

const add = (a: number, b: number) => a + b;

function dotsWith({ counts: { length }, sums }: Space, { values, places }: Vector): Float64Array {
  const dots = new Float64Array(length);
  const startOf = (index: number) =>
    index < values.length ? (places ? (places[index] as number) : index) * length : 0;
  // Four places at once are twice as quick. Past the vector's end, they add nothing.
  for (let index = 0; index < values.length; index += 4) {
    const [a, b, c, d] = [values[index] ?? 0, values[index + 1] ?? 0, values[index + 2] ?? 0, values[index + 3] ?? 0];
    const [i, j, k, l] = [startOf(index), startOf(index + 1), startOf(index + 2), startOf(index + 3)];
    for (let answer = 0; answer < length; answer++)
      dots[answer] =
        (dots[answer] as number) +
        a * (sums[i + answer] as number) +
        b * (sums[j + answer] as number) +
        c * (sums[k + answer] as number) +
        d * (sums[l + answer] as number);
  }
  return dots;
}

/**
 * The cosine between a vector and each answer's centre, seen from the mean of all the rows, so that what every row
 * shares counts for nothing. The vector is first taken out of the `answers` that hold it. An empty centre gives 0.
 */
export function cosines(space: Space, { vector, answers }: Member): Float64Array {
  const dots = dotsWith(space, vector);
  const [held, toTotal] = [answers.length, dots.reduce(add, 0)];
  const rows = space.counts.reduce(add, 0) - held;
  const rowByMean = (toTotal - held) / rows;
  const meanByMean = (space.withTotal.reduce(add, 0) - 2 * held * toTotal + held * held) / rows ** 2;
  return dots.map((dot, answer) => {
    const own = answers.includes(answer) ? 1 : 0;
    const count = (space.counts[answer] as number) - own;
    if (count <= 0 || count >= rows) return 0;
    const rowByCentre = (dot - own) / count;
    const centreByCentre = ((space.squares[answer] as number) - 2 * own * dot + own) / count ** 2;
    const centreByMean = ((space.withTotal[answer] as number) - held * dot - own * (toTotal - held)) / (count * rows);
    const lengths = (centreByCentre - 2 * centreByMean + meanByMean) * (1 - 2 * rowByMean + meanByMean);
    return lengths > 1e-9 ? (rowByCentre - rowByMean - centreByMean + meanByMean) / Math.sqrt(lengths) : 0;
  });
}
