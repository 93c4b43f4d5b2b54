import { expect, test } from "vitest";
import { withLikely } from "../../src/review/likely.js";
import { repeatsFor } from "../../src/review/repeats.js";
import { slipsIn } from "../../src/review/slips.js";
import { apply, newState } from "../../src/review/state.js";
import { range } from "../../src/util/lists.js";
import { jsonLines, openReview, TEAMS, tickets } from "../review/support.js";
import { parseLines, read } from "../support/files.js";

const rows = tickets(300);
const gold = (index) => rows[index].gold;
const another = (index) => TEAMS.find((team) => team !== gold(index));
const open = (options, input = jsonLines(rows)) =>
  openReview(input, { maxError: 0.05, repeats: true, similar: false, ...options });
const isRepeat = ({ review }, { row, settle }) => review.state.labels.has(row.index) && !settle;

test("a few rows come again, later and unmarked, and the closing sentence says how they went", async () => {
  const opened = await open();
  const views = await opened.label(gold);
  const order = views.map(({ row }) => row.index);
  const again = range(order.length).filter((place) => order.indexOf(order[place]) < place);
  for (const place of again) {
    const first = order.indexOf(order[place]);
    expect([views[place].row, Object.keys(views[place])]).toEqual([views[first].row, Object.keys(views[first])]);
    expect(place - first).toBeGreaterThan(5);
  }
  const { repeats, summary, read } = opened.session.outcome;
  expect([read + again.length, repeats.asked]).toEqual([views.length, Math.floor(read / 10)]);
  expect(summary).toMatch(new RegExp(`count as right. ${repeats.asked} of ${repeats.asked} repeats agreed.$`));
});

test("a difference is settled by a label, outlasts an undo and a restart, and brings more repeats", async () => {
  const input = jsonLines(rows);
  const first = await open({}, input);
  await first.label(gold, (view) => isRepeat(first, view));
  const { index } = (await first.view()).row;
  await first.session.act({ type: "label", row: index, answer: another(index) });
  first.close();
  const opened = await open({}, input);
  expect(await opened.view()).toMatchObject({
    row: { index },
    settle: [{ text: gold(index) }, { text: another(index) }],
  });
  await opened.session.act({ type: "undo", row: index });
  await opened.label(gold);
  const { repeats, read, certified } = opened.session.outcome;
  expect([certified, repeats.asked - repeats.agreed, repeats.asked > read / 5]).toEqual([true, 1, true]);
  expect(repeats.confusions).toEqual([{ labels: [gold(index), another(index)].sort(), count: 1 }]);
});

test.each([{}, { maxError: undefined, goal: { minRecall: { billing: 0.98 }, certainty: 0.9 } }])(
  "people who differ on every repeat are never certified, with %o",
  async (options) => {
    const opened = await open(options, jsonLines(rows.slice(0, 120)));
    const views = await opened.label((index, view) => (isRepeat(opened, view) ? another(index) : gold(index)));
    const warned = views.findIndex(({ warnings }) => /differed in .* billing or/.test(warnings.join()));
    expect(warned).toBeGreaterThan(0);
    expect(warned).toBeLessThan(50);
    expect(opened.session.outcome).toMatchObject({ certified: false, summary: expect.stringMatching(/slips count/) });
  },
);

test("a form that settles a difference keeps the corrections that both answers made", async () => {
  const forms = range(30).map((count) => ({ question: `Order ${count}`, answer: { item: "wrong", count } }));
  const { label, view, review } = await open({}, jsonLines(forms));
  await label(
    (index) => ({ item: "lamp", count: review.state.labels.has(index) ? -1 : index }),
    ({ settle }) => settle,
  );
  const { row, settle } = await view();
  expect([row.earlier, settle[1].text]).toEqual([{ item: "lamp", count: row.index }, "count: -1"]);
});

test("in a team, a repeat is for another person", async () => {
  const { session, review } = await open({ reviewers: ["ann", "bob"] });
  for (let turn = 0; !session.isFinished; turn++) {
    const name = turn % 4 ? "ann" : "bob";
    await session.ready();
    const { row } = session.view(name);
    if (row) await session.act({ type: "label", row: row.index, answer: gold(row.index) }, name);
  }
  const pairs = [...review.state.seconds.values()].map(({ first, second }) => first.reviewer === second.reviewer);
  expect([pairs.length > 5, pairs.includes(true)]).toEqual([true, false]);
});

