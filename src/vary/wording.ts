import type { Session } from "../calls/session.js";
import { inputError } from "../core/errors.js";
import type { CustomVariation, Method, Operation, Policy } from "../core/method.js";
import { OPERATIONS, WORDING_VARIATIONS } from "../core/names.js";
import type { VaryPlan, WordingPlan } from "../core/plan.js";
import { at, groupBy, range } from "../util/lists.js";
import { pick, type Random } from "../util/random.js";
import { WORD_EDITS } from "./edits.js";
import { isEnglish } from "./english.js";
import { type Draft, rewrite } from "./rewrites.js";

/** One change to a variant's wording. */
interface Change {
  operation: Operation | "paraphrase" | CustomVariation;
  magnitude: number;
}

const step = (operation: Operation, probability: number, magnitude: number) => ({ operation, probability, magnitude });

/** A spread over the word edits. They were not searched for: `tune --search autoaugment` does that. */
const BUILT_IN_POLICIES: Policy[] = [
  [step("synonym", 0.8, 0.2), step("delete", 0.5, 0.1)],
  [step("delete", 0.8, 0.2), step("swap", 0.3, 0.1)],
  [step("insert", 0.6, 0.1), step("synonym", 0.8, 0.3)],
  [step("swap", 0.5, 0.1), step("delete", 0.8, 0.1)],
];

export function changesWords(variation: Method["vary"][number]): boolean {
  return typeof variation === "function" || WORDING_VARIATIONS.some((name) => name === variation);
}

/** The wording of each of `count` variants. */
export async function varyWording(text: string, count: number, plan: VaryPlan, session: Session): Promise<string[]> {
  const { vary, wording } = plan;
  if (!wording) return range(count).map(() => text);
  const skipsWords = wording.englishOnly && !isEnglish(text);
  const variations = vary.filter((one) => typeof one === "function" || (!skipsWords && changesWords(one)));
  const changes = range(count).map((index) => {
    const random = session.random("plan", index);
    return variations.flatMap((variation) => planChanges(variation, wording, random));
  });
  const drafts = changes.map((_, index) => ({ index, text }));
  // All the variants take each step together, so that each step's rewrites go to the model as one batch.
  for (let round = 0; changes.some(({ length }) => length > round); round++) {
    const active = drafts.filter(({ index }) => at(changes, index).length > round);
    const changeOf = ({ index }: Draft) => at(at(changes, index), round);
    for (const draft of active) draft.text = await editLocally(draft, changeOf(draft), round, drafts, wording, session);
    for (const [operation, group] of groupBy(active, (draft) => changeOf(draft).operation)) {
      if (operation !== "paraphrase" && operation !== "backtranslate") continue;
      const texts = await rewrite(operation, group, String(round), wording, session);
      for (const [position, draft] of group.entries()) draft.text = at(texts, position);
    }
  }
  return drafts.map((draft) => draft.text);
}

function planChanges(variation: Method["vary"][number], wording: WordingPlan, random: Random): Change[] {
  const { magnitude, operations = 0, policies = BUILT_IN_POLICIES } = wording;
  if (variation === "randaugment") {
    return range(operations).map(() => ({ operation: pick(random, OPERATIONS), magnitude }));
  }
  if (variation === "autoaugment") {
    return pick(random, policies).filter(({ probability }) => random() < probability);
  }
  return [{ operation: variation as Change["operation"], magnitude }];
}

/** Applies a change that needs no model. One that repeats an earlier variant is drawn again, a few times. */
async function editLocally(
  { index, text }: Draft,
  { operation, magnitude }: Change,
  round: number,
  drafts: Draft[],
  { protect, redraws }: WordingPlan,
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
  const draw = () => WORD_EDITS[operation](text, { magnitude, protect, random });
  const isRepeat = (edited: string) => drafts.slice(0, index).some((earlier) => earlier.text === edited);
  let edited = draw();
  for (let left = redraws; left > 0 && isRepeat(edited); left--) edited = draw();
  return edited;
}
