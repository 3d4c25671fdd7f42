import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, test } from "@jest/globals";
import sharp from "sharp";
import { imageFrames } from "../../src/analyzers/image/frames.ts";
import { pictureOfText, PROSE } from "../support/pages.ts";
import { folder, inputFor, read } from "../support/reading.ts";
import { colourAt, heicOf, made, rawOf } from "../support/recordings.ts";

const filled = (background, width = 120, height = 80) => sharp({ create: { width, height, channels: 3, background } });
const stepOf = async (step, name, bytes) => (await read(name, await bytes, { only: [step] })).steps[step];
const ocrOf = async (name, bytes) => (await read(name, await bytes, { only: ["ocr"] })).text.split(/\s+/).join(" ");

/** Red with a blue left half. */
const flag = async () =>
  filled("red").composite([{ input: await filled("blue", 60).png().toBuffer(), left: 0, top: 0 }]);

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

  test.each([
    ["photo.heic", async (picture) => heicOf(await picture.png().toBuffer())],
    ["photo.nef", async (picture) => rawOf(await picture.jpeg().toBuffer(), 6)],
    ["photo.arw", async (picture) => rawOf(await picture.withMetadata({ orientation: 6 }).jpeg().toBuffer(), 6)],
  ])("of a %s are turned exactly once", async (name, make) => {
    const [, { width, height, bytes }] = await stepOf("derived", name, make(await flag()));
    expect([width, height, await colourAt(bytes, 0.9, 0.1)]).toEqual([80, 120, "blue"]);
  });

  test("are made from a BMP", async () => {
    const bmp = made("paint.bmp", [await (await flag()).png().toBuffer()], "-pix_fmt bgr24");
    const [, { width, bytes }] = await stepOf("derived", "paint.bmp", bmp);
    expect([width, await colourAt(bytes, 0.1), await colourAt(bytes, 0.9)]).toEqual([120, "blue", "red"]);
  });

  test("follow both size settings", async () => {
    const settings = { thumbnail_width: 100, hires_size: 500 };
    const { steps } = await read("a.png", await filled("red", 400, 800).png().toBuffer(), {
      only: ["derived"],
      settings,
    });
    expect(steps.derived).toMatchObject([
      { role: "thumbnail", width: 100, height: 200 },
      { role: "hires", width: 250, height: 500 },
    ]);
  });

  test("of a small SVG are drawn at full size, and ask no server for anything", async () => {
    let requests = 0;
    const server = createServer((_, response) => response.end(String(++requests))).listen(0, "127.0.0.1");
    await once(server, "listening");
    const link = `http://127.0.0.1:${Object(server.address()).port}/a`;
    const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="24" height="24"><style>@import "${link}";</style><image href="${link}" width="9" height="9"/></svg>`;
    const previews = await stepOf("derived", "icon.svg", svg).finally(() => server.close());
    expect([previews[1].width, requests]).toEqual([1500, 0]);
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

  test("are kept up to 200", async () => {
    const values = Array.from({ length: 250 }, (_, n) => `<log:Note${n}>entry ${n}</log:Note${n}>`).join("");
    const xmp = `<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description xmlns:log="urn:log">${values}</rdf:Description></rdf:RDF></x:xmpmeta>`;
    const metadata = await stepOf("metadata", "pier.jpg", filled("red").withXmp(xmp).jpeg().toBuffer());
    expect([Object.keys(metadata).length, metadata.Note7]).toEqual([200, "entry 7"]);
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
    if (format === "apng") return made("wave.apng", [await animation("gif")], "-fps_mode passthrough");
    const frames = await Promise.all(COLOURS.map((colour) => filled(colour).png().toBuffer()));
    return sharp(frames, { join: { animated: true } })
      .toFormat(format)
      .toBuffer();
  }

  test.each(["gif", "webp", "apng"])("in a %s has its frames counted", async (format) => {
    expect(await stepOf("frames", `wave.${format}`, animation(format))).toEqual({ count: 6 });
  });

  const framesOf = async (name, bytes, count) =>
    imageFrames({ ...(await inputFor(name, await bytes)), signal: new AbortController().signal }, { count, size: 60 });

  test.each(["gif", "webp", "apng"])("in a %s gives a model frames from all over it, in order", async (format) => {
    const frames = await framesOf(`wave.${format}`, animation(format), 3);
    expect(await Promise.all(frames.map((frame) => colourAt(frame)))).toEqual(["red", "green", "blue"]);
  });

  test("that is a still gives a model one upright JPEG within the size", async () => {
    const frames = await framesOf("a.jpg", filled("red").withMetadata({ orientation: 6 }).jpeg().toBuffer(), 4);
    const found = await Promise.all(frames.map((frame) => sharp(frame).metadata()));
    expect(found).toMatchObject([{ format: "jpeg", width: 40, height: 60 }]);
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

  test("reads a fax whose lines are half as dense as its dots", async () => {
    const squashed = sharp(await pictureOfText(PROSE, { size: 24, width: 900, height: 400 })).resize(900, 200, {
      fit: "fill",
    });
    expect(await ocrOf("fax.tif", squashed.tiff({ compression: "lzw", xres: 8, yres: 4 }).toBuffer())).toBe(
      PROSE.join(" "),
    );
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

describe("an image that cannot be drawn", () => {
  const errorOf = async (name, bytes) => (await read(name, bytes, { only: ["derived"] })).errors.derived;

  test.each(["jpeg", "png", "webp", "gif", "tiff"] as const)("says that it is a %s cut short", async (format) => {
    const whole = await sharp(await pictureOfText(PROSE))
      .toFormat(format)
      .toBuffer();
    expect(await errorOf(`half.${format}`, whole.subarray(0, whole.length / 2))).toContain("damaged or cut short");
  });

  test("says that it is empty", async () => {
    expect(await errorOf("photo.jpg", "")).toBe("The file is empty.");
  });

  test("says that it is a raw photo with no preview", async () => {
    expect(await errorOf("photo.nef", rawOf(Buffer.alloc(0), 1))).toBe("The raw photo has no preview in it to draw.");
  });

  test("names the limit on pixels", async () => {
    const jpeg = await filled("red").jpeg().toBuffer();
    jpeg.writeUInt32BE(30_000 * 65_537, jpeg.indexOf("ffc0", "hex") + 5);
    expect(await errorOf("mosaic.jpg", jpeg)).toBe("The file is past the limit of 300,000,000 pixels.");
  });
});
