/** What a reply says after its thinking. Null if the thinking never ended. */
export function afterThinking(reply: string): string | null {
  const visible = reply.split(/<\/(?:think|thinking)>/i).at(-1) ?? "";
  return /<(?:think|thinking)>/i.test(visible) ? null : visible;
}
