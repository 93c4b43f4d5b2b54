import { expect, test } from "vitest";
import { fillSlots } from "../../src/jobs/fill-slots.js";

const RECORDED = "Sort the ticket. The customer is Dr. J. Lee. Be brief.\nToday is 2026-03-01";

test.each([
  ["Be careful. The customer is {{name}}. Be brief.", undefined, "Be careful. The customer is Dr. J. Lee. Be brief."],
  ["Think first.\nToday is {{date}}", undefined, "Think first.\nToday is 2026-03-01"],
  [
    "{{date}}, for {{name}}.",
    "Sort the ticket. The customer is {{name}}. Be brief.\nToday is {{date}}",
    "2026-03-01, for Dr. J. Lee.",
  ],
  ["Write \\{{name}}.", undefined, "Write {{name}}."],
])("%j gets what its slots held", (template, old, filled) => {
  expect(fillSlots(template, RECORDED, old)).toBe(filled);
});

test.each(["The date: {{date}}", "{{date}} is the day."])("nothing is guessed for %j", (template) => {
  expect(() => fillSlots(template, RECORDED)).toThrow("Nothing shows what {{date}} held");
});
