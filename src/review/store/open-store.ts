import { basename, dirname, join } from "node:path";
import { inputError, option } from "../../core/errors.js";
import type { Source } from "../source.js";
import { openStore, type Store } from "./store.js";

/** The store lies beside the output and is named after the input, so another output's name goes on with the same review. */
export function storeFor(source: Source, output: string, seed?: number, onNotice?: (message: string) => void): Store {
  const store = openStore(join(dirname(output), `${basename(source.name)}.review`), {
    seed: seed ?? 0,
    ...source.digests,
  });
  const { header, path } = store;
  if (hasGrown(source, store)) store.add({ type: "grown", ...source.digests });
  const known = digestsIn(store);
  const refusal =
    known.questions !== source.digests.questions
      ? `The questions or answers in ${source.name} have changed since its review began, so the labels in ${path} may not fit them. Restore the file and the flags that read it, or move ${path} away to start afresh.`
      : header.seed !== (seed ?? header.seed) &&
        `This review began with ${option("seed")} ${header.seed}, and a second draw would void its bound. Leave the seed out to go on.`;
  if (refusal) {
    store.close();
    throw inputError(refusal);
  }
  if (known.cells !== source.digests.cells)
    onNotice?.(
      `${source.name} has changed since its review began. Its questions and answers have not, so the labels stand.`,
    );
  return store;
}

function digestsIn({ header, entries }: Store): Source["digests"] {
  return entries.findLast((entry) => entry.type === "grown") ?? header;
}

/** A larger draw only adds rows at a sample's end, so its labels still fit. A bound's own draw would miss those rows. */
function hasGrown(source: Source, store: Store): boolean {
  const { questions } = digestsIn(store);
  const hasDrawn = store.entries.some(({ type }) => type === "round" || type === "freeze");
  const isSample = source.queue?.kind === "sample";
  return isSample && !hasDrawn && questions !== source.digests.questions && source.startsWith(questions);
}
