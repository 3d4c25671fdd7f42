import type { ExifTool } from "exiftool-vendored";

let started: Promise<ExifTool> | undefined;

/** One exiftool stays open beside each reader process: 4 ms a file, against 63 ms for a process each. */
async function start(): Promise<ExifTool> {
  const { ExifTool } = await import("exiftool-vendored");
  return new ExifTool({ maxProcs: 1, taskTimeoutMillis: 30_000, taskRetries: 0, useMWG: false });
}

/** A file's tags, keyed by group and name, such as "EXIF:Model". */
export async function readTags(file: string, args: string[] = []): Promise<Record<string, unknown>> {
  const exiftool = await (started ??= start());
  return exiftool.readRaw(file, { readArgs: ["-G", "-api", "largefilesupport=1", ...args] });
}

/** The bytes of a tag that holds a file of its own, such as a preview. */
export async function readEmbedded(file: string, tag: string): Promise<Buffer> {
  const exiftool = await (started ??= start());
  return exiftool.extractBinaryTagToBuffer(tag, file);
}
