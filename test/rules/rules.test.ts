import { posix } from "node:path";
import { describe, expect, test } from "@jest/globals";
import fc from "fast-check";
import { validResults } from "../../src/activities/reuse.ts";
import { storable, toJson } from "../../src/catalog/database.ts";
import { detailRows } from "../../src/catalog/details.ts";
import { cleanPath, notePath, storagePaths } from "../../src/intake/paths.ts";
import { fitTag } from "../../src/models/tags.ts";
import { passagesOf } from "../../src/search/passages.ts";

fc.configureGlobal({ seed: 1, numRuns: 300 });
const madeOf = (...pieces) =>
  fc.string({
    unit: fc.oneof(fc.constantFrom(...pieces), fc.string({ unit: "binary", maxLength: 3 })),
    size: "medium",
  });

describe("paths", () => {
  const paths = madeOf("/", "\\", ".", "..", "\0", "\n", " ", "é".repeat(200), ".pdf");

  test("a cleaned path stays inside its store, and is already clean", () => {
    fc.assert(
      fc.property(paths.map(cleanPath), (path) => {
        expect(posix.resolve("/store", path)).toBe(path ? `/store/${path}` : "/store");
        expect(cleanPath(path)).toBe(path);
      }),
    );
  });

  test("every name that a file is stored under fits a file system, and is clean", () => {
    fc.assert(
      fc.property(paths.map(cleanPath).filter(Boolean), (path) => {
        const [own, numbered, plain] = storagePaths(path, 12);
        for (const name of [own, numbered, plain].flatMap((stored) => stored.split("/"))) {
          expect(Buffer.byteLength(name)).toBeLessThanOrEqual(255);
          expect(["", ".", ".."]).not.toContain(name);
        }
      }),
    );
  });

  test("any title gives a note a plain name", () => {
    fc.assert(
      fc.property(paths, (title) => {
        expect(notePath(title, new Date(0), 1)).toMatch(/^notes\/19700101T000000-[a-z0-9-]{1,180}\.md$/);
      }),
    );
  });
});

test("JSON for Postgres loses NUL and half surrogate pairs, and nothing else", () => {
  fc.assert(
    fc.property(madeOf("\0", "\\", "u0000", "\\u0000", "ud800", '"'), (text) => {
      expect(JSON.parse(toJson([text, "a\ud800b"]))).toEqual([storable(text), "ab"]);
    }),
  );
});

test("each pair of neighbouring words is whole in some passage", () => {
  const lengths = fc.array(fc.integer({ min: 1, max: 30 }), { maxLength: 500, size: "max" });
  fc.assert(
    fc.property(lengths, (sizes) => {
      const words = sizes.map((size, index) => String(index).padEnd(size, "x"));
      const passages = [...passagesOf(words.join(" "))].map((passage) => ` ${passage} `).join("|");
      expect(words.slice(1).filter((word, index) => !passages.includes(` ${words[index]} ${word} `))).toEqual([]);
    }),
  );
});

test("a step is reused only if everything that it comes after is, and ran before it", () => {
  const step = (name, ...after) => ({ name, after, basis: "", forced: false });
  const runs = (...names) =>
    names.map((name, index) => ({ id: index, name, digest: "", basis: "", own: false, failed: false })).reverse();
  const valid = (saved) => [...validResults([step("a"), step("b", "a"), step("c", "b"), step("d")], saved).keys()];
  expect(valid(runs("a", "b", "c", "d"))).toEqual(["a", "b", "c", "d"]);
  expect(valid(runs("a", "b", "c", "d", "a"))).toEqual(["a", "d"]);
  expect(valid(runs("b", "c", "d"))).toEqual(["d"]);
});

test("details flatten nested values, number records, and show no row twice", () => {
  const rows = detailRows([
    { name: "metadata", result: { Subject: "Fees", GPSDateTime: "noon" } },
    { name: "message", result: { subject: "Fees", cc: "", to: ["a", "b"], attachments: [{ file_name: "x.pdf" }] } },
  ]);
  expect(rows.map(({ step, label, value }) => `${step}/${label}: ${value}`)).toEqual([
    "message/Subject: Fees",
    "message/To: a, b",
    "message/Attachments 1 file name: x.pdf",
    "metadata/GPS Date Time: noon",
  ]);
});

test.each([
  ["Boat_Repair", "boat repair"],
  ["#Taxes.", "taxes"],
  ["3M", "3m"],
  ["1".repeat(30) + "z".repeat(30), "1".repeat(30) + "z".repeat(30)],
  ["node.js", "node.js"],
  ["Theresa May", "theresa may"],
  ["請求書", "請求書"],
])("the tag %s is filed as %s", (given, key) => {
  expect(fitTag(given, "scan_0042.pdf")).toBe(key);
});

test.each([
  "x",
  "2024",
  "INV-20240017",
  "March 2024",
  "5. Dezember 2024",
  "due on 2024-03-05 latest",
  "€120 fee",
  "twelve is 12 dollars",
  "ines@example.org",
  "example.org",
  "scan_0042",
  "Scan 0042.pdf",
  "of the",
  "one two three four five",
])("%s is no fit tag", (given) => {
  expect(fitTag(given, "scan_0042.pdf")).toBeUndefined();
});
