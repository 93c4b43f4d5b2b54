// These prompts came with version 4, for questions with attached files and for applications that offer tools.

/** The text of a question that consists of its files. Their names stay out, since one may give the answer away. */
export const SEE_ATTACHED = "See what is attached.";

/** None of these sets a scene, such as an exam, that would make a model less willing to act. */
export const TOOL_TEMPLATES = [
  "{context}\n\n{instruction}\n\n{examples}\n\n{question}\n\n{format}",
  "{context}\n\n{format}\n\n{instruction}\n\n{examples}\n\nRequest: {question}",
  "{context}\n\n{instruction}\n\n{examples}\n\nRead this carefully, then take the next step.\n\n{question}\n\n{format}",
  "{context}\n\n{instruction}\n\n{examples}\n\n## Request\n{question}\n\n## What to do\n{format}",
  "{context}\n\n{instruction}\n\n{examples}\n\nI need your help with this.\n\n{question}\n\nBe exact. {format}",
];

const CALL_IF_NEEDED =
  "If the next step is to call a tool, call it. Any call that is listed with its result has been made already.";

/** The line on how to reply when tools are offered. `format` says how to give an answer, if one is wanted. */
export const withTools = (format?: string) =>
  `${CALL_IF_NEEDED} ${format ? `If no call is needed: ${format}` : "Reply with one short sentence if no call is needed."}`;
