import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, test } from "@jest/globals";
import sharp from "sharp";
import { pictureOfText, PROSE } from "../support/pages.ts";
import { folder, read } from "../support/reading.ts";

const filled = (background, width = 120, height = 80) => sharp({ create: { width, height, channels: 3, background } });
const stepOf = async (step, name, bytes) => (await read(name, await bytes, { only: [step] })).steps[step];
const ocrOf = async (name, bytes) => (await read(name, await bytes, { only: ["ocr"] })).text.split(/\s+/).join(" ");

/** Red with a blue left half. */
const flag = async () =>
  filled("red").composite([{ input: await filled("blue", 60).png().toBuffer(), left: 0, top: 0 }]);

/** The strongest colour at a point, given in shares of the width and height. */
async function colourAt(bytes, x = 0.5, y = 0.5) {
  const { data, info } = await sharp(bytes).raw().toBuffer({ resolveWithObject: true });
  const at = (Math.floor(y * info.height) * info.width + Math.floor(x * info.width)) * info.channels;
  const pixel = [...data.subarray(at, at + 3)];
  return ["red", "green", "blue"][pixel.indexOf(Math.max(...pixel))];
}

describe("the previews of an image", () => {
  test.each(["jpeg", "png", "gif", "webp", "avif", "tiff"] as const)("are made from a %s", async (format) => {
    const bytes = await filled("red", 1600, 400).toFormat(format, { effort: 1 }).toBuffer();
    const [thumbnail, hires] = await stepOf("derived", `photo.${format}`, bytes);
    expect([thumbnail.width, hires.width, await colourAt(hires.bytes)]).toEqual([320, 1500, "red"]);
  });

  test("are upright, carry no turn of their own, and are never enlarged", async () => {
    const photo = (await flag()).withMetadata({ orientation: 6 }).jpeg().toBuffer();
    const [, { width, height, bytes }] = await stepOf("derived", "turned.jpg", photo);
    expect([width, height, await colourAt(bytes, 0.9, 0.1)]).toEqual([80, 120, "blue"]);
    expect((await sharp(bytes).metadata()).orientation).toBeUndefined();
  });

  test("are made from a JPEG that is named as a HEIC", async () => {
    expect(await stepOf("derived", "photo.heic", filled("red").jpeg().toBuffer())).toHaveLength(2);
  });

  test("of an SVG draw in no other file", async () => {
    const beside = join(folder, "beside.png");
    await writeFile(beside, await filled("red").png().toBuffer());
    const links = ["beside.png", `file://${beside}`].map((href) => `<image href="${href}" width="120" height="80"/>`);
    const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="120" height="80"><rect width="120" height="80" fill="blue"/>${links.join("")}</svg>`;
    expect(await colourAt((await stepOf("derived", "logo.svg", svg))[1].bytes)).toBe("blue");
  });
});

describe("a photo's tags", () => {
  const taken = (GPSLatitude, GPSLongitude) =>
    filled("red")
      .withExif({
        IFD0: { Make: "Lumen", Model: "Field 7" },
        IFD3: { GPSLatitudeRef: "S", GPSLatitude, GPSLongitudeRef: "W", GPSLongitude },
      })
      .jpeg()
      .toBuffer();

  test("give its position, with the hemispheres applied", async () => {
    const location = await stepOf("location", "pier.jpg", taken("33/1 30/1 0/1", "70/1 15/1 0/1"));
    expect(location).toEqual({ latitude: -33.5, longitude: -70.25 });
  });

  test("give no position for 0, 0 or for no GPS block", async () => {
    expect(await stepOf("location", "pier.jpg", taken("0/1 0/1 0/1", "0/1 0/1 0/1"))).toBeNull();
    expect(await stepOf("location", "pier.jpg", filled("red").jpeg().toBuffer())).toBeNull();
  });

  test("name the camera, and nothing of the file system or the container", async () => {
    const metadata = await stepOf("metadata", "pier.jpg", taken("1/1 0/1 0/1", "1/1 0/1 0/1"));
    expect(metadata).toMatchObject({ Make: "Lumen", Model: "Field 7", ImageWidth: 120 });
    expect(Object.keys(metadata).filter((name) => /File|Directory|Version|YCbCr/.test(name))).toEqual([]);
  });
});

describe("an animation", () => {
  const COLOURS = ["red", "#f11", "lime", "#1f1", "blue", "#11f"];
  async function animation(format) {
    const frames = await Promise.all(COLOURS.map((colour) => filled(colour).png().toBuffer()));
    return sharp(frames, { join: { animated: true } })
      .toFormat(format)
      .toBuffer();
  }

  test.each(["gif", "webp"])("in a %s has its frames counted", async (format) => {
    expect(await stepOf("frames", `wave.${format}`, animation(format))).toEqual({ count: 6 });
  });
});

describe("OCR of an image", () => {
  test("reads a picture of text", async () => {
    expect(await ocrOf("letter.png", pictureOfText(PROSE))).toBe(PROSE.join(" "));
  });

  test("reads a screenshot in dark mode", async () => {
    const light = await pictureOfText(PROSE, { size: 16, width: 700, height: 260 });
    expect(await ocrOf("screen.png", sharp(light).linear(-0.7, 210).png().toBuffer())).toBe(PROSE.join(" "));
  });

  test("reads each page of a TIFF", async () => {
    const pages = await Promise.all(["Front cover", "Back cover"].map((line) => pictureOfText([line])));
    const tiff = await sharp(pages, { join: { animated: true } })
      .tiff()
      .toBuffer();
    expect((await read("fax.tif", tiff, { only: ["ocr"] })).sections).toEqual([
      { page: 1, text: "Front cover" },
      { page: 2, text: "Back cover" },
    ]);
  });

  test("finds nothing in gravel", async () => {
    const stones = Array.from({ length: 1500 }, (_, n) => {
      const [x, y, size] = [(n ** 2 * 37) % 811, (n ** 3 * 13) % 607, 2 + (n % 9)];
      return `<ellipse cx="${x}" cy="${y}" rx="${size}" ry="${2 + (n % 7)}" fill="hsl(30,10%,${(n * 7) % 100}%)"/>`;
    });
    const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="800" height="600">${stones.join("")}</svg>`;
    expect(await ocrOf("path.png", sharp(Buffer.from(svg)).png().toBuffer())).toBe("");
  });
});
