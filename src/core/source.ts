import type { Question } from "./question.js";

/**
 * The text that an answer should rest on: the context, and after it the text of any attached PDFs. Undefined if there
 * is none, or if a part of it is a picture.
 */
export function sourceOf({ context, attachments, attachedText }: Question): string | undefined {
  if (!attachments?.length) return context;
  return attachedText && (context ? `${context}\n\n${attachedText}` : attachedText);
}
