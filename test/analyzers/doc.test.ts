import { randomBytes } from "node:crypto";
import { describe, expect, test } from "@jest/globals";
import fc from "fast-check";
import { officeDialect } from "../../src/analyzers/doc/office-dialect.ts";
import { readProse } from "../../src/analyzers/doc/prose.ts";
import { compoundFileOf, docOf, docxOf, escaped, openDocumentOf, paragraph, run, zipOf } from "../support/documents.ts";
import { read } from "../support/reading.ts";

const readText = (name, bytes) => read(name, bytes, { only: ["text", "outline"] });
const textOf = async (name, bytes) => (await readText(name, bytes)).text;
const errorOf = async (name, bytes) => (await readText(name, bytes)).errors.text;
const labelled = ({ sections }) => sections.map(({ label, text }) => [label, text]);

describe("a Word document", () => {
  test.each(["docx", "docm", "dotx", "dotm", "doc"])("is read under the extension .%s", async (extension) => {
    const found = await read(`letter.${extension}`, docxOf(paragraph("Dear Åsa &amp; Jiří,") + paragraph("你好")));
    expect(found).toMatchObject({ analyzer: "Doc", text: "Dear Åsa & Jiří,\n你好" });
    expect(found.errors).toEqual({});
  });

  test("keeps tabs and breaks, and not tab stops or a field's instructions", async () => {
    const body = `<w:p><w:pPr><w:tabs><w:tab w:pos="720"/></w:tabs></w:pPr>${run("Berth")}<w:r><w:tab/></w:r>
      <w:r><w:instrText>REF berth</w:instrText></w:r>${run("A")}<w:r><w:noBreakHyphen/><w:t>7</w:t><w:br/></w:r>
      ${run("moor")}<w:r><w:softHyphen/></w:r>${run("ing")}</w:p>`;
    expect(await textOf("a.docx", docxOf(body))).toBe("Berth\tA-7\nmooring");
  });

  test("gives a sign from the Symbol font as the character that it shows", async () => {
    const body = `<w:p>${run("5 ")}<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>${run("g")}</w:p>`;
    expect(await textOf("a.docx", docxOf(body))).toBe("5 μg");
  });

  test("gives a table as a line for each row, with its empty cells in place", async () => {
    const row = (...cells) => `<w:tr>${cells.map((cell) => `<w:tc>${paragraph(cell)}</w:tc>`).join("")}</w:tr>`;
    const body = `<w:tbl>${row("", "May", "June")}${row("Diesel", "", "40")}</w:tbl>`;
    expect(await textOf("a.docx", docxOf(body))).toBe("\tMay\tJune\nDiesel\t\t40");
  });

  test("gives a text box once, outside the sentence that anchors it", async () => {
    const box = `<w:txbxContent>${paragraph("Sale ends Friday")}</w:txbxContent>`;
    const drawing = `<mc:AlternateContent><mc:Choice>${box}</mc:Choice><mc:Fallback>${box}</mc:Fallback></mc:AlternateContent>`;
    const body = `<w:p>${run("The shop ")}<w:r>${drawing}</w:r>${run("is open.")}</w:p>`;
    expect(await textOf("a.docx", docxOf(body))).toBe("Sale ends Friday\nThe shop is open.");
  });

  test("reads as it would with its tracked changes accepted", async () => {
    const body = `<w:p><w:moveFrom>${run("Monthly ")}</w:moveFrom>${run("Rent is ")}<w:ins>${run("950")}</w:ins>
      <w:del><w:r><w:delText>900</w:delText><w:tab/></w:r></w:del><w:moveTo>${run(" monthly")}</w:moveTo></w:p>`;
    expect(await textOf("a.docx", docxOf(body))).toBe("Rent is 950 monthly");
  });

  test("gives its notes, comments and headers under their names, and a repeated header once", async () => {
    const parts = Object.entries({
      header: "Harbour Trust",
      footer: "Charity 4471",
      comments: "Check this",
      endnotes: "Ibid.",
      footnotes: "Net of tax",
    });
    const others = [...parts, parts[0]].map(([kind, text]) => [kind, `<w:${kind}>${paragraph(text)}</w:${kind}>`]);
    expect(labelled(await readText("a.docx", docxOf(paragraph("Accounts"), ...others)))).toEqual([
      [undefined, "Accounts"],
      ["Footnotes", "Net of tax"],
      ["Endnotes", "Ibid."],
      ["Comments", "Check this"],
      ["Headers and footers", "Harbour Trust\nCharity 4471"],
    ]);
  });

  test("gives the words of its diagrams, its charts and the HTML that a generator put in it", async () => {
    const file = docxOf(
      "<w:altChunk/>",
      ["aFChunk", "<html><p>Invoice <b>88</b></p></html>"],
      ["diagramData", "<dgm:pt><dgm:t><a:p><a:r><a:t>Treasurer</a:t></a:r></a:p></dgm:t></dgm:pt>"],
      ["chart", "<c:ser><c:pt><c:v>Herring</c:v></c:pt><c:numRef><c:pt><c:v>4.0999</c:v></c:pt></c:numRef></c:ser>"],
    );
    expect(await textOf("a.docx", file)).toBe("Invoice 88\nTreasurer\nHerring");
  });

  test("reads the same with what a web server left after it", async () => {
    expect(await textOf("a.docx", Buffer.concat([docxOf(paragraph("Minutes")), Buffer.from("\r\n<html>")]))).toBe(
      "Minutes",
    );
  });

  test("does not expand the entities that it declares", async () => {
    const xml = `<!DOCTYPE d [<!ENTITY port "Leith">]><w:wordDocument>${paragraph("To &port;")}</w:wordDocument>`;
    expect(await textOf("a.doc", xml)).toBe("To &port;");
  });

  test("says the same however its words are split into runs", async () => {
    const runs = fc.array(fc.stringMatching(/^[a-zé語 <>&"]{0,8}$/));
    const property = fc.asyncProperty(runs, async (texts) => {
      const xml = Buffer.from(`<w:p>${texts.map((text) => run(escaped(text))).join("\n")}</w:p>`);
      expect(await readProse(xml, officeDialect())).toEqual([{ story: "Body", text: texts.join("").trim() }]);
    });
    await fc.assert(property, { seed: 1 });
  });
});

describe("a Word 97 document", () => {
  const [DELETED, LETTER_SPACED, ENDS_ROW] = [
    [0x00, 0x08, 0x81],
    [0x40, 0x88, 0x05, 0x00],
    [0x17, 0x24, 0x01],
  ];

  test("joins pieces of one and of two bytes to a character", async () => {
    const file = docOf([{ text: "\x93Caf\xe9\x94 moor\x1fing ", oneByte: true }, { text: "Привет\rA\x1e7\r" }]);
    expect(await read("old.doc", file)).toMatchObject({ analyzer: "Doc", text: "“Café” mooring Привет\nA-7" });
  });

  test("leaves out tracked deletions, and keeps letter-spaced text", async () => {
    const pieces = [
      { text: "Rent is ", character: LETTER_SPACED },
      { text: "900", character: DELETED },
      { text: "950\r" },
    ];
    expect(await textOf("a.doc", docOf(pieces))).toBe("Rent is 950");
  });

  test("gives a sign from the Symbol font, and no stand-in for a dingbat", async () => {
    const glyph = (font) => ({ text: "(", oneByte: true, character: [0x09, 0x6a, font, 0x00, 0xb0, 0xf0] });
    expect(await textOf("a.doc", docOf([glyph(7), { text: "160" }, glyph(1), { text: "C\r" }]))).toBe("160°C");
  });

  test("tells the end of a row from an empty cell", async () => {
    const end = { text: "\x07", paragraph: ENDS_ROW };
    const pieces = [{ text: "Diesel\x07\x0740\x07" }, end, { text: "Rope\x0712\x079\x07" }, end];
    expect(await textOf("a.doc", docOf(pieces))).toBe("Diesel\t\t40\nRope\t12\t9");
  });

  test("gives what a field shows and not its instructions", async () => {
    const text = 'See \x13HYPERLINK "\x13REF site\x14x\x15"\x14our site\x15\x13XE "sites"\x15 today.\r';
    expect(await textOf("a.doc", docOf([{ text }]))).toBe("See our site today.");
  });

  test("gives each story under its name", async () => {
    const stories = ["body", "footnotes", "headers", "comments", "endnotes", "boxes"];
    const file = docOf(stories.map((story) => ({ story, text: `\x02 In ${story}\r` })));
    expect(labelled(await readText("a.doc", file))).toEqual([
      [undefined, "In body"],
      ["Text boxes", "In boxes"],
      ["Footnotes", "In footnotes"],
      ["Endnotes", "In endnotes"],
      ["Comments", "In comments"],
      ["Headers and footers", "In headers"],
    ]);
  });

  test("has a forerunner, Word 95, that is read too", async () => {
    const stream = Buffer.concat([Buffer.alloc(768), Buffer.from("Gr\xfc\xdfe\raus Kiel\r", "latin1")]);
    stream.writeUInt32LE(0x0068a5dc);
    stream.writeUInt32LE(768, 0x18);
    stream.writeUInt32LE(stream.length, 0x1c);
    expect(await textOf("a.doc", compoundFileOf({ WordDocument: stream }))).toBe("Grüße\naus Kiel");
  });
});

test.each([
  ["RTF", String.raw`{\rtf1\ansi Caf\'e9 menu}`],
  ["HTML", "<html><style>p{margin:0}</style><p>Caf&eacute; menu</p></html>"],
  [
    "Word 2003's XML",
    `<?xml version="1.0"?><w:wordDocument><o:Author>Ann</o:Author>${paragraph("Café menu")}</w:wordDocument>`,
  ],
  [
    "a web archive",
    'MIME-Version: 1.0\r\nContent-Type: multipart/related; boundary="b"\r\n\r\n--b\r\nContent-Type: text/html; charset=utf-8\r\n' +
      "Content-Transfer-Encoding: quoted-printable\r\n\r\n<p>Caf=C3=A9 menu</p>\r\n--b--\r\n",
  ],
  ["plain text", "Café menu\r\n"],
])("a .doc that is really %s reads as what it is", async (_, content) => {
  expect(await textOf("export.doc", content)).toBe("Café menu");
});

describe("an OpenDocument text", () => {
  const odtOf = (body, others?) => openDocumentOf("text", `<office:text>${body}</office:text>`, others);

  test("gives headings, lists, spacing and tables", async () => {
    const cell = (text) => `<table:table-cell>\n<text:p>${text}</text:p></table:table-cell>`;
    const body = `<text:h>Stores</text:h><text:list><text:list-item><text:p>Salt
      <text:span>cod</text:span><text:tab/>2<text:s/>kg<text:line-break/>dried</text:p></text:list-item></text:list>
      <table:table><table:table-row>${cell("Tea")}${cell("4")}</table:table-row></table:table>`;
    expect(await read("a.odt", odtOf(body))).toMatchObject({
      analyzer: "Doc",
      text: "Stores\nSalt cod\t2 kg\ndried\nTea\t4",
    });
  });

  test("keeps notes, comments, frames and headers out of its sentences, and deletions out altogether", async () => {
    const note = (kind) =>
      `<text:note text:note-class="${kind}"><text:note-citation>1</text:note-citation><text:note-body><text:p>The ${kind}</text:p></text:note-body></text:note>`;
    const comment = "<office:annotation><dc:creator>Ann</dc:creator><text:p>Too high</text:p></office:annotation>";
    const frame =
      "<draw:frame><svg:title>Box</svg:title><draw:text-box><text:p>Draft</text:p></draw:text-box></draw:frame>";
    const body = `<text:tracked-changes><text:deletion><text:p>900</text:p></text:deletion></text:tracked-changes>
      <text:p>Rent${note("footnote")} is${comment} 950${frame} now${note("endnote")}.</text:p>`;
    const styles = "<style:master-page><style:header><text:p>Lease</text:p></style:header></style:master-page>";
    expect(labelled(await readText("a.odt", odtOf(body, { "styles.xml": styles })))).toEqual([
      [undefined, "Draft\nRent is 950 now."],
      ["Footnotes", "The footnote"],
      ["Endnotes", "The endnote"],
      ["Comments", "Too high"],
      ["Headers and footers", "Lease"],
    ]);
  });
});

describe("a document that cannot be read", () => {
  const locked = compoundFileOf({ EncryptionInfo: Buffer.alloc(64), EncryptedPackage: randomBytes(5000) });
  const manifest = "<manifest:file-entry><manifest:encryption-data/></manifest:file-entry>";

  test.each([
    ["a.docx", locked],
    ["a.pptx", locked],
    ["a.doc", docOf([{ text: "Secret\r" }], { flags: 0x0100 })],
    ["a.odt", openDocumentOf("text", "", { "META-INF/manifest.xml": manifest })],
  ])("says that %s needs a password", async (name, bytes) => {
    expect(await errorOf(name, bytes)).toBe("The file needs a password to open.");
  });

  test.each([
    ["is empty", "a.docx", Buffer.alloc(0), "is empty"],
    ["is half a zip", "a.docx", docxOf(paragraph("Minutes")).subarray(0, 300), "cut short"],
    ["is half a Word 97 file", "a.doc", docOf([{ text: "word ".repeat(2000) }]).subarray(0, 9000), "cut short"],
    ["is some other zip", "a.docx", zipOf({ "notes.txt": "hello" }), "holds no document"],
    ["is some other Office file", "a.doc", compoundFileOf({ Contents: Buffer.alloc(9) }), "not a Word document"],
    ["is noise", "a.doc", Buffer.concat([Buffer.from("xx"), randomBytes(4000)]), "in no format"],
    ["is nested without end", "a.docx", docxOf("<w:sdt>".repeat(600)), "500 levels of nesting"],
  ])("names the cause when it %s", async (_, name, bytes, cause) => {
    expect(await errorOf(name, bytes)).toContain(cause);
  });
});
