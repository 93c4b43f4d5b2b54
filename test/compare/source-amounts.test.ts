import fc from "fast-check";
import { expect, test } from "vitest";
import { SourceText } from "../../src/compare/source-text.js";

const holds = (source, value) => new SourceText(source).find(value) !== undefined;

test.each([
  ["Raised £7m.", [7e6], [7]],
  ["Raised €1.2 bn", [1.2e9], [1.2]],
  ["Raised $4B and $6MM", [4e9, 6e6], [4, 6]],
  ["Budget 40 k€, 7 MEUR, 9 TEUR", [4e4, 7e6, 9e3], [40, 7, 9]],
  ["A cable of 3m for flat 5B", [3, 5], [3e6, 5e9]],
  ["A $5 T-shirt and a $6 mug", [5, 6, "$5"], [5e12, 6e6]],
  ["Umsatz 2,5 Mio. € und 3 Milliarden", [2.5e6, 3e9], [2.5, 3]],
  ["unos 2 mil millones", [2e9], [2, 2000]],
  ["4 milhões, 6 miljoen, 7 milyon, 8 juta, 9 triệu", [4e6, 6e6, 7e6, 8e6, 9e6], [4, 6, 7, 8, 9]],
  ["5 тысяч рублей и 2 млн", [5e3, 2e6], [5, 2]],
  ["٣ مليون", [3e6], [3]],
  ["₹2.5 crore, Rs. 7 Cr, 4 लाख", [2.5e7, 7e7, 4e5], [2.5, 7, -7, 4]],
  ["価格は３万５０００円です", [35000], [3, 30000, 5000]],
  ["1億2千500万円", [1.25e8], [1e8, 2000, 5e6]],
  ["3千万元", [3e7], [3, 3000]],
  ["매출 2억 5000만원", [2.5e8], [2, 2e8, 5e7]],
  ["5 ล้านบาท", [5e6], [5]],
  ["SALES OF 8 MILLION", [8e6], [8]],
  ["a 6-million deal", [6e6], [6]],
  ["from 3 to 5 million", [3e6, 5e6], [3, 5]],
  ["two million and twenty five", [2e6], [2, 20, 5]],
  ["Net ($310.50)\nTax $(12)\nFee (7.25)", [-310.5, -12, -7.25], [310.5, 12, 7.25]],
  ["Saldo (EUR 80,00)", [-80], [80]],
  ["The fee ($25) is due", [25], []],
  ["Due 19.99CR, paid 5.00 DR, Rs 5,000.00 Cr", [-19.99, 5, -5000], [19.99, -5, 5e10]],
  ["Rabatt 4,50-\n損失 ▲300", [-4.5, -300], [4.5, 300]],
  ["Take 3/4 cup", [0.75, "3/4 cup"], [3, 4, "4 cup", "Take 3"]],
  ["Take 2 1/2 or 5¼", [2.5, 5.25], [2, 1, 0.5, 5, 0.25]],
  ["two thirds, or 3 and a half", [], [2, 3]],
  ["4 × 10^8 and 7² and 2e3", [4e8, 2000], [4, 10, 8, 7, 2]],
  ["Lead <0.5, iron ≥ 12", ["<0.5"], [0.5, 12]],
  ["<td>5</td>\n> 6 left -> 7", [5, 6, 7], []],
  ["5 Mill Road, ref 20240105/1130", [5, "20240105"], [5e6]],
  ["Balance CR 8.20, then 1.10 CR 3.30", [-8.2, -1.1, 3.3], [8.2, -3.3]],
  ["Total $5.00\nMillion thanks", [5], [5e6]],
  ["Net 5 kg", [5], ["$5", "5%"]],
  ["It costs 5 dollars or 6 CHF", ["$5", "CHF 6"], ["€5", "€6"]],
  ["Expires 12/2027", [2027, "12/2027"], []],
  ["Call (020) 7946-0018", ["020 7946 0018"], ["020 7946 001"]],
  ["２０２３年 １１月 ９日", ["2023-11-09"], ["2023-09-11", 11]],
  ["2023년11월9일, 2022. 1. 8.", ["2023-11-09", "2022-01-08"], [9]],
])("%j holds %j, and not %j", (source, present, absent) =>
  expect([...present, ...absent].filter((value) => holds(source, value))).toEqual(present),
);

test("an amount is found with its sign and its scale, and with no other", () => {
  const signs = fc.constantFrom(["$#", 1], ["-$#", -1], ["−# EUR", -1], ["($#)", -1], ["(# EUR)", -1], ["$# CR", -1]);
  const scales = fc.constantFrom(["", 1], ["k", 1e3], ["m", 1e6], [" lakh", 1e5], ["万", 1e4], [" Mrd", 1e9]);
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 999 }), signs, scales, (size, [form, sign], [word, factor]) => {
      const source = `Balance ${form.replace("#", size + word)}`;
      const candidates = new Set([size, -size, size * factor, -size * factor]);
      expect([...candidates].filter((value) => holds(source, value))).toEqual([sign * size * factor]);
    }),
    { seed: 1, numRuns: 300 },
  );
});
