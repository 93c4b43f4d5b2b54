// Each text's nearest texts, found in time that grows in step with their number.
import { range } from "../util/lists.js";
import { pick, seededRandom } from "../util/random.js";
import { addTo, dot, type Vector, type View } from "./vectors.js";

export interface Neighbour {
  text: number;
  likeness: number;
}

const [NEIGHBOURS, CANDIDATES, TREES, LEAF] = [12, 20, 6, 64];
/** A view's part of a signature has this many bits, and an n-gram has a say in so many of them. */
const [BITS, SAYS] = [384, 8];

/** Each text as the signs of a sketch of its vectors. To compare two of those is twenty times quicker. */
function roughLikeness(views: View[], count: number): (a: number, b: number) => number {
  const words = (views.length * BITS) / 32;
  const [signs, sketch] = [new Int32Array(count * words), new Float32Array(BITS)];
  const random = seededRandom("signatures");
  const spread = Int16Array.from({ length: SAYS * (views[0]?.size ?? 0) }, () => random() * 2 * BITS);
  for (const [view, { vectors }] of views.entries())
    for (const [text, { values, places }] of vectors.entries()) {
      // Chance settles the bits that nothing has a say in, or short and unread texts would all look alike.
      for (let bit = 0; bit < BITS; bit++) sketch[bit] = (!places && values[bit]) || (random() - 0.5) * 1e-6;
      for (let say = 0; places && say < SAYS * places.length; say++) {
        const to = spread[(places[say >> 3] as number) * SAYS + (say % SAYS)] as number;
        sketch[to >> 1] = (sketch[to >> 1] as number) + (to & 1 ? 1 : -1) * (values[say >> 3] as number);
      }
      for (let bit = 0; bit < BITS; bit++) {
        const word = text * words + ((view * BITS + bit) >> 5);
        signs[word] = ((signs[word] as number) << 1) | +((sketch[bit] as number) > 0);
      }
    }
  return (a, b) => {
    let same = 0;
    for (let word = 0; word < words; word++) {
      let bits = ~((signs[a * words + word] as number) ^ (signs[b * words + word] as number));
      bits = (bits - ((bits >>> 1) & 0x55555555)) | 0;
      bits = (bits & 0x33333333) + ((bits >>> 2) & 0x33333333);
      same += Math.imul((bits + (bits >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
    }
    return same;
  };
}

/** Random trees bring like texts together, and then each text tries its neighbours' neighbours. */
function candidatesAmong(count: number, likenessOf: (a: number, b: number) => number): (text: number) => Int32Array {
  const random = seededRandom("trees");
  const [found, likenesses] = [new Int32Array(count * CANDIDATES).fill(-1), new Int32Array(count * CANDIDATES)];
  const near = (text: number) => found.subarray(text * CANDIDATES, (text + 1) * CANDIDATES);
  function offer(to: number, text: number, likeness: number): void {
    let place = (to + 1) * CANDIDATES - 1;
    if (likeness <= (likenesses[place] as number)) return;
    for (let other = to * CANDIDATES; other <= place; other++) if (found[other] === text) return;
    for (; place > to * CANDIDATES && (likenesses[place - 1] as number) < likeness; place--) {
      found[place] = found[place - 1] as number;
      likenesses[place] = likenesses[place - 1] as number;
    }
    found[place] = text;
    likenesses[place] = likeness;
  }
  function compare(a: number, b: number): void {
    const likeness = likenessOf(a, b);
    offer(a, b, likeness);
    offer(b, a, likeness);
  }
  function divide(texts: number[]): void {
    if (texts.length <= LEAF) {
      for (const a of texts) for (const b of texts) if (a < b) compare(a, b);
      return;
    }
    const [left, right] = [pick(random, texts), pick(random, texts)];
    // A text's number rides along as the remainder, since typed arrays sort fastest.
    const sides = new Float64Array(texts.map((one) => (likenessOf(one, left) - likenessOf(one, right)) * count + one));
    const sorted = Array.from(sides.sort(), (side) => ((side % count) + count) % count);
    divide(sorted.splice(sorted.length >> 1));
    divide(sorted);
  }
  for (let tree = 0; tree < TREES; tree++) divide(range(count));
  for (let pass = 0; pass < 2 && count > LEAF; pass++) {
    const triedBy = new Int32Array(count).fill(-1);
    for (let text = 0; text < count; text++)
      for (const via of near(text).slice(0, NEIGHBOURS))
        for (const other of near(via)) {
          if (other !== text && triedBy[other] !== text) compare(text, other);
          triedBy[other] = text;
        }
  }
  return (text) => near(text).filter((other) => other >= 0);
}

/** Likeness is the mean of the views' cosines. Links go both ways. They are kept as plain numbers, since there are millions. */
export function neighboursIn(views: View[], count: number): (text: number) => Neighbour[] {
  const candidatesOf = candidatesAmong(count, roughLikeness(views, count));
  const spreadOut = views.map(({ size }) => new Float32Array(size));
  const [targets, likenesses] = [new Int32Array(count * NEIGHBOURS).fill(-1), new Float64Array(count * NEIGHBOURS)];
  for (let text = 0; text < count; text++) {
    const list = Array.from(candidatesOf(text), (other) => ({ text: other, likeness: 0 }));
    for (const [view, { vectors }] of views.entries()) {
      const own = spreadOut[view] as Float32Array;
      addTo(own, vectors[text] as Vector, 1);
      for (const one of list) one.likeness += dot(vectors[one.text] as Vector, own) / views.length;
      addTo(own, vectors[text] as Vector, -1);
    }
    const nearest = list.filter(({ likeness }) => likeness > 0).sort((a, b) => b.likeness - a.likeness);
    for (const [place, one] of nearest.slice(0, NEIGHBOURS).entries()) {
      targets[text * NEIGHBOURS + place] = one.text;
      likenesses[text * NEIGHBOURS + place] = one.likeness;
    }
  }
  const own = (text: number) => targets.subarray(text * NEIGHBOURS, (text + 1) * NEIGHBOURS);
  const sourceOf = (link: number) => Math.floor(link / NEIGHBOURS);
  const incoming = range(count).map((): number[] => []);
  for (const [link, target] of targets.entries())
    if (target >= 0 && !own(target).includes(sourceOf(link))) incoming[target]?.push(link);
  const neighbour = (text: number, link: number) => ({ text, likeness: likenesses[link] as number });
  return (text) => [
    ...[...own(text)].flatMap((other, place) => (other < 0 ? [] : neighbour(other, text * NEIGHBOURS + place))),
    ...(incoming[text] ?? []).map((link) => neighbour(sourceOf(link), link)),
  ];
}
