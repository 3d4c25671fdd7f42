import { chmodSync, existsSync, rmSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { onPath } from "#setup/packages";
import { setUpPrograms as setUpOutsidePrograms } from "#setup/programs";

const COMMAND = resolve("dist/cli/main.js");

/** What follows the build. A package that is being packed runs elsewhere, and `xixo serve` sets up the rest there. */
export async function setUpPrograms() {
  const script = process.env.npm_lifecycle_event;
  chmodSync(COMMAND, 0o755);
  if (script !== "prepare") await setUpOutsidePrograms();
  if (script === "start" && !onPath("xixo")) linkCommand();
}

/** Puts `xixo` in the first of the usual folders that is on PATH and can be written to. */
function linkCommand() {
  const path = (process.env.PATH ?? "").split(delimiter);
  const usual = [join(homedir(), ".local/bin"), join(homedir(), "bin"), "/usr/local/bin", dirname(process.execPath)];
  for (const folder of usual.filter((one) => path.includes(one))) {
    const link = join(folder, "xixo");
    try {
      // A link to a checkout that has since moved.
      if (!existsSync(link)) rmSync(link, { force: true });
      symlinkSync(COMMAND, link);
    } catch {
      continue;
    }
    console.log(`The xixo command is now at ${link}.`);
    return;
  }
  console.log(`To use the xixo command, run:\n  sudo ln -s '${COMMAND.replaceAll("'", `'\\''`)}' /usr/local/bin/xixo`);
}
