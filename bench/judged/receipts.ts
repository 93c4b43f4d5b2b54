import { SourceText } from "../../src/compare/source-text.js";
import { percent } from "../../src/util/format.js";
import { mean } from "../../src/util/lists.js";
import { halves, readJudged } from "./data.js";

type Receipt = { id: string; context: string; expected: Record<string, string> };
type Search = (context: string) => (value: string) => boolean;

const squeezed = (text: string) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
const spaced = (text: string) => text.replace(/\s+/g, " ");

const SEARCHES: Record<string, Search> = {
  howsure: (context) => {
    const source = new SourceText(context);
    return (value) => source.find(value) !== undefined;
  },
  "exact text": (context) => (value) => spaced(context).includes(spaced(value)),
  "ignoring case and punctuation": (context) => (value) => squeezed(context).includes(squeezed(value)),
};

/** SROIE: how many of a receipt's own values are found in it, and how many of the other receipts' values. */
export async function run(folder: string): Promise<object[]> {
  const valuesOf = ({ expected }: Receipt) => Object.values(expected).filter(Boolean);
  return halves(readJudged<Receipt>(folder, "receipts"), ({ id }) => id).flatMap(([half, receipts]) => {
    const all = [...new Set(receipts.flatMap(valuesOf))];
    // A receipt may well hold another's value, such as the same shop. Those that it has as whole words are left out.
    const foreign = (receipt: Receipt) =>
      all.filter(
        (value) => !valuesOf(receipt).includes(value) && !` ${spaced(receipt.context)} `.includes(` ${value} `),
      );
    return Object.entries(SEARCHES).map(([search, open]) => {
      const found = (values: (receipt: Receipt) => string[]) =>
        percent(mean(receipts.flatMap((receipt) => values(receipt).map(open(receipt.context)).map(Number))), 2);
      return { half, search, "own values": found(valuesOf), "others' values": found(foreign) };
    });
  });
}
