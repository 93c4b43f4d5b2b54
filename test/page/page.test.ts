import { join } from "node:path";
import { PDFDocument } from "pdf-lib";
import { describe, expect, onTestFinished, test } from "vitest";
import { jsonLines, TEAMS, tickets } from "../review/support.js";
import { parseLines, read, scratch, write } from "../support/files.js";
import { findProgram, startCli, until } from "../support/programs.js";
import { flagged, inChromium } from "./browser.js";

describe.skipIf(!findProgram("chromium"))("the review page, in Chromium, by keyboard alone", () => {
  const { visit, serve } = inChromium();

  test("the command takes labels from the first row to the final file, through a kill and a reload", async () => {
    const rows = tickets(100);
    const input = jsonLines(rows);
    const output = join(input, "..", "final.jsonl");
    async function start() {
      const command = startCli(["review", input, "--max-error", "10%", "-o", output]);
      onTestFinished(() => void command.child.kill("SIGKILL"));
      return { command, ...(await visit(await until(() => /http:\S+/.exec(command.output.stderr)?.[0]))) };
    }
    let { command, page, row, press } = await start();
    const labelled = [];
    for (let index = await row(); index !== undefined; index = await row(index)) {
      if (labelled.length === 5) await page.reload();
      if (labelled.length === 12) {
        command.child.kill("SIGKILL");
        await command.done;
        ({ command, page, row, press } = await start());
      }
      if ([5, 12].includes(labelled.length)) expect(await row()).toBe(index);
      labelled.push(index);
      await press(String(TEAMS.indexOf(rows[index].gold) + 1));
    }
    const corrected = labelled.filter((index) => rows[index].answer !== rows[index].gold).length;
    const sentence = `With 90% certainty, at most 10% of the 100 rows are wrong. ${labelled.length} rows were read and ${corrected} were corrected.`;
    expect(await page.locator("#summary").innerText()).toBe(sentence);
    await press("Alt+q");
    expect(await command.done).toMatchObject({ status: 0, stdout: expect.stringContaining(sentence) });
    expect(labelled.length).toBeLessThan(70);
    expect(parseLines(read(output))).toEqual(
      rows.map((one, index) => ({
        ...one,
        howsure_final_answer: labelled.includes(index) ? one.gold : one.answer,
        howsure_answered_by: labelled.includes(index) ? "person" : "model",
      })),
    );
  });

  test("among 77 labels, a few letters find one, Enter keeps the model's, and undo and skip have keys", async () => {
    const labels = [...Array.from({ length: 75 }, (_, index) => `topic_${index}`), "card_arrival", "card_linking"];
    const rows = flagged(["a", "b", "c"].map((question) => ({ question, answer: "topic_7" })));
    const { page, row, press, type, final } = await serve(rows, { known: { choices: labels } });
    await row();
    await type("topic_12");
    await press("Enter");
    await row(0);
    await press("Control+z");
    expect(await row(1)).toBe(0);
    await type("ca li");
    await press("Enter");
    await row(0);
    await press("Enter");
    await row(1);
    await press("Alt+s");
    await row(2);
    expect(final()).toEqual(["card_linking", "topic_7", "topic_7"]);
    expect(await page.locator("#summary").innerText()).toBe("2 rows were read, 1 was corrected and 1 was skipped.");
  });

  test("several labels are ticked, and one that the model never gave is added only on purpose", async () => {
    const rows = flagged([["a", "b"], ["c"]].map((answer, index) => ({ question: `Row ${index}`, answer })));
    const { row, press, type, final } = await serve(rows);
    await row();
    await press("1", "3", "Enter");
    await row(0);
    await type("new");
    await press("Enter", "ArrowDown", "Enter", "Enter");
    await row(1);
    expect(final()).toEqual([
      ["b", "c"],
      ["c", "new"],
    ]);
  });

  test("fields come doubtful first, are marked in the source, and only what is edited changes", async () => {
    const answer = { shop: "Oak & Ash", total: 31.5, paid: true, items: ["rope", "tent"] };
    const fields = { shop: { confidence: 0.9 }, total: { confidence: 0.4 }, paid: { confidence: 0.8 } };
    const question = "Oak & Ash. One rope, one lamp. Total 13.50, of 31.50 in credit.";
    const one = { question, answer, howsure_fields: fields };
    const { page, row, press, type, final } = await serve(flagged([one, { ...one, answer: { shop: "Oak" } }]));
    await row();
    const names = ["total", "items › 2", "paid", "shop", "items › 1"];
    expect(await page.locator(".field label").allInnerTexts()).toEqual(names);
    expect(await page.locator("mark").allInnerTexts()).toEqual(["Oak & Ash", "rope", "31.50"]);
    await type("13,5");
    await press("Enter");
    expect(await page.locator("[aria-invalid=true]").count()).toBe(1);
    await press("Control+a");
    await type("13.5");
    // Past the other fields to the list's buttons: its second item goes, and then one is added.
    await press(...Array(7).fill("Tab"), "Enter", ...Array(4).fill("Tab"), "Enter");
    await type("lamp");
    await press("Enter");
    await row(0);
    await press("Enter");
    await row(1);
    expect(final()).toEqual([{ ...answer, total: 13.5, items: ["rope", "lamp"] }, { shop: "Oak" }]);
  });

  test("claims stand beside their passages, and a wrong one is struck out or rewritten", async () => {
    const context = "The mill opened in 1902. It closed in 1960.";
    const claims = [
      { text: "It opened in 1902.", verdict: "supported", confidence: 0.9, source: { start: 0, end: 24 } },
      { text: "It closed in 1975.", verdict: "contradicted", confidence: 0.1, source: { start: 25, end: 43 } },
    ];
    const answer = "It opened in 1902. It closed in 1975.";
    const one = { question: "When?", context, answer, howsure_claims: claims };
    const { page, row, press, type, final } = await serve(flagged([one, one, one]));
    await row();
    expect(await page.locator("mark.current").innerText()).toBe("It closed in 1960.");
    await press("Space", "Enter");
    await row(0);
    await press("e");
    await type("From 1902 to 1960.");
    await press("Enter");
    await row(1);
    await press("1", "1", "Enter");
    await row(2);
    expect(final()).toEqual(["It opened in 1902.", "From 1902 to 1960.", answer]);
  });

  test("a row's picture and PDF are shown, its text stays text, and a phone needs no sideways scroll", async () => {
    const folder = scratch();
    write("a.gif", Buffer.from("R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==", "base64"), folder);
    const pdf = await PDFDocument.create();
    pdf.addPage();
    write("b.pdf", await pdf.save(), folder);
    const question = `<img src=x onerror=alert(1)> <b>${"long".repeat(80)}</b>`;
    const rows = flagged([{ question, attach: ["a.gif", "b.pdf"], answer: "<i>yes</i>" }]);
    const { page, row, address } = await serve(rows, { screen: { width: 340 } }, folder);
    await row();
    expect(await page.locator("#row-text").innerText()).toBe(question);
    await page.waitForFunction(() => document.querySelector("figure img").naturalWidth === 1);
    const served = await fetch(new URL(await page.locator("iframe").getAttribute("src"), address));
    expect(served.headers.get("content-type")).toBe("application/pdf");
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(340);
  });

  test("a second tab that is behind is told so, and replaces no label", async () => {
    const first = await serve(flagged(tickets(2).map((one) => ({ ...one, confidence: 0.5 }))), {
      known: { choices: TEAMS },
    });
    const second = await visit(first.address);
    await Promise.all([first.row(), second.row()]);
    await first.press("1");
    await first.row(0);
    await second.press("2");
    await second.row(0);
    expect(await second.page.getByRole("alert").innerText()).toMatch(/another tab/);
    await second.press("3");
    await second.row(1);
    expect(first.final()).toEqual(["billing", "shipping"]);
  });
});
