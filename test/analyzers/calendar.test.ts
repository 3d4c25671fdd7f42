import { describe, expect, test } from "@jest/globals";
import fc from "fast-check";
import { instantOf, inZone, show } from "../../src/analyzers/calendar/moments.ts";
import { UTC, zonesOf } from "../../src/analyzers/calendar/zones.ts";
import { read } from "../support/reading.ts";

const component = (name, ...lines) => [`BEGIN:${name}`, ...lines, `END:${name}`].join("\r\n");
const calendarOf = (...lines) => component("VCALENDAR", "VERSION:2.0", ...lines);
const event = (...lines) => component("VEVENT", "UID:choir", ...lines);
const eventsIn = async (...lines) =>
  (await read("a.ics", calendarOf(...lines), { only: ["events"] })).steps.events.events;
const eventOf = async (...lines) => (await eventsIn(event(...lines)))[0];

const CHOIR = event(
  "SUMMARY:Choir at Café Nord",
  "DTSTART;TZID=Europe/Oslo:20260318T190000",
  "DURATION:PT1H30M",
  "LOCATION:Kaia 4\\, Bodø",
  'ORGANIZER;CN="Marsh, Ada":MAILTO:ada@example.org',
  "ATTENDEE;RSVP=TRUE:mailto:bo@example.org",
  "DESCRIPTION:Bring the blue\r\n  folder.\\nTea after.",
  "ATTACH;ENCODING=BASE64;VALUE=BINARY:aGVsbG8=",
  component("VALARM", "DESCRIPTION:Reminder"),
);
const CHOIR_TEXT = `Event: Choir at Café Nord
Day: Wednesday 18 March 2026
Start: 2026-03-18 19:00 +01:00
End: 2026-03-18 20:30 +01:00
Time zone: Europe/Oslo
Location: Kaia 4, Bodø
Organizer: Marsh, Ada <ada@example.org>
Attendees: bo@example.org
Bring the blue folder.
Tea after.`;

describe("a calendar", () => {
  const clean = calendarOf(CHOIR);

  test.each([
    ["as the standard has it", clean],
    ["with Unix line ends and blank lines", clean.replaceAll("\r\nD", "\n\nD")],
    ["in UTF-16", Buffer.from(`\ufeff${clean}`, "utf16le")],
    ["in Windows-1252", Buffer.from(clean, "latin1")],
    [
      "folded inside a character",
      Buffer.from(Buffer.from(clean).toString("latin1").replace("\xc3", "\xc3\r\n "), "latin1"),
    ],
    ["with a line end that was not escaped", clean.replace("\\n", "\r\n")],
    ["with a line that makes no sense", clean.replace("DURATION", 'X-ODD;a="\r\nDURATION')],
    ["after another that it was joined to", `${calendarOf()}\ufeff${clean}`],
  ])("reads the same %s", async (_, bytes) => {
    expect(await read("choir.ics", bytes)).toMatchObject({ analyzer: "Calendar", text: CHOIR_TEXT });
  });

  test("lists to-dos apart from events", async () => {
    const todo = component("VTODO", "SUMMARY:Pay dues", "DUE;VALUE=DATE:20260401", "STATUS:NEEDS-ACTION");
    const { steps, text } = await read("a.ics", calendarOf("X-WR-CALNAME:Club\\, spring", todo, CHOIR));
    expect(steps.events).toMatchObject({
      calendar: "Club, spring",
      count: 2,
      todos: [{ title: "Pay dues", due: "2026-04-01" }],
    });
    expect(text).toContain("To-do: Pay dues\nDay: Wednesday 1 April 2026\nDue: 2026-04-01\nStatus: needs action");
  });

  test("gives a description without its HTML", async () => {
    const { text } = await read("a.ics", calendarOf(event("DESCRIPTION:<b>Bring</b> cake<br>and tea")));
    expect(text).toBe("Event: untitled\nBring cake\nand tea");
  });

  test("from an old phone has its quoted-printable decoded", async () => {
    const file = component("VCALENDAR", "VERSION:1.0", event("SUMMARY;ENCODING=QUOTED-PRINTABLE:Caf=C3=\r\n=A9"));
    expect((await read("a.vcs", file)).text).toBe("Event: Café");
  });

  test("lists a thousand events in its details, and all of them in its text", async () => {
    const events = Array.from({ length: 1001 }, (_, index) => event(`SUMMARY:Shift ${index}`));
    const { steps, text } = await read("a.ics", calendarOf(...events));
    expect([steps.events.count, steps.events.events.length, text.slice(-10)]).toEqual([1001, 1000, "Shift 1000"]);
  });

  test.each([
    ["is empty", ""],
    ["cut short", clean.slice(0, 120)],
    ["holds no calendar", "<html>Please sign in</html>"],
  ])("that cannot be read says why: %s", async (cause, content) => {
    expect((await read("a.ics", content)).errors.text).toContain(cause);
  });
});

