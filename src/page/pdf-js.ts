import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

/** One of the scripts of the PDF.js that is installed, for the page to draw PDFs with. Undefined for any other name. */
export async function pdfScript(name: string): Promise<string | undefined> {
  if (!/^pdfjs[\w-]*\.mjs$/.test(name)) return undefined;
  const folder = dirname(createRequire(import.meta.url).resolve("unpdf/pdfjs"));
  return readFile(join(folder, name), "utf8").catch(() => undefined);
}
