import type { QuestionInput } from "../core/question-input.js";
import { isTemplate } from "../questions/system.js";
import type { Rated } from "../records/record.js";
import { ratePrepared } from "./answer.js";
import { checkOptions, type RaterOptions } from "./options.js";
import { type Prepared, prepare, type QuestionExtras } from "./prepare.js";

/** Rates any number of questions in one way. The library, the commands and the proxy all go through one. */
export interface Rater {
  /** Checks a question and plans its calls, but makes none. */
  prepare(question: QuestionInput, extras?: QuestionExtras): Prepared;
  rate(question: QuestionInput, extras?: QuestionExtras): Promise<Rated>;
  /** Refuses options that would make every question fail. */
  check(): void;
}

/** `otherOptions` names the options that the caller takes besides `ask`'s. */
export function createRater(options: RaterOptions, otherOptions: string[] = []): Rater {
  const settings = checkOptions(options, otherOptions);
  const prepared: Rater["prepare"] = (question, extras) =>
    prepare(settings, question, { signal: options.signal, ...extras });
  return {
    prepare: prepared,
    async rate(question, extras) {
      const { record } = await ratePrepared(prepared(question, extras));
      // A given answer comes back as it was written.
      if (record.question.answer !== undefined) record.result = { ...record.result, answer: record.question.answer };
      return record;
    },
    check() {
      const { messages: _, answer: __, systemTemplate: ___, system, examples, fields, ...form } = settings.shared;
      const probe = (shared: QuestionInput) => prepare({ ...settings, shared }, { question: "?" }, {});
      try {
        probe({ ...form, examples, fields, system: isTemplate(system) ? undefined : system });
      } catch (error) {
        // The rows may bring choices or a schema of their own.
        const schema = form.schema ?? (fields && settings.rule.profile?.task?.schema);
        if (form.choices ?? schema ?? form.scale ?? (form.type === "choice" ? undefined : form.type)) throw error;
        probe({ ...form, choices: ["a", "b"] });
      }
    },
  };
}
