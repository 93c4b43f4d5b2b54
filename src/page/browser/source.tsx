import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Span } from "../../core/result.js";
import { percent } from "../../util/format.js";
import type { RowView } from "../view.js";

export interface Mark extends Span {
  isCurrent?: boolean;
  isDoubtful?: boolean;
}

/** A longer text is set as a passage, and a shorter one large enough to take in at a glance. */
const SHORT = 280;

/** The row itself. `marks` are places in its context, or else in its question. */
export function Source({ row, marks = [] }: { row: RowView; marks?: Mark[] }) {
  const { place, history = [], question, context, files } = row;
  const body = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const [box, mark] = [body.current, body.current?.querySelector<HTMLElement>("mark.current")];
    if (box && mark) box.scrollTop = mark.offsetTop - box.clientHeight / 3;
  }, [marks.find(({ isCurrent }) => isCurrent)?.start]);
  const isShort = question.length <= SHORT && !question.includes("\n");
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a long text must scroll by keyboard
    <section class="card source" aria-labelledby="place" tabIndex={0} ref={body}>
      <h2 id="place">{place}</h2>
      <div id="row-text">
        {history.map(({ role, content }) => (
          <p class="text turn" dir="auto">
            <b>{role}</b> {content}
          </p>
        ))}
        {question && (
          <p class={isShort ? "text short" : "text"} dir="auto">
            {marked(question, context === undefined ? marks : [])}
          </p>
        )}
        {context && (
          <p class="text passage" dir="auto">
            {marked(context, marks)}
          </p>
        )}
      </div>
      {files.map(({ name, address, isPdf, problem }) => (
        <figure>
          {problem && <p class="notice">{problem}</p>}
          {address &&
            (isPdf ? (
              <iframe src={`${address}#navpanes=0&view=FitH`} title={name} />
            ) : (
              <img src={address} alt={name} />
            ))}
          <figcaption>
            <a href={address} target="_blank" rel="noopener">
              {name}
            </a>
          </figcaption>
        </figure>
      ))}
    </section>
  );
}

/** The text in pieces, so that marks may overlap. */
function marked(text: string, marks: Mark[]): ComponentChildren[] {
  const edges = [...new Set([0, ...marks.flatMap(({ start, end }) => [start, end])])].sort((a, b) => a - b);
  return edges.map((edge, index) => {
    const piece = text.slice(edge, edges[index + 1]);
    const over = marks.filter(({ start, end }) => start <= edge && edge < end);
    const current = over.find(({ isCurrent }) => isCurrent);
    const tone = (current ?? over[0])?.isDoubtful ? "doubtful" : "";
    return over.length > 0 && piece ? <mark class={current ? `current ${tone}` : tone}>{piece}</mark> : piece;
  });
}

/** The side on which the answer is given. */
export function Answer({ row, title, children }: { row: RowView; title: string; children: ComponentChildren }) {
  const { isBlind, suggestion, confidence, form } = row;
  const note = isBlind
    ? "The model's answer is hidden here, so that it can't sway yours."
    : suggestion === undefined
      ? "The model gave no answer."
      : confidence !== undefined && `The model's confidence is ${percent(confidence)}.`;
  return (
    <section class="card answer" aria-labelledby="ask">
      <h2 id="ask" dir="auto">
        {form.choices && form.instruction ? form.instruction : title}
      </h2>
      {!form.choices && form.instruction && <p class="note">{form.instruction}</p>}
      {children}
      {note && <p class="note">{note}</p>}
    </section>
  );
}
