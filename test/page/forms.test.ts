import { PDFDocument, StandardFonts } from "pdf-lib";
import { describe, expect, test } from "vitest";
import { parseLines, read, scratch, write } from "../support/files.js";
import { findProgram } from "../support/programs.js";
import { flagged, inChromium } from "./browser.js";
import { INVOICE, mixedSample } from "./examples.js";

const PHONE = { width: 360, height: 700, isMobile: true, hasTouch: true };
const rowsWith = (...answers) => flagged(answers.map((answer, index) => ({ question: `Row ${index}`, answer })));
const MANY = [...Array.from({ length: 75 }, (_, index) => `topic_${index}`), "card_arrival", "card_linking"];

describe.skipIf(!findProgram("chromium"))("a row's form, in Chromium", () => {
  const { serve } = inChromium();

  test("among numbers a key is the number itself, and one that the model never used is saved as a number", async () => {
    const { row, type, press, final } = await serve(rowsWith(0, 0, 0, 0), {
      known: { choices: ["-1", "0", "1", "2", "10"] },
    });
    for (const [index, keys] of ["2", "-1", "10", "1"].entries()) {
      expect(await row(index - 1)).toBe(index);
      await type(keys);
    }
    await press("Enter");
    await row(3);
    expect(final()).toEqual([2, -1, 10, 1]);
  });

  test("a new label may start with a digit, and an eleventh moves no key", async () => {
    const labels = [..."abcdefghij"];
    const rows = rowsWith(...labels, ...labels);
    const { page, row, type, press, review } = await serve(rows);
    await row();
    await type("/2fa");
    await press("Enter", "ArrowDown", "Enter");
    await row(0);
    await page.reload();
    await row();
    await press("2");
    await row(1);
    expect([...review.review.state.labels.values()].map(({ answer }) => answer)).toEqual(["2fa", "b"]);
  });

  test("a second Enter or click labels no row unseen", async () => {
    const { page, row, review } = await serve(rowsWith("One reply", "Another", "A third", "A fourth"), {
      screen: { glance: 350 },
    });
    await row();
    // The page does it itself, since a busy machine could take longer than any person over the next key.
    await page.evaluate(() => {
      const again = new MutationObserver(() => {
        document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
        document.querySelector(".answer .primary").click();
      });
      again.observe(document.querySelector("main"), { childList: true });
    });
    await page.keyboard.press("Enter");
    expect(await row(0)).toBe(1);
    await page.locator(".answer .primary").dispatchEvent("click", { detail: 2 });
    await page.reload();
    expect([await row(), review.review.state.labels.size]).toEqual([1, 1]);
  });

  test("among 77 labels none is marked, a likely one has a key, a typo still finds one, and the ticked ones stay in view", async () => {
    const { page, row, press, type, final, review } = await serve(rowsWith(["topic_7"]), { known: { choices: MANY } });
    const view = review.session.view.bind(review.session);
    review.session.view = (...asked) => {
      const shown = view(...asked);
      return { ...shown, row: shown.row && { ...shown.row, likely: MANY.slice(0, 3) } };
    };
    await page.locator(".likely").waitFor();
    await row();
    expect(await page.locator("[role=option][aria-selected=true], [role=option].current").count()).toBe(0);
    for (const query of ["", "topic_74", "crad linkng"]) {
      await type(query);
      await press("Enter");
    }
    await press("Alt+2");
    await page.reload();
    await row();
    expect(await page.locator(".ticked bdi").allInnerTexts()).toEqual(["topic_1", "topic_74", "card_linking"]);
    await press("Enter");
    await row(0);
    expect(final()).toEqual([["topic_1", "topic_74", "card_linking"]]);
  });

  test("fields keep the schema's order, are checked as they are typed, and outlast Ctrl+Z and a reload", async () => {
    const items = [
      { name: "rope", count: 2 },
      { name: "tent", count: 1 },
    ];
    const answer = { total: 31.5, items, date: "2024-03-18", shop: { name: "Oak" } };
    const howsure_fields = { total: { confidence: 0.4, others: [13.5] }, "items.length": { confidence: 1 } };
    const context = "Oak, 18 March 2024. Deposit 13.50. 2 rope, 1 tent. Cash 31.50. Total 13.50. Gift: lamp";
    const rows = flagged(
      [0, 1].map((id) => ({ id: `r-${id}`, question: "Extract it", context, answer, howsure_fields })),
    );
    const { page, row, press, type, final } = await serve(rows, {
      known: { type: "json", schema: INVOICE },
      screen: { height: 500 },
    });
    const field = (name) => page.getByLabel(name, { exact: true });
    await row();
    // The form opens at its doubtful field, and what is out of sight above it must pass the screen first.
    expect(await page.locator(".fields").evaluate(({ scrollTop }) => scrollTop)).toBeGreaterThan(24);
    await press("Enter");
    await page.getByRole("button", { name: "All are right" }).waitFor();
    expect(await row()).toBe(0);
    await page.setViewportSize({ width: 1366, height: 900 });
    await press("Enter");
    await row(0);
    expect(await page.locator(".field label, .items th").allInnerTexts()).toEqual([
      "name",
      "date",
      "name",
      "count",
      "total",
    ]);
    expect(await page.locator(".row").innerText()).toMatch(/r-1/);
    expect(await page.locator(".fields").innerText()).not.toMatch(/too many/);
    await press("Alt+1");
    expect(await page.locator("mark.current").getAttribute("data-at")).toBe(String(context.lastIndexOf("13.50")));
    expect(await page.locator("mark.other").allInnerTexts()).toEqual(["13.50"]);

    await field("date").fill("31/31/20255");
    await field("items 1 count").fill("-2.5");
    await press("Enter");
    expect(await page.locator("small.problem").allInnerTexts()).toEqual([
      "must be a date, such as 2024-12-31",
      "count must be at least 1",
    ]);
    await field("items 1 count").press("ArrowDown");
    expect(await page.locator(":focus").getAttribute("aria-label")).toBe("items 2 count");
    await field("Remove items 2").click();
    await press(...Array(3).fill("Control+z"));
    expect([await field("items 2 name").inputValue(), await field("total").inputValue()]).toEqual(["tent", "13.5"]);
    await press(...Array(3).fill("Control+z"));

    await field("total").fill("1,234.50");
    await field("Clear shop").click();
    await field("Remove items 1").click();
    await press("Alt+n");
    await type("la");
    await press("Alt+v", "Tab", "3");
    await page.reload();
    expect(await row()).toBe(1);
    await press("Enter");
    await row(1);
    expect(final()).toEqual([
      answer,
      { shop: null, date: "2024-03-18", items: [items[1], { name: "lamp", count: 3 }], total: 1234.5 },
    ]);
  });

  test("a click on a claim shows its passage, all claims pass the screen, and each one's verdict is kept", async () => {
    const texts = Array.from({ length: 12 }, (_, index) => `The mill had ${index} wheels.`);
    const context = texts.join(" ");
    const howsure_claims = texts.map((text) => {
      const start = context.indexOf(text);
      return { text, verdict: "supported", confidence: 0.9, source: { start, end: start + text.length } };
    });
    const listed = (some) => `Facts:\n\n${some.map((text, index) => `${index + 1}. ${text}`).join("\n")}`;
    const { page, row, press, review } = await serve(
      flagged([{ question: "What?", context, answer: listed(texts), howsure_claims }]),
    );
    await row();
    await page.locator(".claim .name").nth(1).click();
    expect([await page.locator("mark.current").innerText(), await page.locator(".struck").count()]).toEqual([
      texts[1],
      0,
    ]);
    await press("Space", "Enter");
    expect(review.review.state.labels.size).toBe(0);
    await page.locator(".claim").last().scrollIntoViewIfNeeded();
    await page.getByRole("button", { name: "Save without 1" }).click();
    await row(0);
    const verdicts = texts.map((text, index) => ({ text, verdict: index === 1 ? "wrong" : "right" }));
    expect(parseLines(read(review.output))).toMatchObject([
      { howsure_final_answer: listed(texts.toSpliced(1, 1)), howsure_claim_verdicts: verdicts },
    ]);
    expect(parseLines(read(review.store.path)).find(({ type }) => type === "label").claims).toEqual(verdicts);
  });

  test("a PDF is drawn with its marks, turns and zooms with them, and leaves the keys to the page", async () => {
    const folder = scratch();
    const pdf = await PDFDocument.create();
    const font = await pdf.embedFont(StandardFonts.Helvetica);
    pdf.addPage([400, 200]).drawText("Total 77.10", { x: 200, y: 150, size: 12, font });
    write("b.pdf", await pdf.save(), folder);
    const rows = flagged([{ question: "Extract it", attach: "b.pdf", answer: { total: 77.1 } }]);
    const { page, row, press, final } = await serve(rows, {}, folder);
    await row();
    async function middle() {
      const [mark, sheet] = [
        await page.locator(".sheet mark.current").boundingBox(),
        await page.locator(".sheet").boundingBox(),
      ];
      const [x, y] = [
        (mark.x + mark.width / 2 - sheet.x) / sheet.width,
        (mark.y + mark.height / 2 - sheet.y) / sheet.height,
      ];
      return { x, y, width: sheet.width };
    }
    const x = (200 + font.widthOfTextAtSize("Total ", 12) + font.widthOfTextAtSize("77.10", 12) / 2) / 400;
    const upright = await middle();
    expect(upright).toMatchObject({ x: expect.closeTo(x, 1.7), y: expect.closeTo(0.23, 1.7) });
    expect(upright.width).toBeGreaterThan(1366 / 2);
    await page.waitForFunction(() => {
      const canvas = document.querySelector("canvas");
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      return data.some((value, index) => index % 4 === 0 && value < 100 && data[index + 3] > 0);
    });
    await page.getByLabel("Rotate").click();
    await page.getByLabel("Zoom in").click();
    expect(await middle()).toEqual({
      x: expect.closeTo(0.77, 1.7),
      y: expect.closeTo(x, 1.7),
      width: expect.closeTo(1.5 * upright.width, -2),
    });
    await page.locator(".source .scrolls").click();
    await press("Enter");
    await row(0);
    expect(final()).toEqual([{ total: 77.1 }]);
  });

  test("on a phone, a sample of several kinds gives each row its form and its whole conversation", async () => {
    const { rows } = await mixedSample();
    const { page, row, review } = await serve(rows, { screen: PHONE });
    const steps = {
      async "Ticket 1"() {
        await page.waitForFunction(() => document.querySelector(".turn.user img").naturalWidth === 1);
        await page.getByRole("option", { name: "billing" }).tap();
      },
      async "Refund 1"() {
        expect(await page.locator(".turn h3").allTextContents()).toEqual(["user", "assistant", "Tool's result"]);
        await page.locator("select.tool").selectOption("track");
        await page.locator(".primary").click({ force: true });
        expect(await page.locator("small.problem").innerText()).toBe("can't be empty");
        await page.getByLabel("parcel").fill("P-9");
        await page.locator(".primary").click();
      },
      async "Refund 2"() {
        await page.locator("select.tool").selectOption("");
        await page.getByLabel("answer", { exact: true }).fill("Too late");
        await page.locator(".primary").click();
      },
    };
    for (let index = await row(); index !== undefined; index = await row(index)) {
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.width);
      await steps[rows[index].question]();
    }
    expect(Object.fromEntries(parseLines(read(review.output)).map((one) => [one.question, one.expected]))).toEqual({
      "Ticket 1": "billing",
      "Refund 1": [{ name: "track", arguments: { parcel: "P-9" } }],
      "Refund 2": "Too late",
    });
  });

  test("a row's other columns are shown in their order, as text, and a long one scrolls by keyboard", async () => {
    const [question, notes] = ["<img src=x onerror=alert(1)>", `<b>${"long ".repeat(900)}</b>`];
    const { page, row, press } = await serve(flagged([{ question, country: "NO", notes, answer: "<i>yes</i>" }]));
    await row();
    expect(await page.locator("#row-text :is(p, dt)").allTextContents()).toEqual([
      question,
      "country",
      "NO",
      "notes",
      notes,
    ]);
    await press("PageDown");
    expect(await page.locator(".source .scrolls").evaluate(({ scrollTop }) => scrollTop)).toBeGreaterThan(100);
  });
});
