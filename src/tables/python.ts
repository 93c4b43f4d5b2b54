import { inputError } from "../core/errors.js";
import { type Json, keepLongIntegers, own, tryParseJson } from "../util/json.js";
import { range, sum } from "../util/lists.js";

const TOKEN =
  /\s*([ubr]?'(?:[^'\\]|\\.)*'|[ubr]?"(?:[^"\\]|\\.)*"|(?:np\.\w+|array|list)\(|dtype=(?:'[^']*'|[\w.]+)|[[\](){}:,]|[^\s[\](){}:,'"]+)/gsy;
const CLOSERS: Record<string, string> = { "[": "]", "(": ")", "{": "}" };
const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r" };
const DEEPEST = 20;

/** A list or a dictionary in a cell: JSON, or what Python, NumPy and pandas print. Undefined for any other text. */
export function parseCell(cell: string): Json | undefined {
  const text = cell.trim();
  if (!/^(?:[[({]|array\()/.test(text)) return undefined;
  const json = tryParseJson(keepLongIntegers(text));
  if (json !== undefined) return json;
  const tokens = [...text.matchAll(TOKEN)];
  if (sum(tokens.map(([all]) => all.length)) < text.length) return undefined;
  const rest = tokens.map(([, token]) => token as string).reverse();
  const value = nextValue(rest, 0);
  return rest.length === 0 && typeof value === "object" ? value : undefined;
}

/** Takes one value off the end of the tokens. NumPy parts its items with spaces, so commas are optional. */
function nextValue(tokens: string[], depth: number): Json | undefined {
  const token = tokens.pop() ?? "";
  if (/['"]$/.test(token)) return unquoted(token);
  const closer = CLOSERS[token.at(-1) ?? ""];
  if (!closer) return wordValue(token);
  const items: Json[] = [];
  let hasKeys = false;
  while (tokens.at(-1) !== closer) {
    hasKeys ||= tokens.at(-1) === ":";
    if (/^(?:,|dtype=)/.test(tokens.at(-1) ?? "") || (token === "{" && tokens.at(-1) === ":")) tokens.pop();
    else {
      const item = depth < DEEPEST ? nextValue(tokens, depth + 1) : undefined;
      if (item === undefined) return undefined;
      items.push(item);
    }
  }
  tokens.pop();
  // array([...]) and np.str_('...') only wrap their value.
  if (token.length > 1 || (token === "(" && items.length === 1 && typeof items[0] === "number")) return items[0];
  // A set has braces too.
  if (token !== "{" || (!hasKeys && items.length > 0)) return items;
  return items.length % 2
    ? undefined
    : Object.fromEntries(range(items.length / 2).map((pair) => [items[2 * pair], items[2 * pair + 1]]));
}

/** None stays a word, since among choices it is one. Any other bare word shows that this is no Python. */
function wordValue(word: string): Json | undefined {
  if (word === "...")
    throw inputError("A list in it was shortened with ... when it was printed. Save it whole, as JSON.");
  if (/^-?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?$/.test(word)) return /\d{16}/.test(word) ? word : Number(word);
  return own<Json>({ True: true, False: false, None: "None" }, word);
}

function unquoted(token: string): string {
  return token
    .slice(token.search(/['"]/) + 1, -1)
    .replace(/\\(x[\da-f]{2}|u[\da-f]{4}|U[\da-f]{8}|.)/gs, (_, code: string) =>
      code.length > 1 ? String.fromCodePoint(Number.parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? code),
    );
}
