// Pictures of text and PDFs, made for the tests.
import { degrees, PDFDocument, StandardFonts } from "@cantoo/pdf-lib";
import sharp from "sharp";

export const PROSE = [
  "The harbour master wrote to every skipper in the fleet",
  "about the winter mooring fees and the broken lantern",
  "at the end of the northern pier, which the council had",
  "promised to repair before the herring season opened.",
  "Payment is due within thirty days of this letter, and",
  "questions may be brought to the office on weekdays.",
];

/** Lines of black text on white, as a PNG. `turn` is in degrees clockwise. */
export async function pictureOfText(lines, { turn = 0, width = 1400, height = 900, size = 38 } = {}) {
  const text = lines.map((line, index) => `<text x="${2 * size}" y="${(3 + 1.6 * index) * size}">${line}</text>`);
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" font-family="DejaVu Sans, sans-serif" font-size="${size}">${text.join("")}</svg>`;
  const page = await sharp(Buffer.from(svg)).flatten({ background: "white" }).png().toBuffer();
  return sharp(page).rotate(turn, { background: "white" }).greyscale().png().toBuffer();
}

/** Each page is `{ typed?: lines, scan?: png, rotation?: degrees }`. A scan fills its page unless there is typed text. */
export async function pdfOf(pages, finish?) {
  const document = await PDFDocument.create();
  const font = await document.embedFont(StandardFonts.Helvetica);
  for (const { typed, scan, rotation = 0 } of pages) {
    const image = scan && (await document.embedPng(scan));
    const size = image?.scale(72 / 200);
    const page = document.addPage(image && !typed ? [size.width, size.height] : [595, 842]);
    page.setRotation(degrees(rotation));
    if (image) page.drawImage(image, { x: 0, y: 0, ...size });
    if (typed) page.drawText(typed.join("\n"), { x: 50, y: 780, size: 12, lineHeight: 16, font });
  }
  await finish?.(document);
  return Buffer.from(await document.save());
}

/** A scan whose pages each say "Sheet number N" and `word`. */
export async function scanOf(count, word, body = PROSE) {
  const pictures = Array.from({ length: count }, (_, index) =>
    pictureOfText([`Sheet number ${index + 1} ${word}`, ...body]),
  );
  return pdfOf((await Promise.all(pictures)).map((scan) => ({ scan })));
}
