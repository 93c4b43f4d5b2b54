import { expect, test } from "vitest";
import { neighboursIn } from "../../src/learn/neighbours.js";
import { dot, meaningView } from "../../src/learn/vectors.js";
import { mean, range } from "../../src/util/lists.js";
import { seededRandom } from "../../src/util/random.js";

test("nearly every text is linked to the one that comparing them all finds nearest", () => {
  const random = seededRandom("clusters");
  const noise = () => Float32Array.from({ length: 384 }, () => random() - 0.5);
  const centres = range(40).map(noise);
  const view = meaningView(range(400).map((text) => noise().map((value, place) => value + centres[text % 40][place])));
  const linksOf = neighboursIn([view], 400);
  const found = range(400).map((text) => {
    const cosines = view.vectors.map((other, place) => (place === text ? -1 : dot(other, view.vectors[text].values)));
    return +linksOf(text).some((link) => link.text === cosines.indexOf(Math.max(...cosines)));
  });
  expect(mean(found)).toBeGreaterThan(0.98);
});
