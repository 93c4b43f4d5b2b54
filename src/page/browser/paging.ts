import type { RefObject } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";

/** So many pixels at either end hold nothing to read. */
const EDGE = 24;

/** What was never on the screen can't be called right. So a pane that scrolls must be seen from end to end first. */
export function usePaging(pane: RefObject<HTMLElement | null>) {
  const [isRead, setRead] = useState(false);
  const seen = useRef({ top: Number.POSITIVE_INFINITY, bottom: 0 }).current;
  function look(): boolean {
    const { scrollTop = 0, clientHeight = 0, scrollHeight = 0 } = pane.current ?? {};
    seen.top = Math.min(seen.top, scrollTop);
    seen.bottom = Math.max(seen.bottom, scrollTop + clientHeight);
    const isWhole = isRead || (seen.top <= EDGE && seen.bottom >= scrollHeight - EDGE);
    setRead(isWhole);
    return isWhole;
  }
  /** Shows more of what is unseen, and gives whether there was any. */
  function turn(): boolean {
    if (look() || !pane.current) return false;
    const page = pane.current.clientHeight;
    pane.current.scrollTop = seen.top > EDGE ? seen.top - 0.85 * page : seen.bottom - 0.15 * page;
    return true;
  }
  useEffect(() => void look(), []);
  return { isRead, look, turn };
}
