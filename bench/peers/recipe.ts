// The plain way to do what xixo does to a file: its metadata, its text and two previews, with a process for each.
import { mkdtemp, readdir, readFile, rm } from "node:fs/promises";
import { basename, extname, join } from "node:path";
import { execa } from "execa";
import pMap from "p-map";
import { findMagick } from "./packages.ts";

const AT_A_TIME = 2;
const PREVIEWS = ["320x6400>", "1500x1500>"];
const TEXT_PARTS: Record<string, string> = { ".docx": "word/document.xml", ".xlsx": "xl/sharedStrings.xml" };

/** Gives each file's text, and how long each program ran in all. */
export async function followRecipe(files: string[], scratch: string) {
  const magick = findMagick() ?? "magick";
  const msByProgram = new Map<string, number>();

  async function run(program: string, ...args: string[]): Promise<string> {
    // Two tesseracts with threads of their own spin against each other, which would only flatter xixo.
    const { stdout, durationMs } = await execa(program, args, { env: { OMP_THREAD_LIMIT: "1" } });
    msByProgram.set(basename(program), (msByProgram.get(basename(program)) ?? 0) + durationMs);
    return stdout;
  }

  async function preview(picture: string, folder: string) {
    for (const size of PREVIEWS) await run(magick, picture, "-auto-orient", "-resize", size, join(folder, "out.jpg"));
  }

  async function readPdf(file: string, folder: string): Promise<string> {
    await run("pdftoppm", "-singlefile", file, join(folder, "first"));
    await preview(join(folder, "first.ppm"), folder);
    let text = await run("pdftotext", file, "-");
    if (text.trim()) return text;
    // Its default format. Compressing a noisy page as PNG takes longer than reading it, which would flatter xixo.
    await run("pdftoppm", "-r", "300", file, join(folder, "page"));
    for (const page of (await readdir(folder)).filter((name) => name.startsWith("page")).sort()) {
      text += await run("tesseract", join(folder, page), "-");
    }
    return text;
  }

  async function read(file: string, folder: string): Promise<string> {
    await run("exiftool", "-json", file);
    const extension = extname(file);
    const part = TEXT_PARTS[extension];
    if (part) return (await run("unzip", "-p", file, part)).replace(/<[^>]*>/g, " ");
    if (extension === ".pdf") return readPdf(file, folder);
    if (extension !== ".jpg") return readFile(file, "utf8");
    await preview(file, folder);
    return run("tesseract", file, "-");
  }

  async function inOwnFolder(file: string) {
    const folder = await mkdtemp(join(scratch, "recipe-"));
    return read(file, folder).finally(() => rm(folder, { recursive: true }));
  }
  return { texts: await pMap(files, inOwnFolder, { concurrency: AT_A_TIME }), msByProgram };
}