describe("an event's time", () => {
  test.each([
    ["in UTC", "DTSTART:20260701T090000Z", "2026-07-01 09:00 +00:00"],
    ["with no zone", "DTSTART:20260701T090000", "2026-07-01 09:00"],
    ["in a zone that the file does not define", "DTSTART;TZID=Asia/Kolkata:20260701T090000", "2026-07-01 09:00 +05:30"],
    ["in a Windows zone", 'DTSTART;TZID="Pacific Standard Time":20260701T090000', "2026-07-01 09:00 -07:00"],
    [
      "in a zone behind a vendor's path",
      "DTSTART;TZID=/example.org/1/Europe/Berlin:20260701T090000",
      "2026-07-01 09:00 +02:00",
    ],
    ["in a zone whose abbreviation is ambiguous", "DTSTART;TZID=BST:20260701T090000", "2026-07-01 09:00"],
    ["in a zone that is an offset", "DTSTART;TZID=GMT-03:30:20260701T090000", "2026-07-01 09:00 -03:30"],
    ["that the clocks skip", "DTSTART;TZID=Europe/Oslo:20260329T023000", "2026-03-29 03:30 +02:00"],
    ["that the clocks repeat", "DTSTART;TZID=Europe/Oslo:20261025T023000", "2026-10-25 02:30 +02:00"],
  ])("%s is shown with the offset that is known", async (_, line, start) => {
    expect((await eventOf(line)).start).toBe(start);
  });

  test("follows a zone that only the file defines", async () => {
    const rule = (name, month, from, to) =>
      component(
        name,
        "DTSTART:16010101T020000",
        `TZOFFSETFROM:${from}`,
        `TZOFFSETTO:${to}`,
        `RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=${month}`,
      );
    const zone = component(
      "VTIMEZONE",
      "TZID:Customized Time Zone",
      rule("STANDARD", 10, "+0200", "+0100"),
      rule("DAYLIGHT", 3, "+0100", "+0200"),
    );
    const [{ dates }] = await eventsIn(
      event("DTSTART;TZID=Customized Time Zone:20260325T190000", "RRULE:FREQ=WEEKLY;COUNT=2"),
      zone,
    );
    expect(dates).toEqual(["2026-03-25 19:00 +01:00", "2026-04-01 19:00 +02:00"]);
  });

  test("in UTC is shown in the calendar's own zone", async () => {
    const [found] = await eventsIn("X-WR-TIMEZONE:America/New_York", event("DTSTART:20260702T010000Z"));
    expect(found).toMatchObject({ day: "Wednesday 1 July 2026", start: "2026-07-01 21:00 -04:00" });
  });

  test.each([
    ["P1D", "2026-03-29 12:00 +02:00"],
    ["PT24H", "2026-03-29 13:00 +02:00"],
  ])("that lasts %s across a clock change ends at %s", async (duration, end) => {
    expect((await eventOf("DTSTART;TZID=Europe/Oslo:20260328T120000", `DURATION:${duration}`)).end).toBe(end);
  });

  test("is a day, and ends on its last one, when it lasts all day", async () => {
    const day = { day: "Friday 3 July 2026", start: "2026-07-03", all_day: true };
    expect(await eventOf("DTSTART;VALUE=DATE:20260703", "DTEND;VALUE=DATE:20260704")).toEqual(day);
    expect(await eventOf("DTSTART:20260703", "DTEND:20260706")).toEqual({ ...day, end: "2026-07-05" });
  });

  test("names the same instant in any zone", () => {
    const zone = fc
      .constantFrom("Europe/Oslo", "America/St_Johns", "Australia/Lord_Howe", "Asia/Tehran")
      .map(zonesOf([]));
    fc.assert(
      fc.property(zone, fc.integer({ min: 10_000_000, max: 35_000_000 }), (there, minutes) => {
        const moment = inZone({ clock: 60_000 * minutes, zone: UTC }, there);
        expect(Date.parse(show(moment).replace(" ", "T").replace(" ", ""))).toBe(60_000 * minutes);
        expect(inZone({ clock: instantOf({ clock: moment.clock, zone: there }), zone: UTC }, there).clock).toBe(
          moment.clock,
        );
      }),
      { seed: 1 },
    );
  });
});

