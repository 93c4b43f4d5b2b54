// Which reviewer has which row. It is kept in memory only, since after a restart each page asks again.

/** An open page asks every second or two. One that has been silent for this long may be closed. */
const SILENT_MS = 10_000;
/** After this long it is, and its row goes to the next who asks. */
const GONE_MS = 60_000;
/** Nobody waits longer than this for a row that another has on an open page. */
const SLOW_MS = 180_000;

interface Seat {
  /** When its page last asked, and when it last got a row or acted. */
  seen: number;
  active: number;
  held?: { row: number; turn: string };
}

/** Gives reviewers different rows, and takes back one that is left. */
export class Handout {
  readonly #seats = new Map<string | undefined, Seat>();

  /** `turnOf` changes with each answer to a row, which ends everyone's hold on it. */
  constructor(readonly turnOf: (row: number) => string) {}

  /** The row that a reviewer has, or else the one that their page is `showing` or the first of `due`, if nobody else is at. */
  take(reviewer: string | undefined, due: number[], showing?: number): number | undefined {
    const now = Date.now();
    const seat = this.#seats.get(reviewer) ?? { seen: now, active: now };
    const others = [...this.#seats].flatMap(([name, other]) => (name === reviewer ? [] : other));
    const rowsOf = (some: Seat[]) => new Set(some.map((other) => this.#rowAt(other)));
    const taken = rowsOf(others.filter(({ seen }) => now - seen < GONE_MS));
    const own = this.#rowAt(seat);
    const isLost = now - seat.seen >= SILENT_MS && taken.has(own);
    this.#seats.set(reviewer, Object.assign(seat, { seen: now }));
    if (own !== undefined && !isLost) return own;
    const inUse = rowsOf(others.filter(isAtWork));
    const free = due.filter((one) => !taken.has(one));
    const row = free.find((one) => one === showing) ?? free[0] ?? due.find((one) => !inUse.has(one));
    Object.assign(seat, { active: now, held: row === undefined ? undefined : { row, turn: this.turnOf(row) } });
    return row;
  }

  rowOf(reviewer: string | undefined): number | undefined {
    return this.#rowAt(this.#seats.get(reviewer));
  }

  /** Those who are at their pages now. */
  get present(): (string | undefined)[] {
    return [...this.#seats].flatMap(([name, seat]) => (isAtWork(seat) ? [name] : []));
  }

  /** Puts a reviewer's row back. */
  release(reviewer: string | undefined): void {
    this.#seats.set(reviewer, { seen: Date.now(), active: Date.now() });
  }

  leave(reviewer: string | undefined): void {
    this.#seats.delete(reviewer);
  }

  #rowAt(seat?: Seat): number | undefined {
    const { held } = seat ?? {};
    return held && held.turn === this.turnOf(held.row) ? held.row : undefined;
  }
}

function isAtWork({ seen, active }: Seat): boolean {
  return Date.now() - seen < SILENT_MS && Date.now() - active < SLOW_MS;
}
