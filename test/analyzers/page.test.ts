import { describe, expect, test } from "@jest/globals";
import fc from "fast-check";
import sharp from "sharp";
import { picture } from "../../src/analyzers/pictures.ts";
import { snapshotFile } from "../../src/analyzers/page.ts";
import { inputFor, read } from "../support/reading.ts";

const SNAPSHOT = { url: "https://example.org/?a=1&b=2", title: "Tides <today>", text: "High water  06:12\n潮汐" };

/** A page that is red for as far down as it is wide, and blue below. */
const screenshotOf = (width, height) =>
  sharp({ create: { width, height: width, channels: 3, background: "red" } })
    .extend({ bottom: height - width, background: "blue" })
    .png()
    .toBuffer();
const sizes = (previews) => previews.map(({ role, width, height }) => [role, width, height]);

describe("a snapshot", () => {
  test("gives its address, title and text, with no metadata step and no OCR", async () => {
    const { analyzer, steps, text } = await read(
      "a.xixo.png",
      await snapshotFile(await screenshotOf(40, 90), SNAPSHOT),
    );
    expect([analyzer, ...Object.keys(steps)]).toEqual(["Page", "derived", "page", "text"]);
    expect(steps.page).toEqual({ url: SNAPSHOT.url, title: SNAPSHOT.title, width: 40, height: 90 });
    expect(text).toBe("Tides <today>\nhttps://example.org/?a=1&b=2\n\nHigh water  06:12\n潮汐");
  });

  test("has the top of the page as a square thumbnail, and its full length as the hi-res image", async () => {
    const file = await snapshotFile(await screenshotOf(800, 4000), SNAPSHOT);
    const { derived } = (await read("a.xixo.png", file, { settings: { hires_size: 600 } })).steps;
    expect(sizes(derived)).toEqual([
      ["thumbnail", 320, 320],
      ["hires", 600, 3000],
    ]);
    const [red, , blue] = (await sharp(derived[0].bytes).stats()).channels.map(({ mean }) => Math.round(mean / 255));
    expect([red, blue]).toEqual([1, 0]);
  });

  test("is never made larger", async () => {
    const { steps } = await read("a.xixo.png", await snapshotFile(await screenshotOf(200, 900), SNAPSHOT));
    expect(sizes(steps.derived)).toEqual([
      ["thumbnail", 200, 200],
      ["hires", 200, 900],
    ]);
  });

  test("carries any characters", async () => {
    const title = fc.sample(fc.string({ unit: "binary" }), { seed: 1, numRuns: 500 }).join("  \0]]>\u00a0\n");
    const file = await snapshotFile(await screenshotOf(8, 9), { ...SNAPSHOT, title });
    expect((await read("a.xixo.png", file, { only: ["page"] })).steps.page.title).toBe(title);
  });

  test("carries the text of a very long page", async () => {
    const file = await snapshotFile(await screenshotOf(8, 9), {
      ...SNAPSHOT,
      text: `${"潮汐 tide\n".repeat(700_000)}end`,
    });
    expect((await read("a.xixo.png", file, { only: ["text"] })).text.slice(-8)).toBe("tide\nend");
  });

  test("that is only a picture says so", async () => {
    expect((await read("a.xixo.png", await screenshotOf(8, 9))).errors.text).toContain("carries no page");
  });
});

describe("an SVG", () => {
  const SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>';

  test("that is named as a snapshot is read as an SVG", async () => {
    expect((await inputFor("a.xixo.png", SVG)).mime).toBe("image/svg+xml");
    expect(await read("a.xixo.png", SVG, { only: ["derived"] })).toMatchObject({ analyzer: "Image", errors: {} });
  });

  test("is never opened by path, whatever it was taken for", async () => {
    const { path } = await inputFor("a.png", SVG);
    await expect((await picture(path)).metadata()).rejects.toThrow();
    expect((await (await picture(Buffer.from(SVG))).metadata()).format).toBe("svg");
  });
});
