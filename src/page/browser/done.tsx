import { useState } from "preact/hooks";
import type { Outcome } from "../../review/outcome.js";
import { counted, percent } from "../../util/format.js";
import type { View } from "../view.js";
import { type EstimateTable, tablesOf } from "../wording.js";
import { useFocus } from "./keys.js";

const NEXT = { sample: "Give it to howsure tune or howsure audit.", flagged: "", live: "" };

export function Done({ view, outcome }: { view: View; outcome: Outcome }) {
  const { goal, output, isStopped } = view;
  const { certified, summary, total, read, corrected, skipped, found = {} } = outcome;
  const heading = useFocus<HTMLHeadingElement>();
  // Only a bound on the error says that the file as a whole is right.
  const met = outcome.maxError === undefined ? "The goal is met" : "The file is finished";
  const title = typeof goal === "string" ? "No rows are left" : certified ? met : "Nothing is certified";
  const figures = [
    ...Object.entries(found).map(([label, count]) => [count.toLocaleString("en"), `found with the label ${label}`]),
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
        {isStopped ? "You can close this tab." : !certified && skipped > 0 && "To go on, go back to the skipped rows."}
      </p>
      {tablesOf(outcome).map((table) => (
        <Estimates {...table} />
      ))}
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

const FIRST_ROWS = 12;

/** Each estimate is a bar from 0, and its interval a line. */
function Estimates({ title, header, names, rows }: EstimateTable) {
  const [isWhole, setWhole] = useState(rows.length <= FIRST_ROWS + 2);
  const shown = isWhole ? rows : rows.slice(0, FIRST_ROWS);
  const [least, most] = [Math.min(0, ...shown.map(({ low }) => low)), Math.max(0, ...shown.map(({ high }) => high))];
  const part = (length: number) => `${(100 * length) / (most - least)}%`;
  const span = (from: number, to: number) => ({
    left: part(Math.min(from, to) - least),
    width: part(Math.abs(to - from)),
  });
  return (
    <section class="estimates">
      <table>
        <caption>{title}</caption>
        <thead>
          <tr>
            {header.map((name, place) => [
              place === names && <td class="bar" />,
              <th scope="col" class={place < names ? "named" : undefined}>
                {name}
              </th>,
            ])}
          </tr>
        </thead>
        <tbody>
          {shown.map(({ cells, estimate, low, high }) => (
            <tr>
              {cells.slice(0, names).map((name) => (
                <th scope="row" class="named">
                  <bdi>{name}</bdi>
                </th>
              ))}
              <td class="bar">
                <div>
                  <i style={span(0, estimate)} />
                  <i class="zero" style={span(0, 0)} />
                  <i class="interval" style={span(low, high)} />
                </div>
              </td>
              {cells.slice(names).map((figure) => (
                <td>{figure}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {!isWhole && (
        <button type="button" onClick={() => setWhole(true)}>
          Show all {rows.length}
        </button>
      )}
    </section>
  );
}
