import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { evaluate } from "../../src/index.js";
import { reportPage } from "../../src/node.js";
import { scratch, write } from "../support/files.js";
import { byLeaning, byWeights, scripted } from "../support/models.js";
import { cli, findProgram } from "../support/programs.js";
import { serve } from "../support/serve-for-test.js";
import { leaning } from "../support/server.js";

const choices = ["scarlet", "emerald", "cobalt"];
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
/** One row in four is doubtful and wrong: the model takes it for the label before its own. */
const rowsOf = (count, weight = (index) => (index % 4 ? 0.9 : 0.5)) =>
  times(count, (index) => ({
    question: `Item ${index} leans ${choices[index % 3]} by ${weight(index)}`,
    expected: choices[(index + (index % 4 ? 0 : 1)) % 3],
  }));
const allRight = (count) =>
  times(count, (index) => ({ question: `Item ${index} leans cobalt by 0.9`, expected: "cobalt" }));
const runOf = (rows, options) => evaluate(rows, { model: scripted(byLeaning), choices, method: "single", ...options });

describe.skipIf(!findProgram("chromium"))("the report page, in Chromium", () => {
  let browser;
  beforeAll(async () => {
    const args = ["--disable-background-networking", "--disable-component-update"];
    browser = await chromium.launch({ executablePath: findProgram("chromium"), args });
  });
  afterAll(() => browser.close());

  async function openFile(path, width = 1000) {
    const page = await browser.newPage({ viewport: { width, height: 740 }, offline: true });
    await page.goto(pathToFileURL(path).href);
    return page;
  }
  const open = async (run, width) => openFile(write("report.html", reportPage(await run)), width);
  const textOf = async (run, selector = "body") => (await open(run)).locator(selector).innerText();

  test("a redacted page holds no question, answer or label, and the run is named as holding them", async () => {
    const [server, output] = [await serve(leaning), join(scratch(), "page.html")];
    const input = write("in.csv", `text,label\n${rowsOf(24).map(Object.values).join("\n")}\n`);
    const { stderr } = await cli(["eval", input, "--method", "single,auto", "--redact", "-o", output, ...server.flags]);
    expect(stderr).toMatch(/page.run.json holds every question/);
    const source = await (await openFile(output)).content();
    expect(source).toMatch(/label 3/);
    expect(source).not.toMatch(/Item \d|scarlet|emerald|cobalt/);
  });

  test("in print, nothing is cut off or hidden behind a scroll bar", async () => {
    const page = await open(runOf(rowsOf(40), { method: undefined, methods: ["single", "auto", "cape"] }), 718);
    await page.emulateMedia({ media: "print" });
    const outside = await page.evaluate(
      () =>
        [...document.querySelectorAll("table, figure, svg")].filter(
          (one) => one.getBoundingClientRect().right > innerWidth,
        ).length,
    );
    expect([outside, await page.locator("input").first().isVisible()]).toEqual([0, false]);
    expect(await page.locator("output").first().isVisible()).toBe(true);
  });

  test("the slider steps through the confidences that occur", async () => {
    const page = await open(runOf(rowsOf(24, (index) => [0.991, 0.995, 0.999][index % 3])));
    const passing = [];
    for (const key of ["Home", "ArrowRight", "ArrowRight"]) {
      await page.getByRole("slider").press(key);
      passing.push(await page.locator("output [data-show=passed]").innerText());
    }
    expect(passing).toEqual(["24", "16", "8"]);
  });

  test("its sentence counts rows, says how many go to a person, and matches the slider after Back", async () => {
    const page = await open(runOf(rowsOf(24), { runs: 3 }));
    const sentences = [
      "24 of 24 rows pass (100.0%), and 6 of those are wrong (25.0%). The other 0 go to a person.",
      "18 of 24 rows pass (75.0%), and 0 of those are wrong (0.0%). The other 6 go to a person.",
    ];
    expect(await page.locator("output").innerText()).toBe(sentences[1]);
    await page.getByRole("slider").press("Home");
    await page.goto(pathToFileURL(write("other.html", "Elsewhere")).href);
    await page.goBack();
    expect(await page.locator("output").innerText()).toBe(sentences[await page.getByRole("slider").inputValue()]);
  });

  test("what it says is true of refusals, of one mistake in many and of a few rows", async () => {
    const refusing = scripted((prompt) => (prompt.includes("Item 3 ") ? "" : byLeaning(prompt)));
    const text = await textOf(runOf(allRight(250), { model: refusing }));
    expect(text).toMatch(/99.6% of the answers are right/);
    expect(text).not.toMatch(/No answer was wrong/);
    expect(await textOf(runOf(rowsOf(8)), "h1")).toMatch(/It takes at least 20 questions/);
  });

  test("the winner is compared with the runner-up", async () => {
    const biased = scripted((prompt) =>
      byWeights(prompt, { scarlet: 1, emerald: 1, cobalt: 1, [/leans (\w+)/.exec(prompt)[1]]: 2 }, 4),
    );
    const run = runOf(rowsOf(60), { model: biased, method: undefined, methods: ["single", "auto", "cape"] });
    expect(await textOf(run, "h1")).toMatch(/The best, (auto|cape), is .*better than the runner-up, (auto|cape)/);
  });

  test("where a table or a chart has nothing to show, a line says why", async () => {
    const text = await textOf(runOf(allRight(24)));
    expect(text).toMatch(/Every answer is right, so these charts can't show/);
    expect(text).toMatch(/no table by label, because every row has the same label/);
    expect(text).toMatch(/No answer was wrong/);
    const free = times(24, (index) => ({ question: `Name ${index}?`, expected: `name ${index}` }));
    expect(await textOf(evaluate(free, { model: () => "name 1", method: "sampling" }))).toMatch(/There is no table by/);
  });

  test("long labels wrap, and right-to-left text runs that way", async () => {
    const labels = [`${"a very long label ".repeat(12)}end`, "שאלה על החשבון?"];
    const rows = times(24, (index) => ({ question: `מה קרה? ${index}`, expected: labels[index % 2] }));
    const model = scripted((prompt) => byWeights(prompt, { [labels[0]]: 3, [labels[1]]: 1 }));
    const page = await open(runOf(rows, { model, choices: labels }));
    const cell = (label) =>
      page.getByRole("rowheader", { name: label }).evaluate((one) => ({
        direction: getComputedStyle(one).direction,
        isWhole: one.scrollWidth <= one.clientWidth && one.getBoundingClientRect().right < innerWidth,
      }));
    expect([await cell(labels[0]), await cell(labels[1])]).toEqual([
      { direction: "ltr", isWhole: true },
      { direction: "rtl", isWhole: true },
    ]);
  });

  test("it lists the commonest confusions, and explains its terms", async () => {
    const page = await open(runOf(rowsOf(28)));
    const confusions = page.getByRole("region", { name: "The commonest confusions" }).locator("tbody tr");
    // Rows 0, 12 and 24 are emerald, and are taken for scarlet.
    expect(await confusions.first().innerText()).toBe("emerald\tscarlet\t3");
    expect(await page.locator("dt").allInnerTexts()).toEqual(expect.arrayContaining(["Mean risk", "ECE floor"]));
  });
});
