import { callsIn } from "../../review/answers/calls.js";
import type { FormProps } from "./answer.js";
import { useDraft } from "./draft.js";
import { FieldsForm } from "./fields.js";
import { NO_EDITS, partsOf } from "./parts.js";

/** The right reply where tools were offered: one call or several, each with its tool's form, or else words. */
export function Calls({ row, onLabel }: FormProps) {
  const { tools = [] } = row.form;
  const start = row.earlier ?? row.suggestion;
  const given = callsIn(start);
  // A call keeps its place, so that what was typed for a tool is still there when that tool is chosen again.
  const [draft, setDraft] = useDraft(row, { edits: NO_EDITS, names: given.map(({ name }): string | null => name) });
  const calls = draft.names.flatMap((name, place) => {
    if (name === null) return [];
    const own = given[place]?.name === name ? given[place].arguments : undefined;
    const form = tools.find((tool) => tool.name === name);
    const root = partsOf(own, form ?? { shape: { keys: [] } }, draft.edits, [place, name]);
    if (!form) root.problem = "is no tool that was offered";
    return { name, place, root, description: form?.description };
  });
  const words = partsOf(given.length > 0 ? undefined : start, row.form, draft.edits, ["words", ""]);
  const setName = (place: number, name: string | null) =>
    setDraft({ ...draft, names: Object.assign([...draft.names], { [place]: name }) });

  const picker = (place: number, name: string | null) => (
    <select
      class="tool"
      aria-label="The reply"
      value={name ?? ""}
      onInput={({ currentTarget }) => setName(place, currentTarget.value || null)}
    >
      {[...new Set([...tools.map((tool) => tool.name), ...(name ? [name] : [])])].map((one) => (
        <option value={one}>Call {one}</option>
      ))}
      <option value="">{calls.length > 1 ? "No such call" : "Reply in words, with no call"}</option>
    </select>
  );
  return (
    <FieldsForm
      {...{ row, onLabel }}
      title="Correct the reply if it is wrong."
      roots={calls.length > 0 ? calls.map(({ root }) => root) : [words]}
      answer={
        calls.length > 0
          ? calls.map(({ name, root }) => ({ name, arguments: root.edited ?? {} }))
          : (words.edited ?? undefined)
      }
      edits={draft.edits}
      onEdits={(edits, field) => setDraft({ ...draft, edits }, field)}
    >
      {(view) => (
        <>
          {(calls.length > 0 ? calls : [{ name: null, place: 0, root: words, description: "" }]).map((call) => (
            <div class="call" key={call.place}>
              {picker(call.place, call.name)}
              {call.description && <small dir="auto">{call.description}</small>}
              {view(call.root)}
            </div>
          ))}
          {calls.length > 0 && (
            <button type="button" class="quiet" onClick={() => setName(draft.names.length, tools[0]?.name ?? null)}>
              + Add a call
            </button>
          )}
        </>
      )}
    </FieldsForm>
  );
}
