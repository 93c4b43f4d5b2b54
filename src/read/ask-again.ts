import { answerType } from "../answers/table.js";
import { afterThinking } from "../calls/thinking.js";
import type { GenerateRequest, Message, Reply } from "../core/model.js";
import type { Variant } from "../core/question.js";
import type { Evidence } from "../core/result.js";
import { NO_VALUE } from "../parse/declines.js";
import { withoutQuoted } from "../parse/own-words.js";
import { at } from "../util/lists.js";
import type { askVariants, Round } from "./round.js";

export type Asked = Awaited<ReturnType<typeof askVariants>>[number];

/**
 * Reads each reply with `read`. Where one has no readable answer, the model is shown it and asked once for the answer
 * alone. A refusal or a blank is not asked again, since pressing a model turns its "I don't know" into a guess.
 */
export async function readOrAskAgain<T extends Pick<Evidence, "reading" | "problem" | "stated">>(
  round: Round,
  asked: Asked[],
  read: (reply: Reply, variant: Variant, first?: T) => T,
): Promise<(Asked["shown"] & T)[]> {
  const { question, plan, session } = round;
  const { prompts } = session;
  const found = asked.map(({ reply, variant }) => read(reply, variant));
  const unread = [...asked.keys()].filter((place) => {
    const said = afterThinking(at(asked, place).reply.text)?.trim();
    return (
      plan.recoversAnswers && at(found, place).problem === "unreadable" && said && !NO_VALUE.test(withoutQuoted(said))
    );
  });
  const requests = unread.map((place) => {
    const { lettered } = at(asked, place).variant;
    // A confidence beside an answer that could not be read may belong to another answer, so it is asked for too.
    const stated = at(found, place).stated !== undefined;
    const format = answerType(question).format({ question, lettered, reasoning: false, stated, prompts });
    return followUp(at(asked, place), prompts.answerAlone(format));
  });
  for (const [index, reply] of (await session.consult("answer again", requests)).entries()) {
    const place = at(unread, index);
    const second = read(reply, at(asked, place).variant, at(found, place));
    if (second.reading.length > 0) found[place] = second;
  }
  return asked.map(({ shown }, place) => ({ ...shown, ...at(found, place) }));
}

/** The request that shows a model its own reply, and then says `content`. */
export function followUp({ request, shown }: Asked, content: string): GenerateRequest {
  const turns: Message[] = [
    { role: "assistant", content: afterThinking(shown.reply ?? "") ?? "" },
    { role: "user", content },
  ];
  return { ...request, messages: [...request.messages, ...turns] };
}
