#!/usr/bin/env node
// The service is imported only by the commands that run it, so that the others start quickly.
import { readFileSync } from "node:fs";
import { inspect } from "node:util";
import { type Command, CommanderError, program } from "commander";
import { CannotStart } from "../embedded/processes.ts";
import { endAs, EXIT, Failure } from "./client/exit.ts";
import { flushed, linesOf, printJson, showBelow, warn } from "./client/terminal.ts";
import { CLIENT_COMMANDS } from "./commands/index.ts";

const { description, version } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8")) as {
  description: string;
  version: string;
};

const readSettings = async () => (await import("./settings.ts")).readEnvironment(process.env);

/** Reads the settings, and installs the programs that are missing unless `npm start` has just done so. */
async function setUp(only?: string[]) {
  const settings = await readSettings();
  if (process.env.npm_lifecycle_event !== "start")
    await (await import("../embedded/setup/programs.ts")).setUpPrograms(only);
  return settings;
}

program.name("xixo").description(description).version(version);
program
  .command("serve")
  .description("run the API and the worker, with Postgres and Temporal unless the settings name others")
  .addHelpText("after", "\nExamples:\n  xixo serve\n  PORT=3001 XIXO_DATA_DIR=/srv/xixo xixo serve")
  .option("--no-worker", "leave the work to `xixo worker`")
  .action(async (options: { worker: boolean }) => (await import("./serve.ts")).serve(await setUp(), options));

program
  .command("worker")
  .description("run a worker for a service, on its host or another")
  .action(async () => (await import("./serve.ts")).work(await setUp()));

program
  .command("backup <file-or-folder>")
  .description("write the database, the key, xixo's own stores and the staged files to one file")
  .action(async (place: string) => (await import("./backup.ts")).backup(await readSettings(), place));

program
  .command("restore <file>")
  .description("restore a backup into an empty data folder and database")
  .action(async (file: string) => (await import("./restore.ts")).restore(await setUp(["Postgres"]), file));

for (const command of CLIENT_COMMANDS) program.addCommand(command);
program.addHelpText(
  "after",
  `
To begin:
  xixo serve             # and in another terminal:
  xixo add ~/Documents
  xixo search invoice

Exit codes:
  0  success
${Object.values(EXIT)
  .map(({ code, meaning }) => `  ${code}  ${meaning}`)
  .join("\n")}`,
);

/** Commander repeats a bad argument, which may be a file's name that the shell put there. */
function configure(command: Command): void {
  command.exitOverride().showHelpAfterError("Add --help for its usage and examples.");
  command.configureOutput({ outputError: (text) => warn(...linesOf(text.trimEnd())) });
  command.commands.forEach(configure);
}

function explain(error: unknown): void {
  if (error instanceof CommanderError && error.exitCode === 0) return;
  const reason = error instanceof Failure ? error.reason : error instanceof CommanderError ? "usage" : "failed";
  const message = error instanceof Failure || error instanceof CannotStart ? error.message : inspect(error);
  const isTold = error instanceof CommanderError;
  showBelow();
  if (!isTold) warn(...linesOf(message));
  if (process.argv.includes("--json"))
    printJson({ error: { code: reason, message: isTold ? error.message : message } });
  endAs(reason);
}

// When `head` has read enough, a command still finishes its work.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", ({ code }: NodeJS.ErrnoException) => code === "EPIPE" || endAs("failed"));
}

configure(program);
await program.parseAsync().catch(explain);
await Promise.all([process.stdout, process.stderr].map(flushed));
// Temporal's runtime can keep the event loop alive after its worker has stopped.
process.exit();
