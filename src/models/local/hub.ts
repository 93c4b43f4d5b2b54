import { createHash } from "node:crypto";
import { createReadStream, existsSync } from "node:fs";
import { open, rename, rm, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import { advice, HowsureError, inputError, networkCause, unavailable } from "../../core/errors.js";
import { sleep } from "../../util/async.js";
import type { Preparation } from "./prepare.js";

export interface HubRepository {
  repo: string;
  revision: string;
}

export interface HubFile {
  type: string;
  path: string;
  size: number;
  /** The git blob's SHA-1. */
  oid: string;
  /** For a large file, its SHA-256. */
  lfs?: { oid: string };
}

const ATTEMPTS_WITHOUT_PROGRESS = 3;

function endpoint(): string {
  return (process.env.HF_ENDPOINT || "https://huggingface.co").replace(/\/+$/, "");
}

function downloadError(repo: string, cause: string): HowsureError {
  return unavailable(
    `Can't download ${repo} from ${new URL(endpoint()).host} (${cause}). ` +
      `The first use needs a network: connect and run it again, or give ${advice("localModel", "--model")} a GGUF file.`,
  );
}

async function request(repo: string, url: string, headers: Record<string, string>, signal?: AbortSignal) {
  const token = process.env.HF_TOKEN?.trim();
  const response = await fetch(url, {
    headers: token ? { ...headers, authorization: `Bearer ${token}` } : headers,
    signal,
  });
  if ([401, 403, 404].includes(response.status)) {
    throw inputError(`The hub refused ${repo} (${response.status}). Check the name, and set HF_TOKEN if it is gated.`);
  }
  if (!response.ok) throw new Error(`status ${response.status}`);
  return response;
}

export async function listFiles({ repo, revision }: HubRepository, signal?: AbortSignal): Promise<HubFile[]> {
  try {
    const files: HubFile[] = [];
    // A set also visits what is added to it meanwhile, and never the same page twice.
    const pages = new Set([`${endpoint()}/api/models/${repo}/tree/${revision}?recursive=true`]);
    for (const page of pages) {
      const response = await request(repo, page, {}, signal);
      files.push(...((await response.json()) as HubFile[]).filter(({ type }) => type === "file"));
      const next = /<([^>]+)>\s*;\s*rel="?next\b/.exec(response.headers.get("link") ?? "")?.[1];
      if (next) pages.add(onSameHost(new URL(next, page)));
    }
    return files;
  } catch (error) {
    signal?.throwIfAborted();
    throw error instanceof HowsureError ? error : downloadError(repo, networkCause(error));
  }
}

/** The token goes with each request, so a link to another host is never followed. A mirror often names the hub that it copies. */
function onSameHost(link: URL): string {
  if (link.origin === new URL(endpoint()).origin) return link.href;
  return endpoint() + link.pathname.slice(Math.max(0, link.pathname.indexOf("/api/"))) + link.search;
}

/** Downloads into `folder`, resuming where an earlier try ended. The file gets its name only once its checksum holds. */
export async function downloadFile(
  repository: HubRepository,
  file: HubFile,
  folder: string,
  preparation: Preparation,
): Promise<void> {
  const target = join(folder, basename(file.path));
  if (existsSync(target)) return;
  const partial = `${target}.part`;
  await (await open(partial, "a")).close();
  const sizeNow = async () => (await stat(partial)).size;
  let failures = 0;
  for (let start = await sizeNow(); start < file.size; start = await sizeNow()) {
    let cause = "the connection closed early";
    try {
      await appendRest(repository, file, partial, start, preparation);
    } catch (error) {
      preparation.signal?.throwIfAborted();
      if (error instanceof HowsureError || (error as NodeJS.ErrnoException).code === "ENOSPC") throw error;
      cause = networkCause(error);
    }
    failures = (await sizeNow()) > start ? 0 : failures + 1;
    if (failures === ATTEMPTS_WITHOUT_PROGRESS) throw downloadError(repository.repo, cause);
    await sleep(failures * 500, preparation.signal);
  }
  if (!(await checksumHolds(partial, file, preparation.signal))) {
    await rm(partial);
    throw unavailable(`${file.path} arrived damaged (wrong checksum). Run it again.`);
  }
  await rename(partial, target);
}

async function appendRest(
  { repo, revision }: HubRepository,
  file: HubFile,
  partial: string,
  start: number,
  { signal, onProgress }: Preparation,
): Promise<void> {
  const url = `${endpoint()}/${repo}/resolve/${revision}/${file.path.split("/").map(encodeURIComponent).join("/")}`;
  const response = await request(repo, url, start > 0 ? { range: `bytes=${start}-` } : {}, signal);
  const resumed = response.status === 206;
  let done = resumed ? start : 0;
  const output = await open(partial, resumed ? "a" : "w");
  try {
    for await (const chunk of response.body ?? []) {
      await output.appendFile(chunk);
      done += chunk.length;
      onProgress?.({ step: "download", done, total: file.size });
    }
  } finally {
    await output.close();
  }
}

async function checksumHolds(path: string, file: HubFile, signal?: AbortSignal): Promise<boolean> {
  const hash = file.lfs ? createHash("sha256") : createHash("sha1").update(`blob ${file.size}\0`);
  for await (const chunk of createReadStream(path, { signal, highWaterMark: 1 << 22 })) hash.update(chunk);
  return hash.digest("hex") === (file.lfs?.oid ?? file.oid);
}
