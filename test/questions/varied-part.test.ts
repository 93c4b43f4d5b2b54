import { expect, test } from "vitest";
import { templateOf } from "../../src/questions/varied-part.js";

test.each([
  [["Today is 2026-12-28. Sort it.", "Today is 2026-12-29. Sort it."], "Today is {{part}}. Sort it."],
  [["Sort it. Today is Monday, 28 December", "Sort it. Today is Friday, 1 January"], "Sort it. Today is {{part}}"],
  [
    [
      "You serve Ann Lee. Sort the ticket. It is 09:15 now.",
      "You serve Bo. Sort the ticket. It is 09:15 now.",
      "You serve Ann van Dam. Sort the ticket. It is 17:00 now.",
    ],
    "You serve {{part1}}. Sort the ticket. It is {{part2}} now.",
  ],
  [
    ["Keep {{name}} as it is, on day 1.", "Keep {{name}} as it is, on day 2."],
    "Keep \\{{name}} as it is, on day {{part}}.",
  ],
  [["Sort the ticket into a team.", "Write a poem about the sea."], undefined],
  [["Sort the ticket.", ""], undefined],
])("%j", (prompts, template) => {
  expect(templateOf(prompts)).toBe(template);
});
