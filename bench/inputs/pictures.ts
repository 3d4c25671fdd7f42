import { PDFDocument } from "@cantoo/pdf-lib";
import sharp from "sharp";
import { pageOfLines } from "./prose.ts";
import { between, noise, type Random, several } from "./random.ts";

const DPI = 300;
const A4 = { width: 2480, height: 3508 };
const MARGIN = 250;

export interface Print {
  points?: number;
  /** In degrees. Every other page leans the other way. */
  skew?: number;
  /** A line to end the last page with. */
  ending?: string;
}

/** Moves each sample by up to `most` levels, as a sensor does. */
function addGrain(random: Random, pixels: Buffer, most: number): Buffer {
  const [grain, levels] = [
    noise(random, pixels.length),
    new Uint8ClampedArray(pixels.buffer, pixels.byteOffset, pixels.length),
  ];
  for (let at = 0; at < levels.length; at++) levels[at] = (levels[at] ?? 0) + ((grain[at] ?? 0) / 127.5 - 1) * most;
  return pixels;
}

async function scannedPage(random: Random, lines: string[], size: number, skew: number): Promise<Buffer> {
  const text = lines.map(
    (line, index) => `<text x="${MARGIN}" y="${MARGIN + (1 + 1.35 * index) * size}">${line}</text>`,
  );
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="${A4.width}" height="${A4.height}">
    <rect width="100%" height="100%" fill="#f4f4f4"/>
    <g font-family="DejaVu Serif" font-size="${size}" fill="#202020"
      transform="rotate(${skew} ${A4.width / 2} ${A4.height / 2})">${text.join("")}</g></svg>`;
  const pixels = await sharp(Buffer.from(svg)).removeAlpha().greyscale().blur(0.7).raw().toBuffer();
  const page = sharp(addGrain(random, pixels, 6), { raw: { ...A4, channels: 1 } });
  return page.toColourspace("b-w").withDensity(DPI).jpeg({ quality: 75 }).toBuffer();
}

/** A PDF as a scanner saves it, with a grey JPEG for each full A4 page, and the text that was printed on them. */
export async function scan(random: Random, pages: number, { points = 10.5, skew = 0, ending }: Print = {}) {
  const size = (points * DPI) / 72;
  const rows = Math.floor((A4.height - 2 * MARGIN) / (1.35 * size));
  const columns = Math.floor((A4.width - 2 * MARGIN) / (0.54 * size));
  const printed = several(pages, () => pageOfLines(random, rows, columns));
  if (ending) printed.at(-1)?.push(ending);

  const document = await PDFDocument.create({ updateMetadata: false });
  const [width, height] = [(A4.width * 72) / DPI, (A4.height * 72) / DPI];
  for (const [index, lines] of printed.entries()) {
    const image = await document.embedJpg(await scannedPage(random, lines, size, index % 2 ? -skew : skew));
    document.addPage([width, height]).drawImage(image, { width, height });
  }
  return { bytes: Buffer.from(await document.save()), text: printed.flat().join("\n") };
}

/** A camera's JPEG, with a position: soft fields of colour, shapes with edges, and grain. It shows no text. */
export async function photo(random: Random, megapixels = 12): Promise<Buffer> {
  const height = Math.round(Math.sqrt(megapixels * 0.75e6));
  const width = Math.round(height / 0.75);
  const shape = () => {
    const [x, y, rx, ry] = [1, 1, 0.2, 0.2].map((most) => `${(100 * most * random()).toFixed(1)}%`);
    const fill = `hsl(${between(random, 0, 359)},35%,${between(random, 20, 80)}%)`;
    return `<ellipse cx="${x}" cy="${y}" rx="${rx}" ry="${ry}" fill="${fill}" opacity="0.7"/>`;
  };
  const shapes = `<svg xmlns="http://www.w3.org/2000/svg" width="1000" height="750">${several(30, shape).join("")}</svg>`;
  const colours = sharp(noise(random, 8 * 6 * 3), { raw: { width: 8, height: 6, channels: 3 } }).resize(1000, 750);
  const scene = await colours
    .composite([{ input: Buffer.from(shapes) }])
    .jpeg({ quality: 95 })
    .toBuffer();
  const pixels = await sharp(scene).resize(width, height, { fit: "fill" }).raw().toBuffer();
  const degrees = () => `${between(random, 1, 60)}/1 ${between(random, 0, 59)}/1 0/1`;
  return sharp(addGrain(random, pixels, 9), { raw: { width, height, channels: 3 } })
    .withExif({
      IFD0: { Make: "Example", Model: "Camera" },
      IFD2: { DateTimeOriginal: `${between(random, 2015, 2024)}:06:15 12:00:00` },
      IFD3: { GPSLatitudeRef: "N", GPSLatitude: degrees(), GPSLongitudeRef: "E", GPSLongitude: degrees() },
    })
    .jpeg({ quality: 92 })
    .toBuffer();
}
