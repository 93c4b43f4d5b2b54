import type { Attachment } from "../core/model.js";
import type { Question } from "../core/question.js";

/** The files of the question and of its earlier turns. */
export function filesOf({ history, attachments = [] }: Question): Attachment[] {
  return [...history.flatMap((message) => message.attachments ?? []), ...attachments];
}

/**
 * The text that an answer should rest on: the context, and after it the text of any attached PDFs. Undefined if there
 * is none, or if a part of it is a picture.
 */
export function sourceOf(question: Question): string | undefined {
  const { context, attachedText } = question;
  if (filesOf(question).length === 0) return context;
  return attachedText && (context ? `${context}\n\n${attachedText}` : attachedText);
}

/** For each PDF whose text was read, the numbers of its pages that have none. */
export const TEXTLESS_PAGES = new WeakMap<Attachment, number[]>();

/** The pages that no search can see, for each file as "page 2 of a.pdf". */
export function textlessPages(question: Question): string[] {
  return filesOf(question).flatMap((file) => {
    const pages = TEXTLESS_PAGES.get(file) ?? [];
    if (pages.length === 0) return [];
    return `${pages.length > 1 ? "pages" : "page"} ${pages.join(", ")} of ${file.name ?? "the attached PDF"}`;
  });
}
