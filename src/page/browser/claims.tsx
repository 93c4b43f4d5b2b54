import { useLayoutEffect, useState } from "preact/hooks";
import type { Claim } from "../../core/result.js";
import { percent } from "../../util/format.js";
import { display } from "../../util/json.js";
import type { FormProps } from "./form-props.js";
import { FreeText } from "./free-text.js";
import { digitAt, digitOf, isConfirm, Key, useFocus, useKeys } from "./keys.js";
import { Answer, Source } from "./source.js";

const VERDICTS: Record<Claim["verdict"], string> = {
  supported: "Supported",
  contradicted: "Contradicted",
  "not-mentioned": "Not in the source",
  conflicting: "The passages disagree",
};

function without(answer: string, claims: Claim[]): string {
  const cut = (text: string, { start, end }: Claim) => text.slice(0, start) + text.slice(end).replace(/^ +/, "");
  return claims.length > 0 ? claims.reduceRight(cut, answer).trim() : answer;
}

/** A long answer. Its wrong claims are struck out, or else its text is rewritten. */
export function Claims({ row, onLabel }: FormProps) {
  const [draft, setDraft] = useState(row.earlier === row.suggestion ? undefined : row.earlier);
  if (draft === undefined && row.claims?.length) return <ClaimList row={row} onLabel={onLabel} onRewrite={setDraft} />;
  return <FreeText row={{ ...row, earlier: draft }} onLabel={onLabel} />;
}

function ClaimList({ row, onLabel, onRewrite }: FormProps & { onRewrite(text: string): void }) {
  const { claims = [], context = "" } = row;
  const weakest = claims.reduce(
    (low, claim, place) => (claim.confidence < (claims[low]?.confidence ?? 0) ? place : low),
    0,
  );
  const [current, setCurrent] = useState(weakest);
  const [struck, setStruck] = useState<number[]>([]);
  const list = useFocus<HTMLDivElement>();
  const whole = display(row.suggestion);
  const answer = without(
    whole,
    claims.filter((_, place) => struck.includes(place)),
  );
  function toggle(place: number): void {
    setCurrent(place);
    setStruck(struck.includes(place) ? struck.filter((one) => one !== place) : [...struck, place]);
  }
  useKeys((event) => {
    const byDigit = claims.findIndex((_, place) => digitOf(event) && digitAt(place) === digitOf(event));
    const step = event.target === list.current && { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (byDigit >= 0) toggle(byDigit);
    else if (event.key === " " && event.target === list.current) toggle(current);
    else if (step) setCurrent(Math.max(0, Math.min(claims.length - 1, current + step)));
    else if (isConfirm(event)) onLabel(answer);
    else if (event.key === "e" && !event.ctrlKey && !event.metaKey && !event.altKey) onRewrite(answer);
    else return false;
    return true;
  });
  useLayoutEffect(() => {
    if (document.activeElement === list.current)
      document.getElementById(`claim-${current}`)?.scrollIntoView({ block: "nearest" });
  }, [current]);

  const passagesOf = ({ source, conflict }: Claim) => (context ? [source ?? [], conflict ?? []].flat() : []);
  const marks = claims.flatMap((claim, place) =>
    passagesOf(claim).map((span) => ({
      ...span,
      isCurrent: place === current,
      isDoubtful: claim.verdict !== "supported",
    })),
  );
  return (
    <>
      <Source row={row} marks={marks} />
      <Answer row={row} title="Strike out any claim that is wrong.">
        <div
          class="choices claims"
          ref={list}
          role="listbox"
          tabIndex={0}
          aria-multiselectable="true"
          aria-labelledby="ask"
          aria-describedby="row-text"
          aria-activedescendant={`claim-${current}`}
        >
          {claims.map((claim, place) => (
            <button
              type="button"
              role="option"
              tabIndex={-1}
              id={`claim-${place}`}
              class={place === current ? "current" : undefined}
              aria-selected={struck.includes(place)}
              aria-keyshortcuts={digitAt(place)}
              onClick={() => [toggle(place), list.current?.focus({ preventScroll: true })]}
            >
              <Key>{digitAt(place)}</Key>
              <span class="name">
                <bdi class="claim">{claim.text}</bdi>
                <small class={claim.verdict === "supported" ? undefined : "doubtful"}>
                  {struck.includes(place) ? "Struck out" : `${VERDICTS[claim.verdict]} · ${percent(claim.confidence)}`}
                </small>
                {passagesOf(claim).map(({ start, end }) => (
                  <q dir="auto">{context.slice(start, end)}</q>
                ))}
              </span>
              {place === current && <Key>Space</Key>}
            </button>
          ))}
        </div>
        {/[\p{L}\p{N}]/u.test(without(whole, claims)) && (
          <p class="note text">The answer also says: {without(whole, claims)}</p>
        )}
        <div class="buttons">
          <button type="button" class="primary" onClick={() => onLabel(answer)}>
            {struck.length > 0 ? "Save the rest" : "All are right"} <Key>Enter</Key>
          </button>
          <button type="button" aria-keyshortcuts="E" onClick={() => onRewrite(answer)}>
            Edit the text <Key>E</Key>
          </button>
        </div>
      </Answer>
    </>
  );
}
