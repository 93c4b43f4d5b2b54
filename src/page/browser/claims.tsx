import { useLayoutEffect, useState } from "preact/hooks";
import type { Claim } from "../../core/result.js";
import { strikeOut, verdictsOn } from "../../review/answers/claims.js";
import type { ShownClaim } from "../../review/source.js";
import { percent } from "../../util/format.js";
import { maxBy } from "../../util/lists.js";
import { Answer, type FormProps } from "./answer.js";
import { useDraft } from "./draft.js";
import { TextForm } from "./free-text.js";
import { characterOf, digitAt, isConfirm, Key, useFocus, useRowKeys } from "./keys.js";
import { usePaging } from "./paging.js";
import { Source } from "./source.js";
import { textOf } from "./typed.js";

const VERDICTS: Record<Claim["verdict"], string> = {
  supported: "Supported",
  contradicted: "Contradicted",
  "not-mentioned": "Not in the source",
  conflicting: "The passages disagree",
};

interface Draft {
  struck: number[];
  /** Present once the text is being rewritten. */
  text?: string;
}

/** A label that was taken back comes as it was given: with its claims struck out, or as its own text. */
function startOf({ suggestion = null, earlier = suggestion, claims }: FormProps["row"]): Draft {
  const verdicts = verdictsOn({ answer: suggestion, claims }, earlier) ?? [];
  const struck = [...verdicts.keys()].filter((place) => verdicts[place]?.verdict === "wrong");
  const gone = claims?.filter((_, place) => struck.includes(place)) ?? [];
  const isStruck = verdicts.length > 0 && strikeOut(String(suggestion), gone) === earlier;
  return isStruck ? { struck } : { struck: [], text: textOf(earlier) };
}

/** A long answer. Its wrong claims are struck out, or else its text is rewritten. */
export function Claims(props: FormProps) {
  const [draft, setDraft] = useDraft(props.row, startOf(props.row));
  if (draft.text === undefined) return <ClaimList {...props} struck={draft.struck} onDraft={setDraft} />;
  return <TextForm {...props} text={draft.text} onText={(text) => setDraft({ ...draft, text }, "text")} />;
}

function ClaimList({ row, onLabel, struck, onDraft }: FormProps & { struck: number[]; onDraft(draft: Draft): void }) {
  const { claims = [], context = "" } = row;
  const [current, setCurrent] = useState(maxBy(claims.keys(), (place) => -(claims[place]?.confidence ?? 0)) ?? 0);
  const list = useFocus<HTMLOListElement>();
  const { isRead, look, turn } = usePaging(list);
  const whole = String(row.suggestion);
  const answer = strikeOut(
    whole,
    claims.filter((_, place) => struck.includes(place)),
  );
  function toggle(place: number): void {
    setCurrent(place);
    onDraft({ struck: struck.includes(place) ? struck.filter((one) => one !== place) : [...struck, place] });
  }
  const save = () => turn() || onLabel(answer);
  const keyAt = (place: number) => (claims.length <= 10 ? digitAt(place) : undefined);
  useRowKeys((event) => {
    const character = characterOf(event);
    const byDigit = claims.findIndex((_, place) => character && keyAt(place) === character);
    const step = event.target === list.current && { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (byDigit >= 0) toggle(byDigit);
    else if (event.key === " " && event.target === list.current) toggle(current);
    else if (step) setCurrent(Math.max(0, Math.min(claims.length - 1, current + step)));
    else if (isConfirm(event)) save();
    else if (character === "e") onDraft({ struck, text: answer });
    else return false;
    return true;
  });
  const [opened] = useState({ current, struck });
  useLayoutEffect(() => {
    // It opens at the top, so that turning the pages passes every claim.
    const isMoved = current !== opened.current || struck !== opened.struck || list.current?.scrollTop;
    if (isMoved) list.current?.querySelector(".current")?.scrollIntoView({ block: "nearest" });
  }, [current, struck]);

  const passagesOf = ({ source, conflict }: ShownClaim) => (context ? [source ?? [], conflict ?? []].flat() : []);
  const marks = claims.flatMap((claim, place) =>
    passagesOf(claim).map((span) => ({
      ...span,
      isCurrent: place === current,
      isDoubtful: claim.verdict && claim.verdict !== "supported",
    })),
  );
  /** A conversation shows the context in pieces, such as each tool's result. */
  function marksIn(text: string) {
    const offset = context.indexOf(text);
    return marks
      .map((mark) => ({
        ...mark,
        start: Math.max(0, mark.start - offset),
        end: Math.min(text.length, mark.end - offset),
      }))
      .filter(({ start, end }) => offset >= 0 && start < end);
  }
  /** What stands between two claims, such as a heading, is shown in its place. A list's own numbers are not. */
  function between(place: number) {
    const text = whole
      .slice(claims[place - 1]?.end ?? 0, claims[place]?.start)
      .replace(/(?:^|\n)\s*(?:\d+[.)]|[-*+•])\s*$/, "");
    return /[\p{L}\p{N}]/u.test(text) && <li class="note text">{text.trim()}</li>;
  }
  return (
    <>
      <Source row={row} marksIn={marksIn} />
      <Answer row={row} title="Strike out any claim that is wrong.">
        <ol
          class="claims scrolls"
          ref={list}
          // biome-ignore lint/a11y/noNoninteractiveTabindex: the arrows move through it
          tabIndex={0}
          aria-labelledby="ask"
          aria-describedby="row-text"
          onScroll={look}
        >
          {claims.map((claim, place) => [
            between(place),
            <li class={`claim ${struck.includes(place) ? "struck" : ""} ${place === current ? "current" : ""}`}>
              <button
                type="button"
                class="name"
                tabIndex={-1}
                aria-current={place === current}
                onClick={() => [setCurrent(place), list.current?.focus({ preventScroll: true })]}
              >
                <bdi>{claim.text}</bdi>
                {claim.verdict && (
                  <small class={claim.verdict === "supported" ? undefined : "doubtful"}>
                    {VERDICTS[claim.verdict]} · {percent(claim.confidence ?? 0)}
                  </small>
                )}
              </button>
              <button
                type="button"
                aria-label={`Wrong: ${claim.text}`}
                aria-pressed={struck.includes(place)}
                aria-keyshortcuts={keyAt(place)}
                onClick={({ detail }) => [toggle(place), detail && list.current?.focus({ preventScroll: true })]}
              >
                Wrong <Key>{keyAt(place) ?? (place === current ? "Space" : undefined)}</Key>
              </button>
            </li>,
          ])}
          {between(claims.length)}
        </ol>
        <div class="buttons">
          <button type="button" class="primary" onClick={save}>
            {!isRead ? "Show the rest" : struck.length > 0 ? `Save without ${struck.length}` : "All are right"}{" "}
            <Key>Enter</Key>
          </button>
          <button type="button" aria-keyshortcuts="E" onClick={() => onDraft({ struck, text: answer })}>
            Edit the text <Key>E</Key>
          </button>
        </div>
      </Answer>
    </>
  );
}
