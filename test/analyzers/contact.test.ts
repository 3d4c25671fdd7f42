import { describe, expect, test } from "@jest/globals";
import fc from "fast-check";
import { encode, wrap } from "libqp";
import { read } from "../support/reading.ts";

const card = (version, ...lines) => ["BEGIN:VCARD", `VERSION:${version}`, ...lines, "END:VCARD", ""].join("\r\n");
const contactsIn = async (bytes) => (await read("a.vcf", bytes, { only: ["contacts"] })).steps.contacts.contacts;

const TEXT = `Name: Dr. Åsa Ek
Organization: Quay & Co, Sales
Phones: +47 555 0100 (cell)
Emails: asa@example.org (work)
Addresses: Kaia 4, Bodø, 8006, Norway (home)
Birthday: 1980-03-22
Note: Likes tea; no milk.
Sails.`;

describe("a contact card", () => {
  test.each(
    [
      card(
        "2.1",
        "N;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:Ek;=C3=\r\n=85sa;;Dr.;",
        "ORG:Quay & Co;Sales",
        "TEL;CELL;VOICE;PREF:+47 555 0100",
        "EMAIL;INTERNET;WORK:asa@example.org",
        "PHOTO;ENCODING=BASE64;JPEG:/9j/4AAQ\r\nSkZJRgAB\r\n AQAAAQ==\r\n",
        "ADR;HOME;QUOTED-PRINTABLE;CHARSET=ISO-8859-1:;;Kaia 4;Bod=F8;;8006;Norway",
        "BDAY:19800322",
        "NOTE;ENCODING=QUOTED-PRINTABLE:Likes tea; no milk.=0D=0A= \r\nSails.=",
      ),
      card(
        "3.0",
        "FN:Dr. Åsa Ek",
        "N:Ek;Åsa;;Dr.;",
        "ORG:Quay & Co;Sales",
        "TEL;type=CELL;type=VOICE;type=pref:+47 555 0100",
        "item1.EMAIL;TYPE=INTERNET,WORK:asa@example.org",
        "ADR;TYPE=HOME:;;Kaia 4;Bodø;;8006;Norway",
        "BDAY;value=date:1980-03-22",
        "NOTE:Likes tea\\; no m\r\n ilk.\\nSails.",
        "PHOTO;ENCODING=b;TYPE=JPEG:/9j/4AAQ\r\n SkZJRgAB",
      ),
      card(
        "4.0",
        "FN:Dr. Åsa Ek",
        "ORG:Quay & Co;Sales",
        'TEL;VALUE=uri;TYPE="voice,cell";PREF=1:tel:+47 555 0100',
        "EMAIL;TYPE=work:asa@example.org",
        'ADR;TYPE=home;LABEL="Home: Kaia 4":;;Kaia 4;Bodø;;8006;Norway',
        "BDAY:19800322",
        "PHOTO:data:image/jpeg;base64,/9j/4AAQSkZJRgAB",
        "NOTE:Likes tea; no milk.\\nSails.",
      ),
    ].map((file) => [/VERSION:(.*)/.exec(file)?.[1], file]),
  )("in vCard %s says the same, and nothing of its photo", async (_, file) => {
    expect(await read("asa.vcf", file)).toMatchObject({ analyzer: "Contact", text: TEXT });
  });

  test.each([
    ["Shift_JIS, with a byte that looks like a backslash", "FN;CHARSET=SHIFT_JIS:\x83\x5c\x83\x6a\x81\x5b", "ソニー"],
    ["Windows-1251", "FN;CHARSET=windows-1251;ENCODING=QUOTED-PRINTABLE:=C8=E2=E0=ED", "Иван"],
    ["Windows-1252, though it does not say so", "FN:Ren\xe9e O\x92Hara", "Renée O’Hara"],
  ])("is read in %s", async (_, line, name) => {
    expect(await contactsIn(Buffer.from(card("2.1", line), "latin1"))).toEqual([{ name }]);
  });

  test("keeps the labels that Apple and Google give", async () => {
    const lines = [
      "item1.TEL:555 0101",
      "item1.X-ABLabel:Boat",
      "item2.X-ABRELATEDNAMES:Bo",
      "item2.X-ABLabel:_$!<Spouse>!$_",
    ];
    expect(await contactsIn(card("3.0", ...lines, "URL:https\\://example.org", "BDAY:1604-03-22"))).toEqual([
      { phones: ["555 0101 (Boat)"], relations: ["Bo (Spouse)"], links: ["https://example.org"], birthday: "--03-22" },
    ]);
  });

  test("is one of many in an address book, whatever their versions and line ends", async () => {
    const file =
      card("2.1", "FN:Ada").trim() +
      card("4.0", "FN:Bo").replaceAll("\r", "") +
      card("3.0", "fn:Cy").replaceAll("\r", "\r\r");
    expect((await read("all.vcf", file)).text).toBe("Name: Ada\n\nName: Bo\n\nName: Cy");
  });

  test("gives any name back from quoted-printable, wherever its lines are broken", async () => {
    const name = fc.string({
      unit: fc.constantFrom("a", "=", ":", ";", "é", "語", "😀", " x"),
      minLength: 1,
      maxLength: 60,
    });
    const names = fc.sample(name, { seed: 1, numRuns: 200 });
    const cards = names.map((text, index) =>
      card("2.1", `FN;QUOTED-PRINTABLE:${wrap(encode(text), 20 + (index % 50))}`),
    );
    expect(await contactsIn(cards.join(""))).toEqual(names.map((text) => ({ name: text.trim() })));
  });

  test.each([
    ["is empty", ""],
    ["cut short", "BEGIN:VCARD\r\nFN:Ad"],
    ["holds no contact card", "Ada, 555 0100"],
  ])("that cannot be read says why: %s", async (cause, content) => {
    expect((await read("a.vcf", content)).errors.text).toContain(cause);
  });
});
