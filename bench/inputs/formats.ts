// A file for each analyzer.
import { execa } from "execa";
import sharp from "sharp";
import { snapshotFile } from "../../src/analyzers/page.ts";
import { zipOf } from "../../test/support/documents.ts";
import { docx, html, ledger, mail, type Maker, note, typedPdf, xlsx } from "./documents.ts";
import { photo } from "./pictures.ts";
import { paragraphs, sentence, title } from "./prose.ts";
import { between, type Random, several } from "./random.ts";

export interface Format {
  analyzer: string;
  extension: string;
  usual: number;
  unit: string;
  make: Maker;
  /** It has no text in which to find the ending. */
  wordless?: boolean;
}

const prose = (random: Random, count: number, ending: string) => [...paragraphs(random, count), ending].join("\n\n");
const crlf = (...lines: string[]) => `${lines.join("\r\n")}\r\n`;
const sentences = (random: Random, count: number, ending: string) => [
  ...several(count - 1, () => sentence(random)),
  ending,
];

async function recording(random: Random, seconds: number, ...output: string[]): Promise<Buffer> {
  const sound = ["-f", "lavfi", "-i", `anoisesrc=color=pink:amplitude=0.2:seed=${between(random, 1, 1e9)}`];
  const args = ["-v", "error", ...sound, ...output, "-t", String(seconds), "-"];
  return Buffer.from(
    (await execa("ffmpeg", args, { encoding: "buffer", maxBuffer: 2e9, stripFinalNewline: false })).stdout,
  );
}
const mp3: Maker = (random, seconds) => recording(random, seconds, "-compression_level", "9", "-f", "mp3");
const mp4: Maker = (random, seconds) =>
  recording(
    random,
    seconds,
    ..."-f lavfi -i testsrc2=size=1280x720 -preset ultrafast -movflags frag_keyframe -f mp4".split(" "),
  );

const page: Maker = async (random, screens, ending) => {
  const picture = await sharp(await photo(random, 0.2))
    .resize(1280, 800 * screens, { fit: "fill" })
    .png()
    .toBuffer();
  return snapshotFile(picture, {
    url: "https://example.org/",
    title: title(random),
    text: prose(random, 5 * screens, ending),
  });
};

const epub: Maker = (random, count, ending) =>
  zipOf({
    mimetype: "application/epub+zip",
    "META-INF/container.xml": `<container><rootfiles><rootfile full-path="book.opf"/></rootfiles></container>`,
    "book.opf": `<package><metadata><title>${title(random)}</title></metadata>
      <manifest>${several(count, (at) => `<item id="c${at}" href="${at}.html" media-type="application/xhtml+xml"/>`).join("")}</manifest>
      <spine>${several(count, (at) => `<itemref idref="c${at}"/>`).join("")}</spine></package>`,
    ...Object.fromEntries(several(count, (at) => [`${at}.html`, html(random, 40, at === count - 1 ? ending : "")])),
  });

const calendar: Maker = (random, count, ending) => {
  const event = (said: string, at: number) =>
    crlf(
      "BEGIN:VEVENT",
      `UID:${at}`,
      `DTSTART;TZID=Europe/Oslo:202403${between(random, 10, 28)}T090000`,
      `SUMMARY:${said}`,
      "END:VEVENT",
    );
  return (
    crlf("BEGIN:VCALENDAR", "VERSION:2.0") +
    sentences(random, count, ending).map(event).join("") +
    crlf("END:VCALENDAR")
  );
};

const contacts: Maker = (random, count, ending) =>
  sentences(random, count, ending)
    .map((said, at) =>
      crlf("BEGIN:VCARD", "VERSION:3.0", `FN:Office ${at}`, `EMAIL:${at}@example.org`, `NOTE:${said}`, "END:VCARD"),
    )
    .join("");

const pass: Maker = (random, count, ending) => {
  const backFields = sentences(random, count, ending).map((value, at) => ({ key: `term ${at}`, value }));
  return zipOf({ "pass.json": JSON.stringify({ description: title(random), eventTicket: { backFields } }) });
};

const entry: Maker = (random, count, ending) =>
  JSON.stringify({ title: title(random), html: html(random, count, ending) });
const csv: Maker = (random, rows, ending) => crlf(ledger(random, rows, ending).join("\r\n"));
const json: Maker = (random, count, ending) =>
  JSON.stringify(sentences(random, count, ending).map((said, id) => ({ id, said, amount: between(random, 1, 9999) })));
const zip: Maker = (random, count) =>
  zipOf(Object.fromEntries(several(count, (at) => [`${at}.txt`, prose(random, 2, "")])));

export const FORMATS: Format[] = [
  { analyzer: "Pdf", extension: "pdf", usual: 10, unit: "typed pages", make: typedPdf },
  { analyzer: "Image", extension: "jpg", usual: 12, unit: "megapixels", make: photo, wordless: true },
  { analyzer: "Media", extension: "mp3", usual: 120, unit: "seconds", make: mp3, wordless: true },
  { analyzer: "Media", extension: "mp4", usual: 10, unit: "seconds", make: mp4, wordless: true },
  { analyzer: "Page", extension: "xixo.png", usual: 2, unit: "screens", make: page },
  { analyzer: "Doc", extension: "docx", usual: 100, unit: "paragraphs", make: docx },
  { analyzer: "Epub", extension: "epub", usual: 20, unit: "chapters", make: epub },
  { analyzer: "Xlsx", extension: "xlsx", usual: 2000, unit: "rows", make: xlsx },
  { analyzer: "Calendar", extension: "ics", usual: 300, unit: "events", make: calendar },
  { analyzer: "Pkpass", extension: "pkpass", usual: 10, unit: "fields", make: pass },
  { analyzer: "Email", extension: "eml", usual: 10, unit: "paragraphs", make: mail },
  { analyzer: "Entry", extension: "xixo.json", usual: 20, unit: "paragraphs", make: entry },
  { analyzer: "Contact", extension: "vcf", usual: 300, unit: "cards", make: contacts },
  { analyzer: "Data", extension: "csv", usual: 5000, unit: "rows", make: csv },
  { analyzer: "Data", extension: "json", usual: 2000, unit: "records", make: json },
  { analyzer: "Text", extension: "md", usual: 100, unit: "paragraphs", make: note },
  { analyzer: "Text", extension: "html", usual: 100, unit: "paragraphs", make: html },
  { analyzer: "Fallback", extension: "zip", usual: 200, unit: "entries", make: zip, wordless: true },
];
