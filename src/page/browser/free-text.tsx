import { Answer, type FormProps } from "./answer.js";
import { useDraft } from "./draft.js";
import { isConfirm, Key, useFocus, useRowKeys } from "./keys.js";
import { Source } from "./source.js";
import { type Typed, textOf, typedNumber } from "./typed.js";

export function FreeText(props: FormProps) {
  const [text, setText] = useDraft(props.row, textOf(props.row.earlier ?? props.row.suggestion));
  return <TextForm {...props} text={text} onText={(next) => setText(next, "text")} />;
}

export function TextForm({ row, onLabel, text, onText }: FormProps & { text: string; onText(text: string): void }) {
  const { suggestion, form } = row;
  const field = useFocus<HTMLTextAreaElement>();
  const isKept = suggestion !== undefined && text.trim() === textOf(suggestion).trim();
  const { value, problem }: Typed =
    form.kind === "number" && !isKept ? typedNumber(text) : { value: isKept ? suggestion : text.trim() };
  const isReady = value !== undefined && (isKept || value !== "");
  const save = () => isReady && onLabel(value);
  useRowKeys((event) => isConfirm(event) && [save()].length > 0);
  return (
    <>
      <Source row={row} />
      <Answer row={row} title={suggestion === undefined ? "What is the answer?" : "Correct the answer if it is wrong."}>
        <textarea
          ref={field}
          class="whole"
          dir="auto"
          rows={2}
          aria-label="The answer"
          aria-describedby="row-text"
          value={text}
          onInput={(event) => onText(event.currentTarget.value)}
        />
        <p class="note doubtful" role="status">
          {problem && text.trim() && `It ${problem}.`}
        </p>
        <button type="button" class="primary" disabled={!isReady} onClick={save}>
          {isKept ? "It is right" : form.kind === "number" && isReady ? `Save ${value}` : "Save"} <Key>Enter</Key>
        </button>
      </Answer>
    </>
  );
}
