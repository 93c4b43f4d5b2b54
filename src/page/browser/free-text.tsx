import { useState } from "preact/hooks";
import type { FormProps } from "./form-props.js";
import { isConfirm, Key, useFocus, useKeys } from "./keys.js";
import { textOf, toNumber } from "./leaves.js";
import { Answer, Source } from "./source.js";

export function FreeText({ row, onLabel }: FormProps) {
  const { suggestion, earlier, form } = row;
  const start = textOf(earlier ?? suggestion);
  const [text, setText] = useState(start);
  const field = useFocus<HTMLTextAreaElement>();
  const isKept = suggestion !== undefined && text.trim() === textOf(suggestion).trim();
  const answer = isKept ? suggestion : form.kind === "number" ? toNumber(text) : text.trim() || undefined;
  const save = () => answer !== undefined && onLabel(answer);
  useKeys((event) => isConfirm(event) && [save()].length > 0);
  return (
    <>
      <Source row={row} />
      <Answer
        row={row}
        title={suggestion === undefined ? "What is the answer?" : "Is this answer right? If not, correct it."}
      >
        <textarea
          ref={field}
          dir="auto"
          rows={2}
          aria-label="The answer"
          aria-describedby="row-text"
          data-start={start}
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
        />
        <p class="note doubtful" role="status">
          {answer === undefined && text.trim() && "Write a number, such as 1234.5."}
        </p>
        <button type="button" class="primary" disabled={answer === undefined} onClick={save}>
          {isKept ? "It is right" : "Save"} <Key>Enter</Key>
        </button>
      </Answer>
    </>
  );
}
