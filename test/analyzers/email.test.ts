import { describe, expect, test } from "@jest/globals";
import { composed, filesOf, msgOf, raw, storedRtf, tnefOf } from "../support/mail.ts";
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
    expect(text).toMatch(
      /^Subject: Grüße ☸\nFrom: .*ines@example.org.*\nTo: .*\nCc: .*Zoë.*\nDate: 2024.*\n\nSee you at the pier.$/,
    );
  });

  test("gives the words of a body that is only HTML", async () => {
    const mail = await composed({ html: "<style>p{color:red}</style><p>Fish &amp; <b>chips</b></p>" });
    expect((await read("note.eml", mail)).text).toMatch(/\n\nFish & chips$/);
  });

  test.each([
    ["shift_jis", "\x82\xa0\x82\xa2", "あい"],
    ["iso-2022-jp", '\x1b$B$"$$\x1b(B', "あい"],
    ["ks_c_5601-1987", "\xbe\xc8\xb3\xe7", "안녕"],
    ["gb2312", "\xc4\xe3\xba\xc3", "你好"],
    ["us-ascii", "caf\xe9", "café"],
    ["iso-8859-1", "caf\xc3\xa9", "café"],
    ["x-unknown", "caf\xc3\xa9", "café"],
    ["koi8-r", "\xcd\xc9\xd2", "мир"],
    ["iso-8859-1", "caf\xe9 \x80", "café €"],
  ])("is read in the charset %s that it declares", async (charset, body, expected) => {
    expect((await read("note.eml", raw(`Content-Type: text/plain; charset=${charset}`, "", body))).text).toBe(expected);
  });

  test.each([
    ["Windows-1252", "Gr\xfc\xdfe \x80"],
    ["UTF-8", "Gr\xc3\xbc\xc3\x9fe \xe2\x82\xac"],
  ])("that declares no charset is read when it is in %s", async (_, words) => {
    expect((await read("note.eml", raw(`Subject: ${words}`, "", words))).text).toBe("Subject: Grüße €\n\nGrüße €");
  });

  describe("with a plain and an HTML version", () => {
    const BOOKING = "Booking ZX81QP confirmed, 5 March, Hotel Adler, total 240 EUR";
    const STUB = "This message needs an HTML viewer. View it in your browser: https://example.org/view/abcdef";
    const bodyOf = async (text, html) =>
      (await read("note.eml", await composed({ text, html }))).text.split("\n\n").slice(1);

    test("loses no word of either", async () => {
      expect(await bodyOf(STUB, `<p>${BOOKING}</p>`)).toEqual([STUB, BOOKING]);
      expect(await bodyOf("View in a browser", `<p>${BOOKING}</p>`)).toEqual([BOOKING, "View in a browser"]);
    });

    test("gives what they share once", async () => {
      const plain = "The *fees* are due\non 1 March. Pay <https://example.org/pay>";
      const html = '<p>The <b>fees</b> are due on 1 March. <a href="https://example.org/pay">Pay</a></p>';
      expect(await bodyOf(plain, html)).toEqual([plain]);
      expect(await bodyOf(plain, `${html}<p>Unsubscribe</p>`)).toEqual([plain, "Unsubscribe"]);
      expect(await bodyOf("明日は雨\nです", "<p>明日は雨です</p>")).toEqual(["明日は雨\nです"]);
    });

    test("loses no word of either when Outlook saved it", async () => {
      const { text } = await read("note.msg", msgOf({ "1000001F": STUB, "10130102": raw(`<p>${BOOKING}</p>`) }));
      expect(text).toBe(`${STUB}\n\n${BOOKING}`);
    });
  });

  test("joins the lines that its sender wrapped", async () => {
    const mail = raw("Content-Type: text/plain; format=flowed", "", "one long ", "line");
    expect((await read("note.eml", mail)).text).toBe("one long line");
  });

  test.each([
    ["a byte order mark", (text) => `\ufeff${text}`],
    ["blank lines in front", (text) => `\r\n\r\n${text}`],
    ["a mailbox's first line", (text) => `From ines@example.org Tue Mar  5 09:30:00 2024\n${text}`],
    ["carriage returns", (text) => text.replaceAll("\n", "\r")],
    ["UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ])("reads the same when it was saved with %s", async (_, save) => {
    expect((await read("note.eml", save("Subject: Fees\n\nCafé"))).text).toBe("Subject: Fees\n\nCafé");
  });

  test("gives its headers when it is encrypted, and says that it is", async () => {
    const mail = raw("Subject: Fees", "Content-Type: application/pkcs7-mime; smime-type=enveloped-data", "", "MIAG");
    const { text, errors } = await read("note.eml", mail);
    expect([text, errors.children]).toEqual(["Subject: Fees", expect.stringContaining("encrypted")]);
  });

  test("says that it is empty", async () => {
    expect((await read("note.eml", "")).errors.text).toBe("The file is empty.");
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

  test("include an attachment with no name and no type, named for its bytes", async () => {
    const part = ["--b", "Content-Disposition: attachment", "", "%PDF-1.4", "--b--"];
    const { steps } = await read("note.eml", raw("Content-Type: multipart/mixed; boundary=b", "", ...part));
    expect(filesOf(steps)).toEqual({ "attachment-1.pdf": "%PDF-1.4" });
  });

  test("include what Outlook wrapped in winmail.dat, under long names and in its code page", async () => {
    const content = tnefOf("{\\rtf1\\ansi The fees are attached.}", [
      { shortName: "WINTER~1.TXT", name: "Winter fees ☸.txt", content: "fees" },
      { shortName: "\xec\xe8\xf0.txt", content: "peace" },
    ]);
    const mail = await composed({ attachments: [{ filename: "winmail.dat", content }] });
    for (const { steps, text } of [await read("note.eml", mail), await read("winmail.dat", content)]) {
      expect(filesOf(steps)).toEqual({ "Winter fees ☸.txt": "fees", "мир.txt": "peace" });
      expect(text).toContain("The fees are attached.");
    }
    expect((await read("winmail.dat", content.subarray(0, 60))).errors.text).toContain("cut short");
  });

  test("are refused past the limit, which is named", async () => {
    const attachments = Array.from({ length: 1001 }, (_, n) => ({ filename: `${n}.txt`, content: "x" }));
    const { errors } = await read("note.eml", await composed({ attachments }), { only: ["children"] });
    expect(errors.children).toBe("The file is past the limit of 1,000 attachments.");
  });

  test("include a forwarded message, whole", async () => {
    const content = await composed({ text: "Inner", attachments: [{ filename: "deep.txt", content: "deep" }] });
    const attachments = [{ filename: "first.eml", contentType: "message/rfc822", content }];
    const { steps } = await read("note.eml", await composed({ text: "Outer", attachments }));
    expect(Object.keys(filesOf(steps))).toEqual(["first.eml"]);
    expect(filesOf((await read("first.eml", steps.children[0].bytes)).steps)).toEqual({ "deep.txt": "deep" });
  });
});

describe("an Outlook message", () => {
  const [SUBJECT, BODY] = ["0037001F", "1000001F"];

  test("gives its people, its body and its attachments", async () => {
    const { analyzer, text, steps } = await read(
      "note.msg",
      msgOf({
        ...{ [SUBJECT]: "Grüße", [BODY]: "See you at the pier.", "0C1A001F": "Ines", "0C1F001F": "ines@example.org" },
        to: [{ "3001001F": "Tom", "3003001F": "/O=HARBOUR/CN=TOM", "39FE001F": "tom@example.org", "0C150003": 1 }],
        attachments: [{ "3707001F": "fees.txt", "37010102": Buffer.from("fees") }],
      }),
    );
    expect(analyzer).toBe("Email");
    expect(text).toBe(
      "Subject: Grüße\nFrom: Ines <ines@example.org>\nTo: Tom <tom@example.org>\n\nSee you at the pier.",
    );
    expect(filesOf(steps)).toEqual({ "fees.txt": "fees" });
  });

  test("has an embedded message as a child that reads by itself", async () => {
    const inner = { [SUBJECT]: "First", [BODY]: "Inner" };
    const outer = msgOf({ attachments: [{ "3001001F": "Re: A/B", "3701000D": inner }] });
    const [child] = (await read("note.msg", outer)).steps.children;
    expect([child.name, (await read(child.name, child.bytes)).text]).toEqual([
      "Re: A B.msg",
      "Subject: First\n\nInner",
    ]);
  });

  test.each([
    ["RTF", { "10090102": storedRtf("{\\rtf1\\ansi\\ansicpg1251 \\'ec\\'e8\\'f0}") }],
    [
      "HTML in RTF",
      { "10090102": storedRtf("{\\rtf1\\ansi\\ansicpg1251\\fromhtml1{\\*\\htmltag <p>}\\'ec\\'e8\\'f0}") },
    ],
    ["HTML", { "10130102": raw("<p>\xcd\xc9\xd2</p>"), "3FDE0003": 20866 }],
    ["text in a code page", { "1000001E": raw("\xec\xe8\xf0"), "3FFD0003": 1251 }],
  ])("gives a body that is only %s", async (_, properties) => {
    expect((await read("note.msg", msgOf(properties))).text).toBe("мир");
  });

  test("says that it is cut short", async () => {
    expect((await read("note.msg", msgOf({ [BODY]: "Hi" }).subarray(0, 600))).errors.text).toContain("cut short");
  });
});

describe("a mailbox", () => {
  const FROM = "From ines@example.org Tue Mar  5 09:30:00 2024";

  test.each(["\n", "\r\n"])("has its messages as children, unquoted, with lines that end in %j", async (end) => {
    const first = [
      "Subject: =?utf-8?q?Gr=C3=BC=C3=9Fe?=",
      "",
      ">From the pier",
      ">>From a reply",
      "",
      "From here on",
      "",
    ];
    const { steps } = await read("inbox.mbox", [FROM, ...first, FROM, "", "No headers"].join(end));
    expect(filesOf(steps)).toEqual({
      "Grüße.eml": [first[0], "", "From the pier", ">From a reply", "", "From here on", ""].join(end),
      "message-2.eml": `${end}No headers`,
    });
    expect((await read("message-2.eml", steps.children[1].bytes)).text).toBe("No headers");
  });

  test("of thousands of messages gives them all, and the dates that they span", async () => {
    const dateOf = (n) => new Date(Date.UTC(2020, 0, 1, n)).toUTCString();
    const messages = Array.from({ length: 3000 }, (_, n) => `${FROM}\nSubject: Note ${n}\nDate: ${dateOf(n)}\n\nHi\n`);
    const { steps } = await read("Inbox", messages.join("\n"));
    expect(steps.children.map(({ name }) => name)).toEqual(messages.map((_, n) => `Note ${n}.eml`));
    expect(steps.mailbox).toEqual({
      messages: 3000,
      earliest: "2020-01-01T00:00:00.000Z",
      latest: "2020-05-04T23:00:00.000Z",
    });
  });

  test("says when it is not one", async () => {
    expect((await read("inbox.mbox", "Dear Tom,\n")).errors.children).toContain("not a mailbox");
  });
});
