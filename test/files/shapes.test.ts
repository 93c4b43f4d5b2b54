import { expect, test } from "vitest";
import { evaluate } from "../../src/index.js";
import { readLabelled } from "../../src/node.js";
import { fixture, write } from "../support/files.js";
import { cli } from "../support/programs.js";
import { serve } from "../support/serve-for-test.js";
import { leaning } from "../support/server.js";

async function load(content, options) {
  const notices = [];
  const text = typeof content === "string" ? content : JSON.stringify(content);
  const rows = await readLabelled(write("data.txt", text), { ...options, onNotice: (notice) => notices.push(notice) });
  return { row: rows[0], rows, notices: notices.join("\n") };
}

test.each([
  [{ user_input: "Who?", retrieved_contexts: ["Ann left.", "Bob stayed."], response: "Bob", reference: "Ann" }],
  ["question,contexts,ground_truths\nWho?,\"['Ann left.', 'Bob stayed.']\",['Ann']\n"],
  [{ question: "Who?", context: "Ann left.\n\nBob stayed.", answers: { text: ["Ann"], answer_start: [0] } }],
  [
    "question,context,answers\nWho?,\"Ann left.\n\nBob stayed.\",\"{'text': array(['Ann'], dtype=object), 'answer_start': array([0], dtype=int32)}\"\n",
  ],
])("ragas and SQuAD: %j", async (content) => {
  expect((await load(content)).row).toMatchObject({
    question: "Who?",
    context: "Ann left.\n\nBob stayed.",
    expected: { right: ["Ann"] },
  });
});

test.each([
  ['[\'it\\\'s\', ""b, c""]', ["it's", "b, c"]],
  ["['x' 'y'\n 'z']", ["x", "y", "z"]],
  ["[1.5 20 -3]", ["1.5", "20", "-3"]],
  ["('x', 'y')", ["x", "y"]],
  ["[np.str_('caf\\xe9'), np.str_('y')]", ["café", "y"]],
  ["(a) x|(b) y", ["(a) x", "(b) y"]],
])("the cell %j holds choices", async (cell, choices) => {
  expect((await load(`question,choices\nWhich?,"${cell}"\n`)).row.choices).toEqual(choices);
});

test.each([
  ["question,choices\nWhich?,[0 1 ... 8 9]\n", /shortened/],
  [{ question: "Who?", answer: { start: 1 } }, /item 1: .*object with no text/],
  [{ messages: [{ role: "user", content: [{ type: "image_url" }] }] }, /more than text/],
])("%j is refused", (content, message) => expect(load(content)).rejects.toThrow(message));

test("OpenAI's fine-tuning and batch files", async () => {
  const asked = [
    { role: "system", content: "Be brief." },
    { role: "user", content: "Who?" },
  ];
  const parts = [
    { role: "developer", content: "Be brief." },
    { role: "user", content: [{ type: "text", text: "Who?" }] },
  ];
  expect((await load({ messages: [...asked, { role: "assistant", content: "Ann" }] })).row).toMatchObject({
    messages: asked,
    expected: { right: ["Ann"] },
  });
  expect((await load({ messages: [{ role: " User", content: "Who?" }] })).row.messages).toEqual([asked[1]]);
  await expect(load({ messages: [{ role: "usr", content: "Who?" }] })).rejects.toThrow('the role "usr"');
  for (const body of [
    { model: "m", messages: parts },
    { model: "m", instructions: "Be brief.", input: "Who?" },
  ])
    expect((await load([{ custom_id: "1", method: "POST", url: "/v1/x", body }])).row.messages).toEqual(asked);
});

test.each(["snappy", "zstd"])("Parquet, as pyarrow writes it with %s", async (codec) => {
  expect(await readLabelled(fixture(`quiz-${codec}.parquet`), { groupBy: "id" })).toEqual([
    {
      question: "Is the café open?",
      choices: ["Yes", "No"],
      expected: { right: ["No"] },
      place: "row 1",
      group: "9007199254740993",
    },
    {
      question: "Which is a fish?",
      choices: ["Eel", "Whale", "Bat"],
      expected: { right: ["Eel"] },
      place: "row 2",
      group: "2",
    },
  ]);
});

test.each([
  ["article,question,answer\nAnn left.,Who?,Ann\n", /"article".*`contextColumn`/],
  [`notes,question,answer\n${"Ann left. ".repeat(40)},Who?,Ann\n`, /"notes".*`contextColumn`/],
  ["question,distractor1,distractor2,answer\nWho?,Bob,Eve,Ann\n", /"distractor1", "distractor2".*`choicesColumns`/],
  ["id,question,answer\n1,Who?,Ann\n", /not used: id\.$/],
  ["question,answer,id\nWho?,Ann,1\nWhy?,So\n", /fewer cells than its header in row 3/],
])("a notice names what is left out of %#", async (content, notice) =>
  expect((await load(content)).notices).toMatch(notice),
);

test("score passes other columns through, and warns of one that looks like a passage", async () => {
  const server = await serve(leaning);
  const { stderr } = await cli(["score", "-", "--labels", "red,blue", ...server.flags], {
    input: "id,story,question\n1,Long ago,It leans red by 0.8\n",
  });
  expect(stderr.match(/^warning.*/gm)).toEqual([expect.stringMatching(/"story".*--context-column/)]);
});

test("labels in several spellings are one label", async () => {
  const { row, notices } = await load("text,label\na,bravo\nb,Bravo\nc,bravo\nd,caf\u00e9\ne,cafe\u0301\nf,café.\n");
  expect([row.choices, notices]).toEqual([["bravo", "café"], expect.stringContaining('"bravo" and "Bravo"')]);
});

test.each([
  ["4.0", "4", true],
  ["25", "$25", true],
  ["1200", "1,200 metres", true],
  ["True", "Yes", true],
  ["3.10", "3.1", false],
  ["7", "007", false],
  ["4", "4 million", false],
  ["False", "Maybe", false],
])("as free text, the key %j and the answer %j: %s", async (expected, reply, correct) => {
  const run = await evaluate([{ question: "?", expected }], {
    model: () => `Answer: ${reply}`,
    method: "sampling",
    n: 1,
  });
  expect(run.rows[0].outcomes[0][0].correct).toBe(correct);
});

test("for claims, a response is the given answer, a verdict is the key, and a lost passage stays empty", async () => {
  const path = write("in.csv", "question,context,response,answer,supported\nWhen?,,In 1931.,1931,yes\n");
  expect(await readLabelled(path, { claims: true })).toMatchObject([
    { context: "", answer: "In 1931.", expected: { right: ["yes"] } },
  ]);
  const [plain] = await readLabelled(path);
  expect([plain.context, plain.answer, plain.expected]).toEqual([undefined, undefined, { right: ["1931"] }]);
});
