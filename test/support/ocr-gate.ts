// Makes an analysis as slow as a test needs: the real tesseract, behind a gate that counts the pages let through.
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { afterAll, beforeEach } from "@jest/globals";
import which from "which";
import { until } from "./service.ts";

export function useOcrGate() {
  const folder = mkdtempSync(join(tmpdir(), "xixo-gate-"));
  const [closed, calls] = [join(folder, "closed"), join(folder, "calls")];
  const script = `#!/bin/sh
    touch '${calls}'/$$
    while [ -e '${closed}' ]; do sleep 0.1; done
    exec '${which.sync("tesseract")}' "$@"`;
  writeFileSync(join(folder, "tesseract"), script, { mode: 0o755 });

  const open = () => rmSync(closed, { force: true });
  const count = () => (existsSync(calls) ? readdirSync(calls).length : 0);
  function recount() {
    rmSync(calls, { recursive: true, force: true });
    mkdirSync(calls);
  }
  beforeEach(open);
  beforeEach(recount);
  afterAll(() => rmSync(folder, { recursive: true }));

  return {
    ...{ open, count, recount },
    settings: { PATH: folder + delimiter + process.env.PATH },
    close: () => writeFileSync(closed, ""),
    reached: (times = 1) => until(() => count() >= times),
  };
}
