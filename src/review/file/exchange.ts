// What a review shows of a recorded exchange, and the form that each row takes where they are not all alike.
import { filesOf, textOf } from "../../core/conversation.js";
import type { Attachment } from "../../core/model.js";
import { hasTools } from "../../profiles/conditions.js";
import type { Setup } from "../../records/setup.js";
import type { Recorded } from "../../traffic/recorded.js";
import { answerOf, callsOf } from "../../traffic/recorded-reply.js";
import { canonicalJson, type Json } from "../../util/json.js";
import { groupBy, range } from "../../util/lists.js";
import { formOf, type Known } from "../answers/form.js";
import { shapeOf } from "../shape.js";
import type { Form, Item, Turn } from "../source.js";

/** What is kept of an exchange to work out its row's form. */
export interface Offered {
  known: Known;
  tools: NonNullable<Recorded["exchange"]>["tools"];
  calls?: Json[];
}

/** A file that the request didn't hold is known by an address, and none of those is ever fetched. */
function fileOf(file: Attachment | undefined): string {
  if (file && "base64" in file) return `data:${file.mediaType};base64,${file.base64()}`;
  return file && "url" in file ? file.url : `provider://${file?.fileId ?? "a sound or another kind of file"}`;
}

/** All that the model saw, in its order, and the claims of a long reply. */
export function conversationOf({ exchange, asked, claims }: Recorded): Pick<Item, "turns" | "files" | "claims"> {
  const files: string[] = [];
  const held = (some: (Attachment | undefined)[]) => some.map((file) => files.push(fileOf(file)) - 1);
  const said = exchange?.turns.map((turn): Turn => {
    const calls = turn.parts.flatMap((part) =>
      part.type === "tool-call" ? `Calls ${part.name} ${part.arguments}` : [],
    );
    return {
      role: turn.role,
      content: [textOf(turn), ...calls].filter(Boolean).join("\n"),
      files: held(filesOf(turn)),
    };
  }) ?? [
    { role: "system", content: asked.system ?? "" },
    ...(asked.messages ?? []).map(({ role, content, attachments = [] }) => ({
      role,
      content,
      files: held(attachments),
    })),
    { role: "user", content: asked.question ?? "" },
  ];
  const turns: Turn[] = [
    ...said,
    ...(exchange?.providerRuns ?? []).map((content = "") => ({ role: "tool", content })),
    { role: "context", content: asked.context ?? "", files: held((asked.attach ?? []) as Attachment[]) },
  ];
  return { turns: turns.filter((turn) => turn.content || turn.files?.length), files, ...(claims && { claims }) };
}

/** A reply that could not be rated has no setup, but its request still says what was asked for. */
export function offeredIn(recorded: Recorded): Offered {
  const { choices, multiple, scale, instruction, schema = recorded.exchange?.schema, type } = recorded.asked;
  const known = { choices, multiple, scale, instruction, schema, type: type ?? (schema ? "json" : undefined) } as Known;
  return { known, tools: recorded.exchange?.tools ?? [], calls: callsOf(recorded) };
}

/** A reply in words has the form that it would have without tools, as one field where that is not JSON. */
function callsForm({ tools }: Offered, { choices, kind, shape, schema }: Form): Form {
  const options = choices?.map(({ value }) => value);
  const one = { type: kind === "number" ? "number" : "string", options } as const;
  return {
    kind: "calls",
    shape: shape ?? (kind === "multiple" ? { item: one } : one),
    schema,
    tools: tools.map(({ name, description, parameters }) => {
      const own = (parameters ?? { type: "object" }) as Json;
      const { keys = [], other } = shapeOf([], own);
      return { name, description, schema: own, shape: { keys, ...(Object(own).additionalProperties && { other }) } };
    }),
  };
}

type Scored = { setup?: Setup; offered?: Offered };

function knownOf({ setup, offered }: Scored): Known {
  // The setup of a call says nothing of a reply in words.
  if (!setup || offered?.calls) return offered?.known ?? {};
  const { type, choices, scale, schema, instruction } = setup.task;
  const { claims } = setup.method;
  return { type: hasTools(setup) && !offered ? "text" : type, choices, scale, schema, instruction, claims };
}

/** A request whose own settings were wrong got no score. It is still read, and must not hold up the rows after it. */
function wordsForm(known: Known, answers: Json[]): Form {
  const isOpen = !known.choices && !known.scale && [undefined, "choice", "multiple"].includes(known.type);
  try {
    const form = formOf(answers, false, isOpen ? { ...known, type: "text" } : known);
    return form.choices && new Set(form.choices.map(({ label }) => label)).size < 2 ? { kind: "text" } : form;
  } catch {
    return { kind: "text" };
  }
}

/** `answers` are the replies in words of the rows that share it. */
function formFor(own: Known, offered: Offered | undefined, answers: Json[]): Form {
  const words = { ...wordsForm(own, answers), instruction: own.instruction };
  return offered?.tools.length && words.kind !== "claims" ? callsForm(offered, words) : words;
}

export function formOfExchange(recorded: Recorded): Form {
  const offered = offeredIn(recorded);
  const known = knownOf({ setup: recorded.setup, offered });
  return formFor(
    { ...known, choices: known.choices ?? offered.known.choices },
    offered,
    offered.calls ? [] : [answerOf(recorded)],
  );
}

/** Undefined if one form does for all the rows. `cells` hold the model's answers. */
export function ownForms(rows: Scored[], cells: Json[], areRecorded: boolean) {
  const known = rows.map(knownOf);
  const scored = known.filter((_, row) => rows[row]?.setup);
  // The rows of a table may each have their own choices, and still share a form.
  const kinds = new Set(scored.map((one) => (areRecorded ? canonicalJson(one) : one.type)));
  if (kinds.size <= 1 && !rows.some(({ setup, offered }) => hasTools(setup) || offered?.tools.length)) return undefined;
  const forms: Form[] = [];
  for (const group of groupBy(range(rows.length), (row) =>
    canonicalJson([known[row], rows[row]?.offered?.tools]),
  ).values()) {
    const [first = 0] = group;
    const answers = group.flatMap((row) => (rows[row]?.offered?.calls ? [] : [cells[row] ?? null]));
    const form = formFor(known[first] ?? {}, rows[first]?.offered, answers);
    for (const row of group) forms[row] = form;
  }
  return forms;
}
