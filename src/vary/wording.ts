import { inputError } from "../core/errors.js";
import { at, groupBy, range } from "../core/lists.js";
import type { CustomVariation, Method, Operation, Policy } from "../core/method.js";
import { OPERATIONS, WORDING_VARIATIONS } from "../core/names.js";
import { pick, type Random } from "../core/random.js";
import type { Session } from "../core/session.js";
import { WORD_EDITS } from "./edits.js";
import { isEnglish } from "./english.js";
import { type Draft, rewrite } from "./rewrites.js";

/** One change to a variant's wording. */
interface Change {
  operation: Operation | "paraphrase" | CustomVariation;
  magnitude: number;
}

const REDRAWS = 8;

const step = (operation: Operation, probability: number, magnitude: number) => ({ operation, probability, magnitude });

/** A spread over the word edits. They were not searched for: `tune --search autoaugment` does that. */
const BUILT_IN_POLICIES: Policy[] = [
  [step("synonym", 0.8, 0.2), step("delete", 0.5, 0.1)],
  [step("delete", 0.8, 0.2), step("swap", 0.3, 0.1)],
  [step("insert", 0.6, 0.1), step("synonym", 0.8, 0.3)],
  [step("swap", 0.5, 0.1), step("delete", 0.8, 0.1)],
];

/** The wording of each of `count` variants. */
export async function varyWording(text: string, count: number, method: Method, session: Session): Promise<string[]> {
  const skipsWords = method.englishOnly && !isEnglish(text);
  const variations = method.vary.filter(
    (variation) =>
      typeof variation === "function" || (!skipsWords && WORDING_VARIATIONS.some((name) => name === variation)),
  );
  const plans = range(count).map((index) => {
    const random = session.random("plan", index);
    return variations.flatMap((variation) => planChanges(variation, method, random));
  });
  const drafts = plans.map((_, index) => ({ index, text }));
  // Step by step across all variants, so that each step's rewrites go to the model as one batch.
  for (let round = 0; plans.some((plan) => plan.length > round); round++) {
    const active = drafts.filter(({ index }) => at(plans, index).length > round);
    const changeOf = ({ index }: Draft) => at(at(plans, index), round);
    for (const draft of active) draft.text = await editLocally(draft, changeOf(draft), round, drafts, method, session);
    for (const [operation, group] of groupBy(active, (draft) => changeOf(draft).operation)) {
      if (operation !== "paraphrase" && operation !== "backtranslate") continue;
      const texts = await rewrite(operation, group, String(round), method, session);
      for (const [position, draft] of group.entries()) draft.text = at(texts, position);
    }
  }
  return drafts.map((draft) => draft.text);
}

function planChanges(variation: Method["vary"][number], method: Method, random: Random): Change[] {
  const { magnitude } = method;
  if (variation === "randaugment") {
    return range(method.operations).map(() => ({ operation: pick(random, OPERATIONS), magnitude }));
  }
  if (variation === "autoaugment") {
    return pick(random, method.policies ?? BUILT_IN_POLICIES).filter(({ probability }) => random() < probability);
  }
  return [{ operation: variation as Change["operation"], magnitude }];
}

/** Applies a change that needs no model. One that repeats an earlier variant is drawn again, a few times. */
async function editLocally(
  { index, text }: Draft,
  { operation, magnitude }: Change,
  round: number,
  drafts: Draft[],
  method: Method,
  session: Session,
): Promise<string> {
  const random = session.random("edit", index, round);
  if (operation === "paraphrase" || operation === "backtranslate") return text;
  if (typeof operation === "function") {
    const edited = await operation(text, { index, random });
    if (typeof edited !== "string" || !edited.trim())
      throw inputError("A variation must return the question's text, not empty.");
    return edited;
  }
  const draw = () => WORD_EDITS[operation](text, { magnitude, protect: method.protect, random });
  const isRepeat = (edited: string) => drafts.slice(0, index).some((earlier) => earlier.text === edited);
  let edited = draw();
  for (let left = method.asPublished ? 0 : REDRAWS; left > 0 && isRepeat(edited); left--) edited = draw();
  return edited;
}
