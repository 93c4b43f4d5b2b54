import { chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { GLANCE_MS } from "../../src/page/browser/unseen.js";
import { servePage } from "../../src/page/server.js";
import { jsonLines, openReview } from "../review/support.js";
import { parseLines, read, scratch } from "../support/files.js";
import { findProgram } from "../support/programs.js";

export const flagged = (rows) => rows.map((row) => ({ ...row, howsure_decision: "review" }));

/** Starts Chromium for the tests of one `describe`. */
export function inChromium() {
  let browser;
  beforeAll(async () => {
    const args = ["--disable-background-networking", "--disable-component-update"];
    browser = await chromium.launch({ executablePath: findProgram("chromium"), args });
  });
  afterAll(() => browser.close());

  async function visit(address, { width = 1366, height = 650, glance = 0, ...device } = {}) {
    const page = await browser.newPage({ viewport: { width, height }, ...device });
    const faults = [];
    page.on("pageerror", ({ message }) => faults.push(message));
    const isOutside = (url) => url.startsWith("http") && !url.startsWith(address);
    page.on("request", (request) => isOutside(request.url()) && faults.push(request.url()));
    onTestFinished(async () => {
      await page.close();
      expect(faults).toEqual([]);
    });
    // A test needs no time to read a row.
    await page.addInitScript(
      ([usual, own]) => {
        const { setTimeout: later } = window;
        window.setTimeout = (work, ms) => later(work, ms === usual ? own : ms);
      },
      [GLANCE_MS, glance],
    );
    await page.goto(address);
    /** The row on the screen once it is another than `before` and takes keys, or undefined at the end. */
    async function row(before = -1) {
      // This looks at every frame, where waiting for a selector looks twice a second.
      const shown = await page.waitForFunction((selector) => {
        const found = document.querySelector(selector);
        return found && [found.dataset.row];
      }, `.row[aria-busy=false]:not([data-row="${before}"]), .done`);
      const [index] = await shown.jsonValue();
      return index && Number(index);
    }
    async function press(...keys) {
      for (const key of keys) await page.keyboard.press(key);
    }
    return { page, row, press, type: (text) => page.keyboard.type(text) };
  }

  async function serve(rows, options, folder = scratch()) {
    const review = await openReview(jsonLines(rows, folder), options);
    const { address, close } = await servePage(review.session);
    onTestFinished(close);
    const final = () => parseLines(read(review.output)).map((one) => one.howsure_final_answer);
    return { address, final, review, ...(await visit(address, options?.screen)) };
  }
  return { visit, serve };
}
