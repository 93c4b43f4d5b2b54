import { counted, roughly, someOf } from "../../util/format.js";
import type { View } from "../view.js";
import { goalText } from "../wording.js";

const STEPS = {
  learn: ["Learn", "Your answers show which rows the model gets wrong."],
  check: ["Check", "These rows were drawn at random, and stand for those that go unread."],
  finish: ["Finish", "These are the last doubtful rows."],
} as const;

const QUEUES = {
  sample: "Label this sample from the top. You can stop at any row.",
  flagged: "These rows were sent to review. The most doubtful come first.",
  live: "The oldest come first. A few were drawn at random, and look like the others.",
};

function waitText(left: number, minutes = 0): string {
  const [hours, days] = [Math.floor(minutes / 60), Math.floor(minutes / 1440)];
  const age = days > 1 ? counted(days, "day") : hours > 1 ? counted(hours, "hour") : counted(minutes, "minute");
  const since = left === 0 ? "" : `, the oldest for ${minutes < 1 ? "under a minute" : age}`;
  return `${left.toLocaleString("en")} waiting${since}`;
}

export function Header({ view }: { view: View }) {
  const { name, goal, phase, total, labelled, skipped, left, isStopped, reviewer, others = [], status = [] } = view;
  const isMakingUp = typeof goal !== "string" && phase === "finish" && skipped > 0;
  // A margin alone takes nothing but random rows.
  const hasSteps = typeof goal !== "string" && (goal.maxError ?? goal.minRecall) !== undefined;
  const rows = (count: number) =>
    typeof goal === "string" ? counted(count, "row") : `about ${counted(roughly(count), "row")}`;
  const remaining = left === undefined ? "too few yet to say how many are left" : `${rows(left)} left`;
  const step = phase === "done" || isStopped ? "" : typeof goal === "string" ? QUEUES[goal] : STEPS[phase][1];
  const hint = step && isMakingUp ? `${step} A skipped row counts as wrong, so each means more to read.` : step;
  return (
    <header>
      <div class="title">
        <h1>
          <span class="brand">howsure</span> <bdi>{name}</bdi>
        </h1>
        <p>
          {reviewer && <bdi>{`${reviewer}${others.length > 0 ? `, with ${someOf(others, 3)}` : ""} · `}</bdi>}
          {view.inbox ? "Live inbox" : counted(total, "row")}
          {typeof goal !== "string" && ` · Goal: ${goalText(goal)}`}
        </p>
      </div>
      <div class="status">
        {hasSteps && (
          <ol class="steps" aria-label="Steps">
            {Object.entries(STEPS).map(([step, [title]]) => (
              <li key={step} aria-current={step === phase ? "step" : undefined}>
                {title}
              </li>
            ))}
          </ol>
        )}
        <p class="count">
          <b>{(labelled - skipped).toLocaleString("en")} read</b>
          {skipped > 0 && `, ${skipped} skipped`}
          {status.map((text) => `, ${text}`)}
          {phase !== "done" && `, ${view.inbox ? waitText(left ?? 0, view.inbox.minutes) : remaining}`}
        </p>
      </div>
      <progress
        aria-label="Progress"
        max={Math.max(1, left === undefined ? total : labelled + left)}
        value={phase === "done" ? labelled || 1 : labelled}
      />
      <p class="hint" aria-live="polite">
        {hint} {(phase === "learn" || !hasSteps) && view.expectation}
      </p>
      {view.inbox?.audits.map(({ profile, verdict, text }) => (
        <p key={profile} class={verdict === "broken" ? "notice" : "hint"}>
          <bdi>{profile}</bdi>: {text}
        </p>
      ))}
    </header>
  );
}