function stateWith(...events) {
  const state = newState();
  const full = (event) => (event.key ? { by: "person", time: "now", answer: event.key, ...event } : event);
  for (const event of events.flat()) apply(state, full(event), (_, first, second) => first.key === second.key);
  return state;
}
const labels = (count) => range(count).map((row) => ({ type: "label", row, key: "a" }));

test("the slips to allow for follow from the exact limit on the share that differs", () => {
  const seconds = range(100).map((row) => ({ type: "second", row, key: row < 4 ? "b" : "a" }));
  // There are 200 answers in the repeats, and 906 at risk. SciPy: hypergeom.cdf(4, 1106, marked, 200) > 0.1 up to 41.
  const rate = (1 - Math.sqrt(1 - 2 * 0.04)) / 2;
  expect(slipsIn(stateWith(labels(1000), seconds), 0.9)).toBe(Math.round((41 - 4) / (1 - rate)));
  const looks = seconds.map((one) => ({ ...one, isLook: true }));
  expect(slipsIn(stateWith(labels(1000), looks), 0.9)).toBe(0);
});

test("the labels that the learner finds least likely get a second look", () => {
  const ofA = Float64Array.from(range(100), (row) => ({ 3: 0.015, 7: 0.001, 9: 0.019, 11: 0.3 })[row] ?? 0.9);
  const beliefs = {
    answers: range(100).map(() => "b"),
    chanceOf: (key) => ofA.map((one) => (key === "a" ? one : 1 - one)),
  };
  const freeze = withLikely({ type: "step", rows: [], order: [] }, beliefs, new Map([[0, "a"]]));
  const asked = range(10).map((row) => ({ type: "second", row: 50 + row, key: "a" }));
  const repeats = repeatsFor({ ids: range(100).map(String), salt: "" }, { maxError: 0.5, certainty: 0.9 });
  expect(repeats.due(stateWith(freeze, labels(100), asked), {})).toEqual({ repeats: [], looks: [7, 3] });
});

test("a sample is asked once, and a note on an unsure row reaches the output", async () => {
  const opened = await open(
    { maxError: undefined },
    jsonLines(rows.slice(0, 30).map((row) => ({ ...row, expected: "" }))),
  );
  const { index } = (await opened.view()).row;
  await opened.session.act({ type: "label", row: index, answer: null, note: " Two requests in one " });
  expect(await opened.label(gold)).toHaveLength(29);
  const noted = parseLines(read(opened.output)).filter((row) => row.howsure_note);
  expect(noted).toMatchObject([
    { ...rows[index], howsure_answered_by: "skipped", howsure_note: "Two requests in one" },
  ]);
  expect(opened.session.answers("two REQUESTS", 9)).toMatchObject([{ row: index, verdict: "skipped" }]);
  await opened.session.act({ type: "unskip" });
  expect(await opened.view()).toMatchObject({ row: { index }, note: "Two requests in one" });
});

test("among many labels a few likely ones are offered in the list's order, and never in a random draw or among its rows", async () => {
  const many = tickets(300, { labels: range(12).map((place) => `label ${String.fromCharCode(97 + place)}`) });
  const opened = await open({}, jsonLines(many));
  const views = await opened.label((index) => many[index].gold);
  const drawn = views.filter(({ row, phase }) => phase === "check" || opened.review.drawOf(row.index));
  expect([drawn.length > 30, drawn.filter(({ row }) => row.likely)]).toEqual([true, []]);
  const others = views.filter((view) => !drawn.includes(view)).map(({ row }) => row);
  expect(others.length).toBeGreaterThan(10);
  for (const { likely, index } of others) {
    expect([likely.length > 2, likely]).toEqual([true, likely.toSorted()]);
    expect(likely).toContain(many[index].answer);
  }
});

test("one skip too many ends it at once, and nothing is estimated before the first ranking", async () => {
  const opened = await open({ maxError: 0.01 });
  const views = await opened.label(() => null);
  expect(views.map(({ left }) => left)).toEqual(Array(4).fill(undefined));
  expect(opened.session.outcome).toMatchObject({ certified: false, summary: expect.stringMatching(/only 3 rows may/) });
});
