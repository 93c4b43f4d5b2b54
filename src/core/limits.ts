/** These limits are well above real use. Input past one of them is refused before any work. */
export const LIMITS = {
  /** Characters in one question, with its context, choices and conversation; bytes in one row of a file. */
  size: 2_000_000,
  choices: 1000,
  n: 256,
  /** Images and PDFs in one question, their bytes together, and the pages of one PDF. */
  attachments: 100,
  attachedBytes: 20_000_000,
  pages: 100,
  /** For reading one PDF. */
  pdfSeconds: 30,
  /** Bytes in one reply of a server. */
  reply: 32_000_000,
};

export const LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
