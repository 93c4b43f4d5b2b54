const TAG = "(?:seed:)?(?:think(?:ing)?|thought|reasoning|scratchpad)";
/** The marks that models of several families put around their thinking. */
const OPENS = new RegExp(
  `<${TAG}>|\\[THINK\\]|◁think▷|<\\|channel\\|?>(?:thought|analysis)|<\\|(?:begin_of_thought|START_THINKING)\\|>`,
  "i",
);
const CLOSES = new RegExp(
  `</${TAG}>|\\[/THINK\\]|◁/think▷|<channel\\|>|<\\|channel\\|>final<\\|message\\|>|<\\|(?:end_of_thought|END_THINKING)\\|>`,
  "i",
);
const AROUND_ANSWER = /<\|(?:(?:begin|end)_of_(?:solution|box)|(?:START|END)_RESPONSE|return)\|>/g;

/** What a reply says after its thinking. Null if the thinking never ended. */
export function afterThinking(reply: string): string | null {
  const visible = reply.split(CLOSES).at(-1) ?? "";
  return OPENS.test(visible) ? null : visible.replace(AROUND_ANSWER, "");
}