describe("a repeating event", () => {
  const START = "DTSTART;TZID=Europe/Oslo:20260318T190000";

  test("keeps its hour across a clock change, up to an end in UTC", async () => {
    expect(await eventOf(START, "RRULE:FREQ=WEEKLY;BYDAY=WE;UNTIL=20260401T170000Z")).toMatchObject({
      repeats: "every week on Wednesday at 7 PM until 2026-04-01",
      dates: ["2026-03-18 19:00 +01:00", "2026-03-25 19:00 +01:00", "2026-04-01 19:00 +02:00"],
    });
  });

  test("loses its excluded and cancelled dates, and gains its added and moved ones", async () => {
    const [series, moved] = await eventsIn(
      event(
        START,
        "RRULE:FREQ=WEEKLY;COUNT=5",
        "EXDATE:20260325T180000Z",
        "EXDATE;VALUE=DATE:20260415",
        "RDATE;TZID=Europe/Oslo:20260517T100000",
      ),
      event("RECURRENCE-ID;TZID=Europe/Oslo:20260401T190000", "DTSTART;TZID=Europe/Oslo:20260402T180000"),
      event("RECURRENCE-ID:20260408T170000Z", "STATUS:CANCELLED"),
    );
    expect(series.dates).toEqual(["2026-03-18 19:00 +01:00", "2026-04-02 18:00 +02:00", "2026-05-17 10:00 +02:00"]);
    expect(series.except).toEqual(["2026-03-25 19:00 +01:00", "2026-04-15"]);
    expect(moved.instead_of).toBe("2026-04-01 19:00 +02:00");
  });

  test("that starts in UTC repeats in UTC, and is shown in the calendar's own zone", async () => {
    const inBerlin = async (...lines) => (await eventsIn("X-WR-TIMEZONE:Europe/Berlin", event(...lines)))[0];
    expect(
      await inBerlin("DTSTART:20260323T080000Z", "RRULE:FREQ=WEEKLY;COUNT=3", "EXDATE:20260330T080000Z"),
    ).toMatchObject({
      repeats: expect.stringMatching(/8 AM.* \(in UTC\)$/),
      dates: ["2026-03-23 09:00 +01:00", "2026-04-06 10:00 +02:00"],
      except: ["2026-03-30 10:00 +02:00"],
    });
    const { dates } = await inBerlin("DTSTART:20260105T233000Z", "RRULE:FREQ=WEEKLY;BYDAY=MO;COUNT=3");
    expect(dates).toEqual(["2026-01-06 00:30 +01:00", "2026-01-13 00:30 +01:00", "2026-01-20 00:30 +01:00"]);
  });

  test("with no end lists its first twenty dates", async () => {
    const { repeats, first_dates } = await eventOf("DTSTART;VALUE=DATE:20240229", "RRULE:FREQ=YEARLY");
    expect([repeats, first_dates.length, first_dates[1]]).toEqual(["every year", 20, "2028-02-29"]);
  });

  test("follows a rule as Exchange writes it", async () => {
    const { dates } = await eventOf(
      "DTSTART:20260130",
      "RRULE:FREQ=MONTHLY;COUNT=2;BYDAY=MO, TU, WE, TH, FR;BYSETPOS=-1;",
    );
    expect(dates).toEqual(["2026-01-30", "2026-02-27"]);
  });

  test("with a rule that cannot be followed shows the rule, and claims no dates", async () => {
    const found = await eventOf(START, "RRULE:W1 WE #4");
    expect([found.repeats, found.dates]).toEqual(["W1 WE #4", undefined]);
  });
});
