// Sound, video and camera files, made for the tests.
import { mkdtemp, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import sharp from "sharp";
import { folder } from "./reading.ts";

/** The file that ffmpeg makes from generated sources. A source that is bytes is read as a file. */
export async function made(name, sources, options = "") {
  const scratch = await mkdtemp(join(folder, "made-"));
  const inputs = Array.of<string>();
  for (const [index, source] of sources.entries()) {
    if (typeof source !== "string") await writeFile(join(scratch, String(index)), source);
    inputs.push(...(typeof source === "string" ? ["-f", "lavfi", "-i", source] : ["-i", String(index)]));
  }
  await execa("ffmpeg", [...inputs, ...options.split(" ").filter(Boolean), name], { cwd: scratch });
  return readFile(join(scratch, name));
}

/** The strongest colour at a point, given in shares of the width and height. */
export async function colourAt(picture, x = 0.5, y = 0.5) {
  const { data, info } = await sharp(picture).raw().toBuffer({ resolveWithObject: true });
  const at = (Math.floor(y * info.height) * info.width + Math.floor(x * info.width)) * info.channels;
  const pixel = [...data.subarray(at, at + 3)];
  return ["red", "green", "blue"][pixel.indexOf(Math.max(...pixel))];
}

/** A HEIC of a picture, stored as a phone stores one that it was held upright for: lying down, with a turn. */
export async function heicOf(picture) {
  const { width, height } = await sharp(picture).metadata();
  const video = await made("still.mp4", [picture], "-c:v libx265 -pix_fmt yuv420p -x265-params info=0");
  const boxIn = (name) =>
    video.subarray(video.indexOf(name) - 4).subarray(0, video.readUInt32BE(video.indexOf(name) - 4));
  const number = (value) => value.toString(16).padStart(8, "0");
  const hex = (text) => Buffer.from(text).toString("hex");
  const box = (name, ...parts) => number(8 + parts.join("").length / 2) + hex(name) + parts.join("");

  const pixels = boxIn("mdat");
  const head = (offset) =>
    box("ftyp", hex("heic"), number(0), hex("mif1heic")) +
    box(
      "meta",
      number(0),
      box("hdlr", number(0), number(0), hex("pict"), "00".repeat(13)),
      box("pitm", number(0), "0001"),
      box("iloc", number(0), "4400", "0001", "0001", "0000", "0001", number(offset), number(pixels.length - 8)),
      box("iinf", number(0), "0001", box("infe", "02000000", "0001", "0000", hex("hvc1"), "00")),
      box(
        "iprp",
        box("ipco", boxIn("hvcC").toString("hex"), box("ispe", ...[0, width, height].map(number)), box("irot", "03")),
        box("ipma", number(0), number(1), "0001", "03", "810283"),
      ),
    );
  return Buffer.concat([Buffer.from(head(head(0).length / 2 + 8), "hex"), pixels]);
}

/** A raw photo with no sensor data: a TIFF directory that holds an orientation and points to a JPEG preview. */
export function rawOf(preview, orientation) {
  const entry = (tag, type, value) => [tag + (type << 16), 1, value];
  const entries = [entry(0x112, 3, orientation), entry(0x201, 4, 50), entry(0x202, 4, preview.length)];
  const directory = Buffer.from(Uint32Array.of(...entries.flat(), 0).buffer);
  return Buffer.concat([Buffer.from("49492a00080000000300", "hex"), directory, preview]);
}
