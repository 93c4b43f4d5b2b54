import { inputError } from "../core/errors.js";
import type { Attachment } from "../core/model.js";
import type { Question } from "../core/question.js";
import { PDF } from "./attach.js";
import { readPdf } from "./pdf.js";
import { filesOf, TEXTLESS_PAGES } from "./source.js";

/** The files that are known to be within the limits, or that a provider has accepted already. */
const CHECKED = new WeakSet<Attachment>();

export function markAccepted(attachment: Attachment): void {
  CHECKED.add(attachment);
}

/** Undefined for a picture. A PDF that is broken, locked or too long is refused. */
async function textOf(attachment: Attachment, wantsText: boolean): Promise<string | undefined> {
  const isChecked = CHECKED.has(attachment);
  if (attachment.mediaType !== PDF || !("base64" in attachment) || (isChecked && !wantsText)) return undefined;
  const found = await readPdf(() => ({ base64: attachment.base64(), wantsText }));
  if (!found) return undefined;
  if ("problem" in found) {
    if (isChecked) return undefined;
    throw inputError(`${attachment.name ?? "The attached PDF"} ${found.problem}.`);
  }
  CHECKED.add(attachment);
  // Estimates of the cost go by the pages.
  attachment.pages = found.pages;
  if (found.textless) TEXTLESS_PAGES.set(attachment, found.textless);
  return found.text;
}

export async function checkPdfs(attachments: Attachment[]): Promise<void> {
  for (const attachment of attachments) await textOf(attachment, false);
}

/** Checks the question's PDFs before any call, and gives it their text where something will be looked up in that. */
export async function readAttachments(question: Question, wantsText: boolean): Promise<void> {
  const texts: (string | undefined)[] = [];
  for (const attachment of filesOf(question)) texts.push(await textOf(attachment, wantsText));
  // A value that is missing from the text might stand in a picture, so a partial text would prove nothing.
  if (texts.length > 0 && texts.every(Boolean)) question.attachedText = texts.join("\n\n");
}
