// Reads files as an analysis does, in real reader processes, but with no database or Temporal.
import { mkdtempSync } from "node:fs";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "@jest/globals";
import { contentTypeOf, typeToReadAs } from "../../src/analyzers/content-types.ts";
import { analyzerFor, stepsFor } from "../../src/analyzers/index.ts";
import { startReaders, Unreadable } from "../../src/analyzers/readers/pool.ts";
import { unspool } from "../../src/analyzers/spool.ts";
import { TEXT_STEPS } from "../../src/catalog/text.ts";

const SETTINGS = { thumbnail_width: 320, hires_size: 1500, ocr_languages: ["eng"] };
const { signal } = new AbortController();

export const folder = mkdtempSync(join(tmpdir(), "xixo-reading-"));
export const readers = startReaders({ folder });
afterAll(async () => {
  await readers.close();
  await rm(folder, { recursive: true, force: true });
});

/** Puts bytes where a reader can get at them, under a name with no extension as in staging. */
export async function inputFor(name, bytes, settings = {}) {
  const scratch = await mkdtemp(join(folder, "file-"));
  const path = `${scratch}.staged`;
  await writeFile(path, bytes);
  const mime = await typeToReadAs(path, contentTypeOf(name));
  return { path, mime, size: Buffer.byteLength(bytes), scratch, results: {}, settings: { ...SETTINGS, ...settings } };
}

/** Runs the steps of a file's analyzer, or only those named. Files that a step made are read into `bytes`. */
export async function read(name, bytes, options?) {
  const file = await inputFor(name, bytes, options?.settings);
  const [steps, errors] = [Object.create(null), Object.create(null)];
  const sections = Array.of<{ text: string; page?: number; label?: string; continues?: boolean }>();

  for (const step of stepsFor(file.mime).filter((step) => options?.only?.includes(step.name) ?? true)) {
    const input = { ...file, results: { ...steps }, scratch: await mkdtemp(join(folder, "step-")) };
    const run = async (part?) =>
      JSON.parse(JSON.stringify(await readers.run({ step: step.name, input, part }, { signal })));
    try {
      const failed = step.after?.find((earlier) => errors[earlier]);
      if (failed) throw new Unreadable(errors[failed]);
      const result = await run();
      if ("parts" in step) for (const part of result) sections.push(...(await run(part)));
      else if (TEXT_STEPS.includes(step.name))
        for await (const section of unspool(input.scratch)) sections.push(section);
      for (const made of Array.isArray(result) ? result : []) if (made?.file) made.bytes = await readFile(made.file);
      steps[step.name] = result;
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      errors[step.name] = error.message;
    }
  }

  sections.sort((a, b) => (a.page ?? Number.MAX_SAFE_INTEGER) - (b.page ?? Number.MAX_SAFE_INTEGER));
  const text = sections
    .map((section, index) => (index > 0 && !section.continues ? "\n\n" : "") + section.text)
    .join("");
  return { analyzer: analyzerFor(file.mime).name, steps: { ...steps }, errors: { ...errors }, sections, text };
}
