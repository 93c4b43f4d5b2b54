// Opens the review of a file, with the labels that it has so far.
import { basename, dirname, join } from "node:path";
import { inputError, option } from "../core/errors.js";
import { counted } from "../util/format.js";
import { backgroundPlanner } from "./background.js";
import { openEarlier } from "./file/earlier-files.js";
import { type FileOptions, type FileSource, openFile } from "./file/open.js";
import { finishedRows } from "./finished.js";
import type { Job } from "./job.js";
import { labelsIn, learnFrom } from "./learn-from.js";
import { type Relabel, relabel } from "./relabel.js";
import { repeatsFor } from "./repeats.js";
import { Review } from "./review.js";
import { idsOf, jobOf } from "./source.js";
import { FORMAT, type Header, VERSION } from "./store/format.js";
import { entryMaker, journalOf } from "./store/journal.js";
import { checkOutput, writeOutput } from "./store/output.js";
import { openStore, type Store } from "./store/store.js";
import { fromVersion1 } from "./store/version-1.js";
import { queueTarget } from "./targets/queue.js";
import { type Goal, plannerFor, targetsFor } from "./targets/table.js";

export interface OpenOptions extends Omit<FileOptions, "hasGoal"> {
  output: string;
  /** Without one, a sample or the rows that were sent to review are labelled. */
  goal?: Goal;
  seed?: number;
  similar?: boolean;
  /** Files whose labels teach this one. */
  learnFrom?: string[];
  /** Steps are planned on another thread, so that a page stays quick. */
  inBackground?: boolean;
  /** Whether people are asked about a few rows twice. By default, true. */
  repeats?: boolean;
}

export interface OpenReview {
  /** Each change of the labels makes another. */
  review: Review;
  source: FileSource;
  store: Store;
  output: string;
  /** Writes the output as the review stands. */
  write(): Promise<void>;
  relabel(change: Relabel): void;
  close(): Promise<void>;
}

export async function openReview(path: string, options: OpenOptions): Promise<OpenReview> {
  const { output, goal, whose = { by: "person" }, onNotice } = options;
  const [label, another] = Object.keys(goal?.minRecall ?? {});
  const reading = { ...options, hasGoal: goal !== undefined };
  const others = await Promise.all(
    (options.learnFrom ?? []).map((other) => openEarlier(other, { ...reading, groupBy: undefined })),
  );
  const source = await openFile(path, {
    ...reading,
    earlierLabels: labelsIn(others),
    sought: another ? undefined : label,
  });
  await source.write(output);
  const { store, job: first } = storeFor(source, learnFrom(source, others, whose), options);
  const changes = store.entries.filter((entry) => entry.type === "relabel");
  const job = changes.reduce((before, one) => relabel(source, before, one), { ...first, groups: source.groups } as Job);
  let running = start(job, source, store, options);
  const opened: OpenReview = {
    review: running.review,
    ...{ source, store, output },
    write: () => writeOutput({ source, store, output }, finishedRows(opened.review)),
    relabel(change) {
      store.add(change);
      void running.close();
      running = start(relabel(source, opened.review.parts.job, change), source, store, options);
      opened.review = running.review;
    },
    async close() {
      const closing = running.close();
      store.close();
      await closing;
    },
  };
  await checkOutput({ source, store, output }).catch(async (error) => {
    await opened.close();
    throw error;
  });
  for (const notice of changesIn(store, source, job)) onNotice?.(notice);
  return opened;
}

/** The loop, with all that the store holds. */
function start(job: Job, source: FileSource, store: Store, options: OpenOptions) {
  const { goal, whose = { by: "person" } } = options;
  const queue = source.queue ? [queueTarget(job, source.queue, store.header.draw)] : [];
  const targets = goal ? targetsFor(job, goal) : queue;
  const thread = goal && options.inBackground ? backgroundPlanner(job, goal) : undefined;
  const repeats = goal && whose.by === "person" && options.repeats !== false ? repeatsFor(job, goal) : undefined;
  const [journal, plan] = [journalOf(store, source, job, whose), thread?.plan ?? plannerFor(job, targets)];
  const review = new Review({ source, job, goal, targets, journal, repeats, plan });
  async function close(): Promise<void> {
    review.close();
    await thread?.close();
  }
  return { review, close };
}

/** The store lies beside the output and is named after the input, so another output's name goes on with the same review. */
function storeFor(source: FileSource, earlier: Job["earlier"], options: OpenOptions): { store: Store; job: Job } {
  const { output, similar = true, whose = { by: "person" } } = options;
  const path = join(dirname(output), `${basename(source.name)}.review`);
  const jobFor = (seed: number, asked = source.asked) =>
    jobOf({ ...source, asked }, { ids: idsOf(source, asked), whose, seed, similar, earlier });
  const first = jobFor(options.seed ?? 0);
  const fresh: Header = { format: FORMAT, version: VERSION, seed: first.seed, asked: source.asked, draw: first.salt };
  const store = openStore(path, fresh, (lines) => {
    const people = { by: "person" } as const;
    const maker = (seed: number) =>
      entryMaker(source, jobOf(source, { ids: first.ids, whose: people, seed, similar }), people);
    const { seed, entries } = fromVersion1(path, lines, source, maker);
    return { header: { ...fresh, seed }, entries };
  });
  const { seed, asked } = store.header;
  if (seed === (options.seed ?? seed))
    return { store, job: seed === first.seed && String(asked) === String(source.asked) ? first : jobFor(seed, asked) };
  store.close();
  throw inputError(
    `This review began with ${option("seed")} ${seed}, and a second draw would void its bound. Leave the seed out to go on.`,
  );
}

function changesIn({ entries, path }: Store, { name }: FileSource, { ids, salt }: Job): string[] {
  const here = new Set(ids);
  const gone = new Set(entries.flatMap((entry) => (entry.type === "label" && !here.has(entry.id) ? entry.id : [])));
  const last = entries.findLast((entry) => entry.type === "step");
  return [
    last && last.salt !== salt
      ? `The rows, the answers or the reviewer of ${name} have changed. Each label stays with its question, and the check is drawn again.`
      : [],
    gone.size > 0
      ? `${counted(gone.size, "label is", "labels are")} for rows that ${name} no longer holds as they were. They stay in ${path}.`
      : [],
  ].flat();
}
