import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Turn } from "../../review/source.js";
import type { RowView } from "../view.js";
import { Document } from "./documents.js";
import { useRowKeys } from "./keys.js";
import { type Mark, type MarksIn, markProps } from "./marks.js";

/** A longer text is set as a passage, and a shorter one large enough to take in at a glance. */
const SHORT = 280;

const SPEAKERS: Record<string, string> = { system: "System prompt", tool: "Tool's result", context: "Context" };

export const isShort = (text: string) => text.length <= SHORT && !text.includes("\n");

function turnsOf({ turns, history = [], question }: RowView): Turn[] | undefined {
  return turns ?? (history.length > 0 ? [...history, { role: "user", content: question }] : undefined);
}

/** Every text that the row shows. */
export function textsOf(row: RowView): string[] {
  const { question, context, turns, columns } = row;
  const said = turnsOf(row)?.map(({ content }) => content) ?? [question];
  return [...said, turns ? "" : (context ?? ""), ...columns.map(({ text }) => text)].filter(Boolean);
}

/** The row itself, whole. Page Up and Page Down scroll it from anywhere. */
export function Source({ row, marksIn = () => [] }: { row: RowView; marksIn?: MarksIn }) {
  const { place, id, question, context, files, columns, form } = row;
  const turns = turnsOf(row);
  const body = useRef<HTMLDivElement>(null);
  const shown = useRef<unknown>(undefined);
  /** Brings the current mark into view. Before there is one, a conversation opens at the message that was answered. */
  function reveal(): void {
    const box = body.current;
    const asked =
      shown.current === undefined ? [...(box?.querySelectorAll<HTMLElement>(".turn.user") ?? [])].at(-1) : undefined;
    const target = box?.querySelector<HTMLElement>("mark.current") ?? asked;
    // The person may have scrolled away from a mark, so only a new one moves the text.
    if (!box || !target || (target.dataset.at ?? "") === shown.current) return;
    shown.current = target.dataset.at ?? "";
    const [{ top, bottom, left, right }, pane] = [target.getBoundingClientRect(), box.getBoundingClientRect()];
    if (top < pane.top + 48 || bottom > pane.bottom) box.scrollTop += top - pane.top - pane.height / 3;
    if (left < pane.left || right > pane.right) box.scrollLeft += left - pane.left - pane.width / 3;
  }
  useLayoutEffect(reveal);
  useRowKeys(({ key, ctrlKey }) => {
    const step = !ctrlKey && { PageDown: 0.85, PageUp: -0.85 }[key];
    if (step) body.current?.scrollBy(0, step * body.current.clientHeight);
    return Boolean(step);
  });
  const text = (content: string, style = "") => (
    <p class={`text ${style}`} dir="auto">
      {marked(content, marksIn(content))}
    </p>
  );
  const documents = (some: typeof files) => some.map((file) => <Document {...{ file, marksIn }} onLoad={reveal} />);
  const isAlone = !context && files.length === 0 && columns.length === 0;
  return (
    <section class="card source" aria-labelledby="place">
      <h2 id="place">
        {place} {id && <bdi class="id">id {id}</bdi>}
      </h2>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a long text must scroll by keyboard */}
      <div class="scrolls" tabIndex={0} ref={body}>
        <div id="row-text">
          {!form.choices && form.instruction && <p class="note text">{form.instruction}</p>}
          {turns?.map(({ role, content, files: own = [] }) => (
            <div class={`turn ${role}`}>
              <h3>{SPEAKERS[role] ?? role}</h3>
              {content && text(content)}
              {documents(own.flatMap((position) => files[position] ?? []))}
            </div>
          ))}
          {!turns && question && text(question, !isShort(question) ? "" : isAlone ? "short" : "lead")}
          {!row.turns && context && text(context, "passage")}
          {columns.map((cell) => (
            <dl class="cell">
              <dt dir="auto">{cell.name}</dt>
              <dd>{text(cell.text)}</dd>
            </dl>
          ))}
        </div>
        {!row.turns && documents(files)}
      </div>
    </section>
  );
}

/** The text in pieces, so that marks may overlap. */
function marked(text: string, marks: Mark[]): ComponentChildren[] {
  const edges = [...new Set([0, ...marks.flatMap(({ start, end }) => [start, end])])].sort((a, b) => a - b);
  return edges.map((edge, index) => {
    const piece = text.slice(edge, edges[index + 1]);
    const over = marks.filter(({ start, end }) => start <= edge && edge < end);
    const mark = over.find(({ isCurrent }) => isCurrent) ?? over.find(({ isOther }) => isOther) ?? over[0];
    return mark && piece ? <mark {...markProps(mark)}>{piece}</mark> : piece;
  });
}

/** The words that were last selected in the row, on one line. */
export function useSelected(): string {
  const [selected, setSelected] = useState("");
  useEffect(() => {
    function read(): void {
      const selection = getSelection();
      const isInRow = selection?.anchorNode?.parentElement?.closest(".source");
      if (isInRow) setSelected(String(selection).replace(/\s+/g, " ").trim());
    }
    document.addEventListener("selectionchange", read);
    return () => document.removeEventListener("selectionchange", read);
  }, []);
  return selected;
}
