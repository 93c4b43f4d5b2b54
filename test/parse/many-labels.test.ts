import { expect, test } from "vitest";
import { extractLabels } from "../../src/parse/labels.js";

/** How often the labels are looked at while a reply that lists a third of them is read. */
function looksAmong(count) {
  let looks = 0;
  const names = Array.from({ length: count }, (_, index) => `topic ${index}`);
  const choices = names.map((answer) => ({
    answer,
    get label() {
      looks++;
      return answer;
    },
  }));
  const listed = names.filter((_, index) => index % 3 === 0);
  const read = extractLabels(`Answer: ${listed.join("; ")}`, { choices, lettered: false, question: "" });
  expect(read.map(({ answer }) => answer)).toEqual(listed);
  return looks;
}

test("ten times the labels take no more than ten times the work to read", () => {
  expect(looksAmong(300)).toBeLessThanOrEqual(10 * looksAmong(30));
});
