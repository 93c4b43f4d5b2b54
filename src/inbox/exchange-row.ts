// One exchange as a row for the page, in its own kind's form.
import { attachCell } from "../files/attached.js";
import { answerReader } from "../review/answers/read.js";
import { conversationOf, formOfExchange } from "../review/file/exchange.js";
import type { Form, Item } from "../review/source.js";
import type { Recorded } from "../traffic/recorded.js";
import { answerOf, callsOf, questionAsked } from "../traffic/recorded-reply.js";
import { at, mapValues } from "../util/lists.js";

/** Its confidences are left out, since they would tell an exchange that was drawn from one that was sent to review. */
export function itemOf(recorded: Recorded): Item & { form: Form } {
  const [form, calls] = [formOfExchange(recorded), callsOf(recorded)];
  const { question, messages, context } = questionAsked(recorded);
  const { fields = {} } = recorded.result ?? {};
  return {
    place: `${new Date(recorded.time).toISOString().slice(0, 19).replace("T", " ")} UTC`,
    name: recorded.id,
    question: question ?? messages?.at(-1)?.content ?? "",
    context,
    ...conversationOf(recorded),
    form,
    // Calls whose arguments are broken are no answer.
    answer: calls ? (calls.length > 0 ? calls : null) : answerReader(form)(answerOf(recorded)),
    fields: mapValues(fields, ({ answer, source }) => ({ answer, source })) as Item["fields"],
  };
}

/** An exchange holds its files' bytes, so no path is ever read. */
export function attachmentOf(file: string) {
  if (!file.startsWith("data:")) throw new Error("The model was given this by its address, so it isn't here.");
  return at(attachCell([file], "."), 0);
}
