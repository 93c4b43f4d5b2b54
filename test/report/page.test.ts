// biome-ignore-all lint/performance/useDomNodeTextContent: these tests read what a person sees
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { evaluate } from "../../src/index.js";
import { choicePage } from "../../src/report/choice.js";
import { reportPage } from "../../src/report/page.js";
import { read, scratch, write } from "../support/files.js";
import { byLeaning, byWeights, scripted } from "../support/models.js";
import { cli, findProgram } from "../support/programs.js";
import { serve } from "../support/serve-for-test.js";
import { leaning } from "../support/server.js";
import { allRight, choices, madeRun, refusing, rowsOf, runOf, times } from "./support.js";

test("eval --redact writes no question, answer or label, and names the run as holding them", async () => {
  const [server, output] = [await serve(leaning), join(scratch(), "page.html")];
  const input = write("in.csv", `text,label\n${rowsOf(12).map(Object.values).join("\n")}\n`);
  const { stderr } = await cli(["eval", input, "--method", "single", "--redact", "-o", output, ...server.flags]);
  expect(stderr).toMatch(/page.run.json holds every question/);
  expect(read(output)).toMatch(/label 3/);
  expect(read(output)).not.toMatch(/Item \d|scarlet|emerald|cobalt/);
});

describe.skipIf(!findProgram("chromium"))("in Chromium", () => {
  // Starting a tab is slow, so the tests share one.
  let browser;
  let page;
  let compared;
  beforeAll(async () => {
    const args = ["--disable-background-networking", "--disable-component-update"];
    browser = await chromium.launch({ executablePath: findProgram("chromium"), args });
    page = await browser.newPage({ offline: true });
    compared = reportPage(await runOf(rowsOf(24), { methods: ["single", "auto", "cape"] }));
  });
  afterAll(() => browser.close());

  async function show(source, width = 1000, media = "screen") {
    await Promise.all([page.setViewportSize({ width, height: 740 }), page.emulateMedia({ media })]);
    await page.setContent(source);
  }
  const open = async (run, options) => show(reportPage(await run, options));
  const visit = (source) => page.goto(pathToFileURL(write("page.html", source)).href);
  const textsOf = (selector) =>
    page.evaluate(
      (all) => [...document.querySelectorAll(all)].map((one) => one.innerText ?? one.textContent),
      selector,
    );
  const textOf = async (selector) => (await textsOf(selector)).join("\n");
  /** The threshold and the sentence at each of the slider's stops. */
  const slide = () =>
    page.evaluate(() => {
      const slider = document.querySelector("input");
      return Array.from({ length: Number(slider.max) + 1 }, (_, stop) => {
        slider.value = stop;
        slider.dispatchEvent(new Event("input"));
        return [".threshold", "output"].map((selector) => document.querySelector(selector).innerText);
      });
    });
  /** What sticks out of the page, or has to be scrolled by itself. */
  const cutOff = () =>
    page.evaluate(() =>
      [...document.querySelectorAll("table, th, td, figure, svg")]
        .filter(
          (one) =>
            one.scrollWidth > one.clientWidth + 1 ||
            one.parentElement?.scrollHeight > one.parentElement?.clientHeight + 1 ||
            one.getBoundingClientRect().right > innerWidth,
        )
        .map((one) => one.textContent.slice(0, 40))
        .concat(document.documentElement.scrollWidth > innerWidth ? "the page" : []),
    );

  test("a row with no answer passes at no stop", async () => {
    await open(runOf(rowsOf(60), { model: refusing() }));
    expect(await slide()).toEqual([
      ["50%", "36 of 60 rows pass (60.0%), and 9 of those are wrong (25.0%). The other 24 go to a person."],
      ["90%", "27 of 60 rows pass (45.0%), and 0 of those are wrong (0.0%). The other 33 go to a person."],
    ]);
    expect(await textOf("h1")).toMatch(/^40% of the questions got no answer/);
    await open(runOf(rowsOf(4), { model: scripted(() => "") }));
    expect(await textOf("body")).toMatch(/It gave no answer, so no row passes/);
    expect(await textOf("body")).not.toMatch(/Every answer|No answer.*was wrong|\d of \d replies/);
  });

  test("among many confidences, each stop counts for the threshold that it shows, and the round ones are stops", async () => {
    const confidences = times(997, (row) => 0.3 + (0.7 * row) / 997);
    await open(madeRun(997, { tool: (row) => ({ confidence: confidences[row], correct: row % 3 > 0 }) }));
    const stops = await slide();
    const passing = (text) => confidences.filter((one) => one >= Number(`${Number.parseFloat(text)}e-2`)).length;
    expect(stops.map(([, said]) => Number.parseInt(said, 10))).toEqual(stops.map(([shown]) => passing(shown)));
    expect(stops.map(([shown]) => shown)).toEqual(expect.arrayContaining(["80%", "90%", "95%"]));
  });

  test("the slider steps through the confidences that occur, and one row is singular", async () => {
    await open(madeRun(3, { tool: (row) => ({ confidence: [0.991, 0.995, 0.999][row], correct: row < 2 }) }));
    expect(await slide()).toEqual([
      ["99%", "3 of 3 rows pass (100.0%), and 1 of those is wrong (33.3%). None goes to a person."],
      ["99.5%", "2 of 3 rows pass (66.7%), and 1 of those is wrong (50.0%). The other one goes to a person."],
      ["99.9%", "1 of 3 rows passes (33.3%), and 1 of those is wrong (100.0%). The other 2 go to a person."],
    ]);
  });

  test("without its script, the page gives the figures of the first position", async () => {
    const shown = () => textsOf(".threshold, output, td, .steps .current");
    await show(compared);
    const withScript = await shown();
    await show(compared.replace(/<script>[\s\S]*<\/script>/, ""));
    expect(await shown()).toEqual(withScript);
    expect(await textOf("output")).toMatch(/^18 of 24 rows pass \(75.0%\), and 0 of those/);
    expect(await page.locator("input").first().isVisible()).toBe(false);
  });

  test("warnings and a change of model are shown, and redacting leaves out their messages", async () => {
    const model = scripted((prompt) => ({
      ...byLeaning(prompt),
      servedBy: /Item [0-3] /.test(prompt) ? "m-1" : "m-2",
    }));
    const run = {
      ...(await runOf(rowsOf(8), { model })),
      warnings: [{ code: "mixed-units", message: "It was 7 kg." }],
    };
    await open(run);
    expect(await textOf("aside")).toMatch(/The model changed.*m-1 and m-2[\s\S]*mixed-units It was 7 kg/);
    expect(reportPage(run, { redact: true })).toMatch(/m-1 and m-2[\s\S]*mixed-units/);
    expect(reportPage(run, { redact: true })).not.toContain("7 kg");
  });

  test("a redacted page says so, and a label has one number under every method", async () => {
    const labelOf = (row) => (row < 5 ? "rare" : "common");
    const missing = (label) => (row) => ({ confidence: 0.9, correct: labelOf(row) !== label });
    const run = madeRun(20, { a: missing("rare"), b: missing("common") }, (row) => ({ expected: labelOf(row) }));
    await open(run, { redact: true });
    const rows = (await textsOf("[data-method] tbody tr")).map((row) => row.split("\t").slice(0, 2).join(": "));
    expect(rows).toEqual(["label 1: 5", "label 2: 15", "label 2: 15", "label 1: 5"]);
    expect(await textOf("body")).toContain("This page is redacted");
  });

  test("on a phone or a tablet, each figure is whole and stands by its names", async () => {
    const models = ["openai:gpt-4.1-mini-2025-04-14", "anthropic:claude-3-5-haiku-20241022"];
    const setup = {
      kind: "panel",
      models,
      calls: 2,
      cost: 0.001,
      passes: 0.5,
      accuracy: 0.9,
      meanRisk: 0.1,
      flags: "-m a",
    };
    const choice = choicePage({ rows: 200, failedRows: 0, labelled: true, maxError: 0.05, setups: [setup] });
    const names = ["stated", "single", "auto", "cape", "semantic-entropy", "self-consistency (6)"];
    const method = (index) => (row) => ({
      confidence: (row % 10) / 10,
      correct: row % 7 > index,
      cost: { calls: 2, tokens: 900 },
    });
    const six = madeRun(60, Object.fromEntries(names.map((name, index) => [name, method(index)])), (row) => ({
      expected: `label ${row % 25}`,
    }));
    for (const source of [choice, reportPage(six).replaceAll("<details", "<details open")]) {
      await show(source);
      for (const width of [900, 740, 390]) {
        await page.setViewportSize({ width, height: 740 });
        expect([width, await cutOff()]).toEqual([width, []]);
      }
      const unnamed = await page.evaluate(
        () =>
          [...document.querySelectorAll("td")].filter((cell) => {
            const title = cell.closest("table").rows[0].cells[cell.cellIndex];
            return !title.checkVisibility() && getComputedStyle(cell, "::before").content !== `"${title.textContent}"`;
          }).length,
      );
      expect(unnamed).toBe(0);
    }
  });

  test("on paper, mistakes are whole, nothing is cut off, and the charts' text has 8 points or more", async () => {
    await show(compared.replace(/<script>[\s\S]*<\/script>/, ""), 718, "print");
    expect(await cutOff()).toEqual([]);
    const smallest = await page.evaluate(() =>
      Math.min(
        ...[...document.querySelectorAll("svg text")].map(
          (text) => Number.parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a * 0.75,
        ),
      ),
    );
    expect(smallest).toBeGreaterThanOrEqual(8);
    expect((await textsOf("details"))[0]).toMatch(
      /Item 0 leans scarlet[\s\S]*Answered: scarlet\s+Right answer: emerald/,
    );
  });

  test("where a table or a chart has nothing to show, a line says why", async () => {
    await open(runOf(allRight(12), { methods: ["single", "auto"] }));
    const text = await textOf("body");
    expect(text).toMatch(/auto has no wrong answer, so it has no AUROC and no confidence if wrong/);
    expect(text).toMatch(/Every answer is right, so these charts can't show/);
    expect(text).toMatch(/no table by label, because every row has the same label/);
    expect(text).toMatch(/No answer was wrong/);
    expect(text).toMatch(/too few rows/);
    expect(text).not.toMatch(/no clear difference/);
    expect((await textsOf("svg text")).filter((tick) => /^0\.?0{4}/.test(tick))).toEqual([]);
    const free = times(6, (index) => ({ question: `Name ${index}?`, expected: `name ${index}` }));
    expect(reportPage(await evaluate(free, { model: () => "name 1", method: "sampling" }))).toMatch(
      /no table by label, because the rows have 6 different right answers/,
    );
  });

  test("a list that is cut short says of how many", async () => {
    await open(madeRun(100, { tool: (row) => ({ confidence: row < 68 ? 1 : 0.5, correct: row >= 70 }) }));
    expect(await textOf("body")).toMatch(/The most confident mistakes \(10 of 70\)\s+68 mistakes tie at 100%/);
  });

  test("long labels wrap, and right-to-left text runs that way, apart from its percentage", async () => {
    const labels = [`${"a very long label ".repeat(12)}end`, "שאלה על החשבון?"];
    const rows = times(8, (index) => ({ question: `מה קרה? ${index}`, expected: labels[index % 2] }));
    const model = scripted((prompt) => byWeights(prompt, { [labels[0]]: 1, [labels[1]]: 3 }));
    await show(reportPage(await runOf(rows, { model, choices: labels })), 390);
    const directions = await page.evaluate(() =>
      [...document.querySelector("[data-method] tbody").rows].map(({ cells }) => getComputedStyle(cells[0]).direction),
    );
    expect([directions, await cutOff()]).toEqual([["ltr", "rtl"], []]);
    expect(await page.evaluate(() => document.querySelector("li bdi").textContent)).toBe(labels[1]);
  });

  test("it lists the commonest corrections, and explains its terms", async () => {
    await open(runOf(rowsOf(28)));
    // Rows 0, 12 and 24 are emerald, and are taken for scarlet.
    expect((await textsOf(".corrections li"))[0]).toMatch(/^scarlet became emerald on 3 rows\s+Item 0 leans scarlet/);
    expect(await textsOf("dt")).toEqual(expect.arrayContaining(["Mean risk", "ECE floor"]));
  });

  test("from a file, it works offline and by keyboard, text stays text, and Back keeps the slider true", async () => {
    const HOSTILE = "</script><script>window.ran = true</script><img src=x onerror='window.ran = true'>";
    const rows = rowsOf(8).map((row) => ({
      ...row,
      question: `${HOSTILE} ${row.question}`,
      group: row.expected + HOSTILE,
    }));
    const model = scripted((prompt) => ({ ...byLeaning(prompt), text: `Reply ${HOSTILE}` }));
    const requests = [];
    page.on("request", (request) => requests.push(request.url()));
    const run = await evaluate(rows, { model, choices, runs: 2 });
    expect(reportPage(run, { redact: true })).not.toMatch(/Item \d|Reply &|window\.ran/);
    await visit(reportPage(run));
    const marker = () => page.locator(".steps .current").getAttribute("cx");
    const before = await marker();
    await page.getByRole("slider").press("Home");
    expect(Number(await marker())).toBeGreaterThan(Number(before));
    await page.locator("summary").first().press("Enter");
    expect((await textsOf("details[open] .reply"))[0]).toBe(`Reply ${HOSTILE}`);
    expect(await page.evaluate(() => [window.ran, document.images.length])).toEqual([undefined, 0]);
    expect(requests).toHaveLength(1);

    await visit("Elsewhere");
    await page.goBack();
    const starts = [/^8 of 8 rows pass/, /^6 of 8 rows pass/];
    await expect.poll(() => textOf("output")).toMatch(starts[await page.getByRole("slider").inputValue()]);
  });
});
