import { expect, test } from "@jest/globals";
import { CronExpressionParser } from "cron-parser";
import fc from "fast-check";
import { tidyCitations } from "../../src/agent/citations.ts";
import { unfoundedFigures } from "../../src/agent/figures.ts";
import { calendarsOf, schedule } from "../../src/intake/schedules.ts";
import { keyWordsOf } from "../../src/search/evidence.ts";
import { parseQuery, toTsquery } from "../../src/search/query.ts";

test.each([
  ["It comes to 1,234,567.50.", '{"value":1234567.5}', []],
  ["Es sind 1.234,50 €.", "Total: 1 234.50", []],
  ["About 12.35, or 12.", '{"value":12.34567}', []],
  ["Some 1.2 million.", "1234567", []],
  ["Due on 5 March 2024, or 5.3.2024.", "Due: 2024-03-05", []],
  ["1. Rent\n2. Water [feed 77]", "rent and water", []],
  ["The fee is 250.", "Oslo,12,250,7", []],
  ["合計は１２００円です。", "1,200", []],
  ["It is 1,234,568.50.", "1234567.5", ["1,234,568.50"]],
  ["You owe 500, or 75.", "Balance 12,500.75", ["500", "75"]],
  ["It is 350.", "100 and 250", ["350"]],
  ["It is 12.", "[feed 12] says nothing", ["12"]],
  ["It is 12.50.", "12 and 50", ["12.50"]],
  ["Some 1.3 million.", "1234567", ["1.3"]],
])("of the numbers in %j, given %j, %j are unfounded", (said, shown, unfounded) => {
  expect(unfoundedFigures(said, shown)).toEqual(unfounded);
});

test("an amount is recognized in any notation, and the next amount is not", () => {
  const locales = fc.constantFrom("en-US", "de-DE", "fr-FR", "de-CH", "en-IN");
  const written = (cents, locale) => (cents / 100).toLocaleString(locale, { minimumFractionDigits: 2 });
  fc.assert(
    fc.property(fc.integer({ min: 100_001, max: 2e9 }), locales, locales, (cents, ours, theirs) => {
      expect(unfoundedFigures(written(cents, ours), written(cents, theirs))).toEqual([]);
      expect(unfoundedFigures(written(cents + 1, ours), written(cents, theirs))).toHaveLength(1);
    }),
    { seed: 1 },
  );
});

test.each([
  ["Yes [feed 3].", "Yes [feed 3].", [3]],
  ["Yes (Feed 3, page 4).", "Yes [feed 3] (page 4).", [3]],
  ["Yes [feeds 12 and 3].", "Yes [feed 12] [feed 3].", [12, 3]],
  ["Yes [feed 3, feed 99].", "Yes [feed 3].", [3]],
  ["Yes [feed 99].", "Yes.", []],
])("the citations of %j become %j", (said, tidied, cited) => {
  expect(tidyCitations(said, [3, 12])).toEqual({ said: tidied, cited });
});

test.each(["0 8 * * MON", "30 6 1,15 * *", "0 0 13 * 5", "0 9 * 2-3 7", "@weekly"])(
  "Temporal's calendars for %s name the days that cron does",
  (cron) => {
    const weekday = new Intl.DateTimeFormat("en", { weekday: "long", timeZone: "UTC" });
    const month = new Intl.DateTimeFormat("en", { month: "long", timeZone: "UTC" });
    const holds = (field, value) => !field || field.includes(value);
    const days = Array.from({ length: 365 }, (_, day) => new Date(Date.UTC(2030, 0, 1 + day))).filter((date) =>
      calendarsOf(cron).some(
        (calendar) =>
          holds(calendar.month, month.format(date).toUpperCase()) &&
          holds(calendar.dayOfMonth, date.getUTCDate()) &&
          holds(calendar.dayOfWeek, weekday.format(date).toUpperCase()),
      ),
    );
    const year = { tz: "UTC", currentDate: "2029-12-31T23:59:00Z", endDate: "2030-12-31T23:59:00Z" };
    const runs = CronExpressionParser.parse(cron, year).take(400);
    expect(days.map((date) => date.toISOString().slice(0, 10))).toEqual(
      runs.map((run) => run.toISOString()?.slice(0, 10)),
    );
  },
);

test.each([
  [{ cron: "* * * * * *" }, "five fields"],
  [{ cron: "0 8 L * *" }, "not supported"],
  [{ cron: "0 25 * * *" }, "0-23"],
  [{ cron: "0 8 * JUL WED", time_zone: "Mars/Olympus" }, "zone's name"],
  [{ cron: "0 8 * * *", every_seconds: 60 }, "either"],
  [{}, "either"],
])("the schedule %j is refused", (given, why) => {
  expect(schedule.safeParse(given).error?.issues).toMatchObject([{ message: expect.stringContaining(why) }]);
});

test.each([
  ["Could you please tell me what the marina charged?", ["charged", "marina"]],
  ["码头的费用是多少？", expect.arrayContaining(["码头", "费用"])],
  ["부두의 요금은?", expect.arrayContaining(["부두", "요금"])],
])("the key words of %j are its own", (question, words) => {
  expect(keyWordsOf(question)).toEqual(words);
});

test.each([
  ["Acme's", "'acm'"],
  ["l’assurance", "'assur'"],
])("%s is also looked for as %s", (typed, stem) => {
  expect(parseQuery(typed, { prefix: false }).map(toTsquery)[0]).toContain(`| ${stem})`);
});
