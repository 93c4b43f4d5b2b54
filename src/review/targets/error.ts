// The target of a whole file with at most some share of its rows wrong.

import { option } from "../../core/errors.js";
import { counted, percent, someOf } from "../../util/format.js";
import type { Job } from "../job.js";
import type { State } from "../state.js";
import { checkOf, drawsOf, ERROR, type Plan, roundsOf } from "./error-check.js";
import { rowsLeft } from "./error-left.js";
import { nextLesson, nextStep } from "./error-plan.js";
import { progressOf } from "./error-progress.js";
import { allowedWrong, type Bound } from "./rule.js";
import { sharesOf } from "./shares.js";
import type { Share, Target } from "./target.js";

/** `covered` are the labels that have a target of their own. */
export function errorTarget(job: Job, bound: Bound, covered: string[] = []): Target {
  const [draws, total] = [drawsOf(job), job.ids.length];
  let check: Plan["check"];
  function planOf(state: State): Plan {
    check ??= checkOf(job, bound, state, draws);
    return { rounds: roundsOf(state), check };
  }
  return {
    name: ERROR,
    progress: (state) => progressOf(total, bound, state, planOf(state)),
    rowsLeft: (state, progress) => rowsLeft(job, bound, state, planOf(state), progress),
    lesson: (state) => nextLesson(job, state, planOf(state)),
    plan: (lesson, believe) => nextStep(job, bound, lesson, draws, believe),
    drawOf(state, row) {
      const { rounds, check } = planOf(state);
      if (check?.isDrawn[row]) return draws.check.id;
      return rounds.some(({ isRandom, rows }) => isRandom && rows.includes(row)) ? draws.first.id : undefined;
    },
    // Every row with a lower lot than the check's last is in the check, or was read for another reason.
    drawn(state) {
      const [{ id, rows }, last] = [draws.check, planOf(state).check?.lastDrawn];
      const first = state.labels.size === total ? rows() : rows().slice(0, rows().indexOf(last ?? -1) + 1);
      return first.every((row) => state.labels.has(row)) ? { id, rows: first } : undefined;
    },
    notices({ steps }) {
      const expected = steps.find(({ target, outlook }) => target === ERROR && outlook)?.outlook?.[0]?.[1] ?? 0;
      const needsAll = allowedWrong(total, bound) === 0 || expected >= 0.95 * total;
      return needsAll ? [`An error of ${percent(bound.maxError, 3)} needs nearly every row of this file.`] : [];
    },
    finding(state, { phase, isMet }) {
      const { check } = planOf(state);
      if (phase !== "done") return { refusal: "Nothing is certified yet." };
      const isChecked = check?.rows.every((row) => state.labels.has(row));
      const [shares, allowed] = [
        check && isChecked ? sharesOf(job, bound, state, check) : [],
        allowedWrong(total, bound),
      ];
      if (!isMet) {
        const refusal = `Nothing is certified, because a skipped row counts as wrong, and only ${counted(allowed, "row")} may be.`;
        return { shares, refusal };
      }
      const fault = job.model ? `differ from the answers of ${job.model}` : "are wrong";
      const claim = `at most ${percent(bound.maxError, 3)} of the ${counted(total, "row")} ${fault}`;
      const rare = shares.filter(({ label, estimate }) => estimate < bound.maxError && !covered.includes(label));
      return { shares, claim, caveat: state.labels.size < total ? rareText(rare) : undefined };
    },
  };
}

/** All the rows of a label may be wrong within the bound, if there are few enough of them. */
function rareText(rare: Share[]): string | undefined {
  const names = rare.map(({ label }) => label).reverse();
  if (names.length === 0) return undefined;
  const [them, are] = names.length === 1 ? ["it", "is"] : ["them", "are"];
  return `That tells nothing about ${someOf(names, 3)}, which ${are} rarer than the bound: to find ${them}, use ${option("minRecall")}.`;
}
