import { relative } from "node:path";
import tesseract from "node-tesseract-ocr";
import { run } from "./run.ts";

export interface Word {
  text: string;
  /** From 0 to 100. */
  confidence: number;
  width: number;
  height: number;
}

export interface Line {
  paragraph: string;
  words: Word[];
}

/**
 * A page to a core is quicker than tesseract's own threads, and `nice` keeps quick steps ahead of it. With room to spare
 * in its heap, it does not ask the system afresh for each copy of a picture, which saves 15% on a photo.
 */
const COMMAND = "OMP_THREAD_LIMIT=1 MALLOC_TOP_PAD_=134217728 nice tesseract";

/**
 * The package builds a shell command, so it gets only names that xixo made, relative to the reader's working folder.
 * It takes no signal either: it ends with the reader's process group.
 */
async function recognize(image: string, options: tesseract.Config): Promise<string> {
  const path = relative(process.cwd(), image);
  if (!/^\w[\w./-]*$/.test(path) || !/^[\w+]+$/.test(options.lang ?? "")) {
    throw new Error("tesseract was given a name that is not safe in a command");
  }
  try {
    return await tesseract.recognize(path, { ...options, binary: COMMAND });
  } catch (error) {
    throw new Error(`tesseract failed: ${(error as Error).message.trim().split("\n").at(-1) ?? ""}`, { cause: error });
  }
}

export async function readLines(image: string, languages: string[]): Promise<Line[]> {
  const table = await recognize(image, { lang: languages.join("+"), psm: 3, tessedit_create_tsv: "1" });
  const lines = new Map<string, Line>();
  for (const row of table.split("\n")) {
    const [level, , block, paragraph, number, , , , width, height, confidence, text = ""] = row.split("\t");
    if (level !== "5" || !text.trim()) continue;
    const key = [block, paragraph, number].join();
    const line = lines.get(key) ?? { paragraph: [block, paragraph].join(), words: [] };
    line.words.push({
      text: text.trim(),
      confidence: Number(confidence),
      width: Number(width),
      height: Number(height),
    });
    lines.set(key, line);
  }
  return [...lines.values()];
}

/** The clockwise turn that would set a page upright, when it holds enough text to be sure. */
export async function uprightTurn(image: string): Promise<number | undefined> {
  const report = await recognize(image, { lang: "osd", psm: 0 }).catch(() => "");
  const [, turn, confidence] = /Rotate: (\d+)\s+Orientation confidence: ([\d.]+)/.exec(report) ?? [];
  return Number(confidence) >= 3 ? Number(turn) : undefined;
}

export async function installedLanguages(signal: AbortSignal): Promise<string[]> {
  const [, ...names] = (await run("tesseract", ["--list-langs"], signal)).stdout.trim().split("\n");
  return names.filter((name) => name !== "osd");
}
