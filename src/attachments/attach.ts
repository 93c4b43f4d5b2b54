import { inputError, messageOf, option, unsupported } from "../core/errors.js";
import { LIMITS } from "../core/limits.js";
import type { Attachment } from "../core/model.js";
import type { AttachInput } from "../core/question-input.js";
import { isOpenDatabase } from "../util/databases.js";
import { sum } from "../util/lists.js";

export const PDF = "application/pdf";

const SIGNATURES: [mediaType: string, start: RegExp][] = [
  ["image/jpeg", /^\xff\xd8\xff/],
  ["image/png", /^\x89PNG\r\n/],
  ["image/gif", /^GIF8[79]a/],
  ["image/webp", /^RIFF.{4}WEBP/s],
  // Readers allow a PDF's header anywhere in its first kilobyte.
  [PDF, /%PDF-\d/],
];

const SIZES = new WeakMap<Attachment, number>();

/** Node.js's modules come through `getBuiltinModule`, so that bundles of the main entry hold none. */
function runtime(): NodeJS.Process {
  if (typeof globalThis.process?.getBuiltinModule === "function") return process;
  throw unsupported("Images and PDFs need Node.js, or a runtime that offers its modules.");
}

/** A file's name or a declared type may be wrong, so only the bytes are asked. */
export function mediaTypeOf(bytes: Uint8Array): string | undefined {
  const start = String.fromCharCode(...bytes.subarray(0, 1024));
  return SIGNATURES.find(([, signature]) => signature.test(start))?.[0];
}

function digestOf(bytes: Uint8Array): string {
  return runtime().getBuiltinModule("node:crypto").createHash("sha256").update(bytes).digest("hex");
}

function checkSize(size: number, what: string): void {
  if (size <= LIMITS.attachedBytes) return;
  const megabytes = Math.ceil(size / 1e5) / 10;
  throw inputError(`${what} ${megabytes} MB, and the limit for one question is ${LIMITS.attachedBytes / 1e6} MB.`);
}

/** `read` gives the bytes again when a call needs them, so that the files of a whole table needn't stay in memory. */
function attachmentOf(read: () => Uint8Array, shown: string, name?: string, declaredType?: string): Attachment {
  const bytes = read();
  checkSize(bytes.length, `${shown} has`);
  const mediaType = mediaTypeOf(bytes) ?? declaredType;
  if (!mediaType)
    throw inputError(`${shown} is ${bytes.length === 0 ? "empty" : "not a JPEG, PNG, GIF, WebP or PDF file"}.`);
  const sha256 = digestOf(bytes);
  const base64 = () => {
    const again = read();
    // The reply would be cached under the digest of other bytes.
    if (digestOf(again) !== sha256) throw inputError(`${shown} changed while it was being asked about.`);
    return Buffer.from(again.buffer, again.byteOffset, again.length).toString("base64");
  };
  const attachment = { ...(name && { name }), mediaType, sha256, base64 };
  SIZES.set(attachment, bytes.length);
  return attachment;
}

/** `declaredType` stands in where the bytes show none. It is for a file that a provider has accepted already. */
export function attachBytes(bytes: Uint8Array | string, name?: string, declaredType?: string): Attachment {
  runtime();
  const held = typeof bytes === "string" ? Buffer.from(bytes, "base64") : bytes;
  return attachmentOf(keeping(held), name ?? "The attached file", name, declaredType);
}

const keeping = (bytes: Uint8Array) => () => bytes;

export function isAddress(path: string): boolean {
  return /^(?:[a-z][a-z\d+.-]+:\/\/|data:)/i.test(path);
}

/** `shown` is how messages name the file. */
export function attachFile(path: string, shown = path): Attachment {
  if (isAddress(path))
    throw inputError(`${path.slice(0, 80)} is an address, and none is fetched. Save the file, and give its path.`);
  const { readFileSync, statSync } = runtime().getBuiltinModule("node:fs");
  function read(): Uint8Array {
    const found = reading(shown, () => statSync(path));
    if (!found.isFile()) throw inputError(`${shown} is not a file.`);
    if (isOpenDatabase(path)) throw inputError(`${shown} is a database, not an image or a PDF.`);
    checkSize(found.size, `${shown} has`);
    return reading(shown, () => readFileSync(path));
  }
  return attachmentOf(read, shown, shown.split(/[/\\]/).at(-1));
}

/** Runs a call to the file system, and names the file in its failure. */
export function reading<T>(shown: string, call: () => T): T {
  try {
    return call();
  } catch (error) {
    const isMissing = Object(error).code === "ENOENT";
    throw inputError(isMissing ? `There is no file ${shown}.` : `Can't read ${shown}: ${messageOf(error)}`);
  }
}

export function toAttachments(inputs: readonly AttachInput[] = []): Attachment[] {
  const refusal = () => inputError(`${option("attach")} takes a list of paths, or of the files' bytes.`);
  if (!Array.isArray(inputs)) throw refusal();
  checkCount(inputs);
  return inputs.map((input: AttachInput) => {
    if (typeof input === "string") return attachFile(input);
    if (input instanceof Uint8Array) return attachBytes(input);
    if (isAttachment(input)) return input;
    throw refusal();
  });
}

export function isAttachment(value: unknown): value is Attachment {
  const { mediaType, sha256, base64, url, fileId } = Object(value);
  const source = typeof base64 === "function" ? sha256 : (url ?? fileId);
  return typeof mediaType === "string" && typeof source === "string";
}

export function checkCount({ length }: readonly unknown[]): void {
  if (length > LIMITS.attachments)
    throw inputError(`The question has ${length} attached files, and the limit is ${LIMITS.attachments}.`);
}

/** Refuses the files of one question if they are too many or too large together. */
export function checkTogether(attachments: Attachment[]): void {
  checkCount(attachments);
  checkSize(sum(attachments.map((one) => SIZES.get(one) ?? 0)), "The attached files have");
}

/** Equal for two attachments with the same content, whatever their names. */
export function contentKey(attachment: Attachment): string {
  return "sha256" in attachment ? attachment.sha256 : "url" in attachment ? attachment.url : attachment.fileId;
}

/** The same for all the files of a question as a user wrote it. A file that can't be read is an error. */
export function contentKeys(input: {
  attach?: readonly AttachInput[];
  messages?: readonly { attachments?: Attachment[] }[];
}): string[] {
  const inMessages = input.messages?.flatMap(({ attachments = [] }) => attachments) ?? [];
  return [...inMessages, ...toAttachments(input.attach)].map(contentKey);
}
