import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "@jest/globals";
import { findChromium } from "../../src/programs/browser/chromium.ts";

/** A program that notes its process group and arguments, and then becomes Chromium. */
export async function useChromium() {
  const folder = mkdtempSync(join(tmpdir(), "xixo-chromium-"));
  afterAll(() => rmSync(folder, { recursive: true }));
  const [program, log] = [join(folder, "chromium"), join(folder, "launches")];
  writeFileSync(log, "");
  writeFileSync(program, `#!/bin/sh\necho $$ "$@" >> "${log}"\nexec "${await findChromium()}" "$@"\n`, { mode: 0o755 });
  const launches = () =>
    readFileSync(log, "utf8")
      .split("\n")
      .filter(Boolean)
      .map((line) => line.split(" "));

  /** How many of the browsers still have a process. */
  function running() {
    const listed = execFileSync("ps", ["-A", "-o", "pgid=,stat="], { encoding: "utf8" });
    return launches().filter(([group]) => new RegExp(`^ *${group} +[^Z ]`, "m").test(listed)).length;
  }
  return { program, launches, running };
}
