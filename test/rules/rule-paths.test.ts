import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { pathMeets } from "../../src/catalog/rule-conditions.ts";

test.each([
  ["ills/20", true],
  ["/bills/", true],
  ["/2026/", true],
  ["[scan] caf\u00e9", true],
  ["*.pdf", true],
  ["*.{jpg,pdf}", true],
  ["bills/*/*", true],
  ["/bills/**", true],
  ["bills/202?/", true],
  ["**/2026/*", true],
  ["**", true],
  ["bills/*", false],
  ["2026/*", false],
  ["!*.txt", false],
  ["bills.*", false],
  ["^bills.+$", false],
])("the path condition %s is %s of a scan in a folder of bills", (pattern, met) => {
  expect(pathMeets("Bills/2026/[Scan] Cafe\u0301.PDF", pattern)).toBe(met);
});

test("a glob that would hang a regular expression is answered", () => {
  expect(pathMeets("a".repeat(255), `${"*a".repeat(100)}*b`)).toBe(false);
});

test("any pattern gives an answer, and a path without wildcards meets itself in capitals", () => {
  const typed = fc.string({ unit: fc.constantFrom(...Array.from("aé/.*?[]{},()!\\-^# ")), minLength: 1 });
  fc.assert(
    fc.property(typed, typed, (path, pattern) => {
      expect(typeof pathMeets(path, pattern)).toBe("boolean");
      const plain = path.replace(/[*?]/g, "x");
      expect(pathMeets(plain, plain.toUpperCase())).toBe(true);
    }),
    { seed: 1, numRuns: 500 },
  );
});
