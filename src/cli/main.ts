#!/usr/bin/env node
import { program } from "commander";
import { CannotStart } from "../embedded/processes.ts";
import { backup } from "./backup.ts";
import { restore } from "./restore.ts";
import { serve, work } from "./serve.ts";
import { readEnvironment } from "./settings.ts";

program.name("xixo").description("Reads whatever you keep, records what it learned, and lets you search it.");
program
  .command("serve")
  .description("run the API and the worker, with Postgres and Temporal unless the settings name others")
  .option("--no-worker", "leave the work to `xixo worker`")
  .action((options: { worker: boolean }) => serve(readEnvironment(process.env), options));

program
  .command("worker")
  .description("run a worker for a service, on its host or another")
  .action(() => work(readEnvironment(process.env)));

program
  .command("backup <file-or-folder>")
  .description("write the database, the key, xixo's own stores and the staged files to one file")
  .action((place: string) => backup(readEnvironment(process.env), place));

program
  .command("restore <file>")
  .description("restore a backup into an empty data folder and database")
  .action((file: string) => restore(readEnvironment(process.env), file));

try {
  await program.parseAsync();
} catch (error) {
  console.error(error instanceof CannotStart ? error.message : error);
  process.exitCode = 1;
}
// Temporal's runtime can keep the event loop alive after its worker has stopped.
process.exit();
