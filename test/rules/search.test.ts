import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { dateOf } from "../../src/search/dates.ts";
import { fuse } from "../../src/search/fusion.ts";
import { parseQuery, toTsquery } from "../../src/search/query.ts";
import { snippetOf } from "../../src/search/snippets.ts";
import { barFor } from "../../src/search/vectors.ts";
import { vectorOf, wordsOf } from "../../src/search/words.ts";

fc.configureGlobal({ seed: 1, numRuns: 300 });
const pieces = fc.constantFrom(...`' " \\ & | ! :* ( - _ / \0 INV 2024 taxReturn 東京 é ß ﷺ ŉ`.split(" "), " ");
const texts = fc.string({ unit: fc.oneof(pieces, fc.string({ unit: "binary", maxLength: 2 })), size: "medium" });
const LEXEME = /'[\p{L}\p{M}\p{N}\ufffd]+'/gu;

test("whatever is typed or indexed reaches Postgres only as words in quotes", () => {
  fc.assert(
    fc.property(texts, (text) => {
      expect(parseQuery(text).map(toTsquery).join("").replace(LEXEME, "")).toMatch(/^[()|:*<\-> ]*$/);
      expect(vectorOf(text, "C").replace(LEXEME, "")).toMatch(/^[:\dC, ]*$/);
    }),
  );
});

test("any word of a text is marked in its snippet, and marks are in order and apart", () => {
  fc.assert(
    fc.property(texts, fc.nat(), (text, pick) => {
      const words = wordsOf(text);
      fc.pre(words.length > 0);
      const { start, end } = words[pick % words.length];
      const { snippet, marks } = snippetOf(text, parseQuery(`${text.slice(start, end)} ${text.slice(start, end)}`));
      const edges = [0, ...marks.flat(), snippet.length];
      expect(marks.length).toBeGreaterThan(0);
      expect(edges).toEqual(edges.toSorted((a, b) => a - b));
    }),
  );
});

test("fusing keeps every id once, leaves one ranking as it is, and favours what two agree on", () => {
  fc.assert(
    fc.property(fc.uniqueArray(fc.nat(20)), fc.array(fc.nat(20)), (a, b) => {
      expect(fuse(a, b).sort()).toEqual([...new Set([...a, ...b])].sort());
      expect(fuse(a, [])).toEqual(a);
    }),
  );
  expect(fuse([1, 2, 3], [4, 3])).toEqual([3, 1, 4, 2]);
});

test.each([
  [0.05, 0.15, 0.4],
  [0.75, 0.79, 0.86],
])("where unrelated texts score %d, %d is not related and %d is", (usual, unrelated, related) => {
  const bar = barFor(Array(40).fill(usual));
  expect([unrelated, related].map((score) => score >= bar)).toEqual([false, true]);
});

test.each([
  [["2019:12:31 23:30:00-08:00"], null, "2019-12-31"],
  [[null, "1904:01:01 00:00:00", "2023-02-30", "soon", "1851"], null, "1851-01-01"],
  [["0000:00:00"], "12:1622548800000.5", "2021-06-01"],
  [[], "12:0", "2026-01-02"],
  [[], '"an etag"', "2026-01-02"],
])("the dates %j and the version %j give %s", (recorded, version, date) => {
  expect(dateOf({ recorded, version, added: new Date("2026-01-02T10:00:00Z") })).toBe(date);
});
