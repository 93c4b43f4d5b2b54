// The thread that reads PDFs. The reader changes global objects, and one odd file can keep it busy for minutes.
import { parentPort } from "node:worker_threads";
import { getDocumentProxy } from "unpdf";
import { messageOf } from "../core/errors.js";
import { LIMITS } from "../core/limits.js";

export interface PdfTask {
  base64: string;
  wantsText: boolean;
}

/**
 * The text is absent if it wasn't wanted, or is past the limit on a question. `textless` numbers the pages that have
 * none, such as scans. A problem follows the file's name.
 */
export type PdfContent = { pages: number; text?: string; textless?: number[] } | { problem: string };

// The reader is written for Node.js 24. These two are what it lacks in Node.js 20 to read text.
Object(globalThis).Iterator ??= { prototype: Object.getPrototypeOf(Object.getPrototypeOf([].values())) };
Object(ArrayBuffer.prototype).transferToFixedLength ??= function (this: ArrayBuffer, length = this.byteLength) {
  return this.slice(0, length);
};

async function readPdf({ base64, wantsText }: PdfTask): Promise<PdfContent> {
  // It would print its warnings on standard output, among the results.
  const pdf = await getDocumentProxy(new Uint8Array(Buffer.from(base64, "base64")), { verbosity: 0 });
  try {
    const pages = pdf.numPages;
    if (pages > LIMITS.pages) return { problem: `has ${pages} pages, and the limit is ${LIMITS.pages}. Split it` };
    if (!wantsText) return { pages };
    let text = "";
    const textless: number[] = [];
    for (let page = 1; page <= pages; page++) {
      const { items } = await (await pdf.getPage(page)).getTextContent();
      const onPage = items.map((item) => ("str" in item ? item.str + (item.hasEOL ? "\n" : "") : "")).join("");
      if (!onPage.trim()) textless.push(page);
      text += `${onPage}\n`;
      if (text.length > LIMITS.size) return { pages };
    }
    return { pages, text: text.trim(), textless };
  } finally {
    await pdf.loadingTask.destroy();
  }
}

function failure(error: unknown): PdfContent {
  if (Object(error).name === "PasswordException") return { problem: "needs a password" };
  return { problem: `can't be read as a PDF (${messageOf(error).replace(/\.$/, "")})` };
}

parentPort?.on("message", async (task: PdfTask) => parentPort?.postMessage(await readPdf(task).catch(failure)));
