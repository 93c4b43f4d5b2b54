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
