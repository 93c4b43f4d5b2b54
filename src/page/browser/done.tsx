import { useState } from "preact/hooks";
import type { Outcome } from "../../review/outcome.js";
import { counted, percent } from "../../util/format.js";
import type { View } from "../view.js";
import { intervalText } from "../wording.js";
import { useFocus } from "./keys.js";

const NEXT = { sample: "Give it to howsure tune or howsure audit.", flagged: "", live: "" };

export function Done({ view, outcome }: { view: View; outcome: Outcome }) {
  const { goal, output, isStopped } = view;
  const { certified, summary, total, read, corrected, skipped } = outcome;
  const heading = useFocus<HTMLHeadingElement>();
  const title =
    typeof goal === "string" ? "No rows are left" : certified ? "The file is finished" : "Nothing is certified";
  const figures = [
    [read.toLocaleString("en"), "read"],
    [corrected.toLocaleString("en"), "corrected"],
    ...(certified ? [[percent((total - read - skipped) / total), "needed no reading"]] : []),
  ];
  return (
    <section class="card done" aria-labelledby="done">
      <h2 id="done" ref={heading} tabIndex={-1} aria-describedby="summary">
        {title}
      </h2>
      <p id="summary">{summary}</p>
      <ul class="figures" aria-hidden="true">
        {figures.map(([figure, name]) => (
          <li>
            <b>{figure}</b> {name}
          </li>
        ))}
      </ul>
      <p>
        It is saved as <code>{output}</code>. {typeof goal === "string" && NEXT[goal]}{" "}
        {isStopped && "You can close this tab."}
      </p>
      {outcome.shares.length > 0 && <Shares {...outcome} />}
      {outcome.corrections.length > 0 && <Corrections {...outcome} />}
    </section>
  );
}

function Corrections({ corrections }: Outcome) {
  return (
    <section class="corrections">
      <h3>The commonest corrections</h3>
      <ol>
        {corrections.map(({ from, to, count, example }) => (
          <li>
            <bdi>{from}</bdi> became <bdi>{to}</bdi> on {counted(count, "row")}
            <small class="clipped" dir="auto">
              {example}
            </small>
          </li>
        ))}
      </ol>
    </section>
  );
}

const FIRST_SHARES = 12;

function Shares({ shares, certainty = 0 }: Outcome) {
  const [isWhole, setWhole] = useState(false);
  const isScale = shares.every(({ label }) => Number.isFinite(Number(label)));
  const ordered = isScale ? shares.toSorted((a, b) => Number(a.label) - Number(b.label)) : shares;
  const shown = isWhole || isScale ? ordered : ordered.slice(0, FIRST_SHARES);
  const most = Math.max(...shares.map(({ high }) => high));
  const width = (share: number) => `${(100 * share) / most}%`;
  return (
    <table>
      <caption>Each label's share of the file</caption>
      <thead>
        <tr>
          <th scope="col">Label</th>
          <td class="bar" />
          <th scope="col">Share</th>
          <th scope="col">{percent(certainty, 3)} interval</th>
          <th scope="col">By the model</th>
        </tr>
      </thead>
      <tbody>
        {shown.map((one) => (
          <tr>
            <th scope="row">
              <bdi>{one.label}</bdi>
            </th>
            <td class="bar">
              <i style={{ width: width(one.share) }} />
              <i class="interval" style={{ marginLeft: width(one.low), width: width(one.high - one.low) }} />
            </td>
            <td>{percent(one.share, 1)}</td>
            <td>{intervalText(one)}</td>
            <td>{percent(one.modelShare, 1)}</td>
          </tr>
        ))}
      </tbody>
      {shown.length < shares.length && (
        <tfoot>
          <tr>
            <th scope="row">
              <button type="button" onClick={() => setWhole(true)}>
                Show all {shares.length}
              </button>
            </th>
          </tr>
        </tfoot>
      )}
    </table>
  );
}
