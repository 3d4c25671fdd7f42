import { describe, expect, test } from "@jest/globals";
import { composed, filesOf, raw } from "../support/mail.ts";
import { read } from "../support/reading.ts";

describe("an email", () => {
  test("gives its headers as details, and opens its text with them", async () => {
    const mail = await composed({ subject: "Grüße ☸", cc: "Zoë <zoe@example.org>", text: "See you at the pier." });
    const { analyzer, steps, text } = await read("note.eml", mail);
    expect(analyzer).toBe("Email");
    expect(steps.message).toMatchObject({
      subject: "Grüße ☸",
      to: "tom@example.org",
      date: "2024-03-05T09:30:00.000Z",
    });
    expect(text).toMatch(/^Subject: Grüße ☸\nFrom: .*ines@example.org.*\nTo: .*\nCc: .*Zoë.*\n\nSee you at the pier.$/);
  });

  test("gives the words of a body that is only HTML", async () => {
    const mail = await composed({ html: "<style>p{color:red}</style><p>Fish &amp; <b>chips</b></p>" });
    expect((await read("note.eml", mail)).text).toMatch(/\n\nFish & chips$/);
  });

  test.each([
    ["shift_jis", "\x82\xa0\x82\xa2", "あい"],
    ["iso-2022-jp", '\x1b$B$"$$\x1b(B', "あい"],
    ["koi8-r", "\xcd\xc9\xd2", "мир"],
    ["iso-8859-1", "caf\xe9 \x80", "café €"],
  ])("is read in the charset %s that it declares", async (charset, body, expected) => {
    expect((await read("note.eml", raw(`Content-Type: text/plain; charset=${charset}`, "", body))).text).toBe(expected);
  });

  test("keeps a date that cannot be read as it was written", async () => {
    expect((await read("note.eml", raw("Date: Tuesday week", "", "Hello"))).steps.message.date).toBe("Tuesday week");
  });
});

describe("an email's children", () => {
  test("are its attachments, inline and unnamed ones too, under their decoded names", async () => {
    const attachments = [
      { filename: "Übersicht 一覧.txt", content: "fees" },
      { filename: false, contentType: "application/pdf", content: "%PDF" },
      { filename: "logo.png", cid: "logo", content: "pixels" },
    ];
    const { steps } = await read("note.eml", await composed({ html: '<img src="cid:logo">', attachments }));
    expect(filesOf(steps)).toEqual({ "logo.png": "pixels", "Übersicht 一覧.txt": "fees", "attachment-3.pdf": "%PDF" });
  });

  test("include a forwarded message, whole", async () => {
    const content = await composed({ text: "Inner", attachments: [{ filename: "deep.txt", content: "deep" }] });
    const attachments = [{ filename: "first.eml", contentType: "message/rfc822", content }];
    const { steps } = await read("note.eml", await composed({ text: "Outer", attachments }));
    expect(Object.keys(filesOf(steps))).toEqual(["first.eml"]);
    expect(filesOf((await read("first.eml", steps.children[0].bytes)).steps)).toEqual({ "deep.txt": "deep" });
  });
});
