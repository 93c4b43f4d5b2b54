import { getDocumentProxy } from "unpdf";
import { inputError, messageOf } from "./errors.js";
import { LIMITS } from "./limits.js";

/** Checks a PDF against the limit on pages. Its text comes too if that is wanted, and within the limit on a question. */
export async function readPdf(
  base64: string,
  shown: string,
  wantsText: boolean,
): Promise<{ pages: number; text?: string }> {
  const refuse = (error: unknown): never => {
    const isLocked = Object(error).name === "PasswordException";
    throw inputError(`${shown} ${isLocked ? "needs a password" : `can't be read as a PDF (${messageOf(error)})`}.`);
  };
  // The reader would print its warnings on standard output, among the results.
  const pdf = await getDocumentProxy(new Uint8Array(Buffer.from(base64, "base64")), { verbosity: 0 }).catch(refuse);
  try {
    const pages = pdf.numPages;
    if (pages > LIMITS.pages)
      throw inputError(`${shown} has ${pages} pages, and the limit is ${LIMITS.pages}. Split it.`);
    if (!wantsText) return { pages };
    let text = "";
    for (let page = 1; page <= pages; page++) {
      const { items } = await pdf
        .getPage(page)
        .then((one) => one.getTextContent())
        .catch(refuse);
      text += `${items.map((item) => ("str" in item ? item.str + (item.hasEOL ? "\n" : "") : "")).join("")}\n`;
      if (text.length > LIMITS.size) return { pages };
    }
    return { pages, text: text.trim() };
  } finally {
    await pdf.loadingTask.destroy();
  }
}
