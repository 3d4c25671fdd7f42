// A snapshot is a PNG that carries its page's address, title and text as XMP, so the one file is all of it.
import { join } from "node:path";
import type { ResizeOptions } from "sharp";
import { z } from "zod";
import type { Analyzer, Input, Preview, Text } from "./analyzer.ts";
import { PAGE_TYPE } from "./content-types.ts";
import { asText } from "./decoding.ts";
import { openImage } from "./image/opening.ts";
import { MB } from "./limits.ts";
import { JPEG_QUALITY, picture } from "./pictures.ts";
import { derived } from "./previews.ts";
import { joined } from "./records.ts";
import { elementsOf } from "./zipped-xml.ts";

const QUICK = 5 * MB;

const snapshotSchema = z.object({
  url: z.string(),
  title: z.string(),
  text: z.string(),
  taken_at: z.string().optional(),
  /** Why something that the page asked for is not in the picture. */
  refused: z.array(z.string()).optional(),
});

type Snapshot = z.infer<typeof snapshotSchema>;

/** The file that Page reads, made from a browser's screenshot. Store it under a name that ends in `.xixo.png`. */
export async function snapshotFile(screenshot: Buffer, snapshot: Snapshot): Promise<Buffer> {
  // JSON with its markup and white space escaped is XML as it stands, whatever characters the page held.
  const json = JSON.stringify(snapshot).replace(
    /[<>&\ufffe\uffff]|[^\S ]|(?<= ) /g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  const xmp = `<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
    <rdf:Description rdf:about="" xmlns:xixo="urn:xixo:page:1"><xixo:snapshot>${json}</xixo:snapshot></rdf:Description>
  </rdf:RDF></x:xmpmeta>`;
  return (await picture(screenshot)).withXmp(xmp).png().toBuffer();
}

const openCapture = (input: Input) => openImage({ ...input, mime: "image/png" });

async function open(input: Input) {
  const { width, height, xmp = Buffer.alloc(0) } = await (await openCapture(input)).metadata();
  const json = (await elementsOf(xmp)).find(({ name }) => name === "snapshot")?.text;
  if (!json) throw new Error("The picture is not a snapshot: it carries no page.");
  return { ...snapshotSchema.parse(JSON.parse(json)), width, height };
}

async function details(input: Input) {
  const { text, ...details } = await open(input);
  return details;
}

async function text(input: Input): Promise<Text> {
  const { title, url, text } = await open(input);
  return asText(`${joined("\n", [title, url])}\n\n${text}`);
}

/** The thumbnail is the top of the page, cut square. The hi-res image keeps the page's full length. */
async function previews(input: Input): Promise<Preview[]> {
  const capture = (await openCapture(input)).flatten({ background: "white" });
  async function render(role: Preview["role"], size: ResizeOptions) {
    const file = join(input.scratch, `${role}.jpg`);
    const { width, height } = await capture.clone().resize(size).jpeg({ quality: JPEG_QUALITY }).toFile(file);
    return { role, file, width, height };
  }
  const { width, height } = await capture.metadata();
  const side = Math.min(input.settings.thumbnail_width, width, height);
  return Promise.all([
    render("thumbnail", { width: side, height: side, position: "top" }),
    render("hires", { width: Math.min(input.settings.hires_size, width) }),
  ]);
}

export const page: Analyzer = {
  name: "Page",
  claims: (mime) => mime === PAGE_TYPE,
  steps: [
    { ...derived(QUICK, openCapture), read: previews },
    { name: "page", quickBelow: Infinity, read: details },
    { name: "text", quickBelow: Infinity, read: text },
  ],
};
