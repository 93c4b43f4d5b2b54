import { PDF } from "../core/attachments.js";
import type { Attachment } from "../core/model.js";
import type { Prepared } from "./prepare.js";

/** The name is a variable, so that a bundler leaves this large reader out. In a bundle, PDFs are sent unread. */
const READER = "../core/pdf.js";

async function loadReader(): Promise<typeof import("../core/pdf.js") | undefined> {
  return import(/* webpackIgnore: true */ /* @vite-ignore */ READER).catch(() => undefined);
}

/** The files that are known to be within the limits, or that a provider has accepted already. */
const CHECKED = new WeakSet<Attachment>();

export function markAccepted(attachment: Attachment): void {
  CHECKED.add(attachment);
}

/** Undefined for a picture. A PDF that is broken, locked or too long is refused. */
async function textOf(attachment: Attachment, wantsText: boolean): Promise<string | undefined> {
  const isChecked = CHECKED.has(attachment);
  if (attachment.mediaType !== PDF || !("base64" in attachment) || (isChecked && !wantsText)) return undefined;
  const reading = (await loadReader())?.readPdf(attachment.base64(), attachment.name ?? "The PDF", wantsText);
  const found = await (isChecked ? reading?.catch(() => undefined) : reading);
  CHECKED.add(attachment);
  // Estimates of the cost go by the pages.
  if (found) attachment.pages = found.pages;
  return found?.text;
}

export async function checkPdfs(attachments: Attachment[]): Promise<void> {
  for (const attachment of attachments) await textOf(attachment, false);
}

/** Checks the question's PDFs before any call, and gives it their text where something will be looked up in that. */
export async function readAttachments({ question, method }: Prepared): Promise<void> {
  const all = [...question.history.flatMap(({ attachments = [] }) => attachments), ...(question.attachments ?? [])];
  const wantsText = Boolean(question.schema || method.claims);
  const texts: (string | undefined)[] = [];
  for (const attachment of all) texts.push(await textOf(attachment, wantsText));
  // A value that is missing from the text might stand in a picture, so a partial text would prove nothing.
  if (texts.length > 0 && texts.every(Boolean)) question.attachedText = texts.join("\n\n");
}
