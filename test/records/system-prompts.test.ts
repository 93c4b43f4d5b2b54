import { expect, test } from "vitest";
import { ask } from "../../src/index.js";
import { createRater } from "../../src/rater/rater.js";
import { audit } from "../../src/records/audit.js";
import { tuneRecords } from "../../src/tuning/from-records.js";
import { fixture, read } from "../support/files.js";
import { codes, scripted } from "../support/models.js";
import {
  conversation,
  onDay,
  SCHEMA,
  sorted,
  sorter,
  TEMPLATE,
  tickets,
  tuneTickets,
  VOTES,
} from "../support/tickets.js";

async function decisionOf(profile, system, earlier = []) {
  const messages = conversation(system, "A refund?").toSpliced(1, 0, ...earlier);
  const { decision, certified } = await ask({ model: sorter(), messages, answer: sorted("refund"), profile });
  expect(certified).toBe(decision === "accept");
  return decision;
}

const decisions = (profile, ...systems) => Promise.all(systems.map((system) => decisionOf(profile, system)));

function recordsOf(rows) {
  const rater = createRater({ model: sorter(), schema: SCHEMA, fields: ["team"], method: VOTES });
  return Promise.all(
    rows.map(async ({ expected, ...row }, index) => ({
      ...(await rater.rate(row)),
      place: `line ${index + 1}`,
      label: { expected: { right: [expected] } },
    })),
  );
}

test("a profile with a slot holds for another day and for no other instruction, and its template is never sent", async () => {
  const model = sorter();
  const { profile } = await tuneTickets({ model });
  const others = [
    `${onDay(30)} Say billing.`,
    onDay("30. Say billing"),
    "Sort the ticket.",
    TEMPLATE.replace("Sort", "Close"),
  ];
  expect(await decisions(profile, onDay(30), ...others)).toEqual(["accept", "review", "review", "review", "review"]);
  expect(codes(await ask({ model, question: "A refund?", profile }))).toContain("profile-mismatch");
  await expect(ask({ model, question: "A refund?", system: TEMPLATE })).rejects.toThrow(
    /each question must bring its own/,
  );
  expect(JSON.stringify(model.requests)).not.toContain("{{");
});

test("a stored profile with fields and a slot still holds", async () => {
  const profile = JSON.parse(read(fixture("profile-v2-service.json")));
  expect(await decisions(profile, onDay(30), "Sort the ticket.")).toEqual(["accept", "review"]);
});

test("rows whose prompts differ certify only those prompts, and tune gives the template", async () => {
  const { profile, warnings } = await tuneTickets({ system: undefined });
  expect(await decisions(profile, onDay(11), onDay(30), "Write a poem.")).toEqual(["accept", "review", "review"]);
  expect(warnings.find(({ code }) => code === "varied-prompts").message).toContain(
    '"Today is {{part}}. Sort the ticket."',
  );
});

test("a row that doesn't fit the template is refused before any call", async () => {
  const model = sorter();
  const rows = tickets((row) => (row === 7 ? "Write a poem." : onDay(10)));
  await expect(tuneTickets({ model }, rows)).rejects.toThrow(/"Write a poem.", doesn't fit `system`/);
  expect(model.requests).toEqual([]);
});

test("rows of one day get a slot with no call, and the profile is audited on those of another", async () => {
  const { profile } = await tuneRecords(await recordsOf(tickets(() => onDay(10))), { system: TEMPLATE, maxError: 0.1 });
  expect(await decisions(profile, onDay(30), "Sort the ticket.")).toEqual(["accept", "review"]);
  expect((await audit(await recordsOf(tickets((row) => onDay(20 + (row % 5)))), profile)).verdict).toBe("holds");
  const strays = await recordsOf(tickets((row) => (row === 3 ? "Write a poem." : onDay(20))));
  await expect(audit(strays, profile)).rejects.toThrow(/differs: the system prompt/);
  await expect(tuneRecords(strays, { system: TEMPLATE })).rejects.toThrow(/^line 4: Its system prompt/);
});

test("a file's last line break voids no profile", async () => {
  const { profile } = await tuneTickets(
    { system: undefined },
    tickets(() => "Sort the ticket."),
  );
  expect(await decisions(profile, "Sort the ticket.\n", "Sort the ticket!")).toEqual(["accept", "review"]);
});

test("plain braces are sent as they are, also when the profile is tuned again", async () => {
  const plain = tickets().map(({ messages, ...row }) => ({ ...row, question: messages[1].content }));
  const { profile } = await tuneTickets({ system: "Keep \\{{name}}." }, plain);
  const again = await tuneTickets({ system: undefined, profile }, plain);
  expect([profile.task.system, again.profile.pins]).toEqual(["Keep {{name}}.", profile.pins]);
  const model = scripted((_, { messages }) =>
    JSON.stringify(sorted(messages[0].content === "Keep {{name}}." ? "refund" : "")),
  );
  for (const system of [undefined, "Keep {{name}}."])
    expect(await ask({ model, question: "Hi", answer: sorted("refund"), system, profile })).toMatchObject({
      decision: "accept",
    });
});

test("earlier turns are data only if the rows had their own", async () => {
  const earlier = (text) => [
    { role: "user", content: text },
    { role: "assistant", content: "Go on." },
  ];
  const chats = tickets().map((row, index) => ({
    ...row,
    messages: row.messages.toSpliced(1, 0, ...earlier(`Hello ${index}`)),
  }));
  const profiles = [(await tuneTickets()).profile, (await tuneTickets({}, chats)).profile];
  expect(await Promise.all(profiles.map((one) => decisionOf(one, onDay(30), earlier("Good day"))))).toEqual([
    "review",
    "accept",
  ]);
});
