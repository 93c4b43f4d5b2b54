// Which result belongs to which call. An application sends them in any order, and ties them together by ids.
import type { Part, ToolCall, Turn } from "../core/conversation.js";
import { groupBy } from "../util/lists.js";
import { textPart } from "./request-parts.js";

/** What a tool returned, marked with the id of its call. */
export function resultParts(id: string | undefined, parts: Part[]): Part[] {
  return id === undefined
    ? parts
    : (parts.length > 0 ? parts : [textPart("")]).map((part) => ({ ...part, resultOf: id }));
}

/** A conversation in steps: what the assistant said and the results that follow, or else one other turn. */
export function* stepsOf(turns: Turn[]) {
  for (let start = 0, end = 0; start < turns.length; start = end) {
    while (turns[end]?.role === "assistant") end++;
    const asking = turns.slice(start, end);
    while (turns[end]?.role === "tool") end++;
    const answering = turns.slice(start + asking.length, end);
    end = Math.max(end, start + 1);
    const calls = asking.flatMap(({ parts }) => parts).filter((part): part is ToolCall => part.type === "tool-call");
    yield { start, run: turns.slice(start, end), asking, answering, calls };
  }
}

/** One turn for each result. Without ids that tell them apart, that is each turn, or else each part. */
export function resultsIn(answering: Turn[], count: number): Turn[] {
  const parts = answering.flatMap((turn) => turn.parts);
  const byId = [...groupBy(parts, ({ resultOf }) => resultOf).values()];
  if (answering.length === count) return answering;
  return (byId.length === count && parts[0]?.resultOf ? byId : parts.map((part) => [part])).map((own) => ({
    role: "tool",
    parts: own,
  }));
}

/** The turns with results in the order of their calls, which is all that ties them together once they are told in words. */
export function inCallOrder(turns: Turn[]): Turn[] {
  return [...stepsOf(turns)].flatMap(({ run, asking, answering, calls }) => {
    const places = new Map(calls.map(({ id }, place) => [id, place]));
    const placeOf = ({ resultOf }: Part) => places.get(resultOf) ?? -1;
    const parts = answering.flatMap((turn) => turn.parts);
    const sorted = parts.toSorted((a, b) => placeOf(a) - placeOf(b));
    if (places.size < calls.length || sorted.every((part, index) => part === parts[index])) return run;
    return [...asking, ...[...groupBy(sorted, placeOf).values()].map((own): Turn => ({ role: "tool", parts: own }))];
  });
}

/** Whether different calls got different results, with no ids to say which is whose. */
export function hasUnpairedResults(turns: Turn[]): boolean {
  return [...stepsOf(turns)].some(({ answering, calls }) => {
    const results = resultsIn(answering, calls.length).map(({ parts }) => JSON.stringify(parts));
    const asked = calls.map(({ name, arguments: values }) => name + values);
    return calls.some(({ id }) => id === undefined) && new Set(asked).size > 1 && new Set(results).size > 1;
  });
}
