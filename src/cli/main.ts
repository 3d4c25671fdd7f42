#!/usr/bin/env node
import { program } from "commander";
import { CannotStart } from "../embedded/processes.ts";
import { serve, work } from "./serve.ts";
import { readEnvironment } from "./settings.ts";

program.name("xixo").description("Reads whatever you keep, records what it learned, and lets you search it.");
program
  .command("serve")
  .description("run the API and the worker, with Postgres and Temporal unless the settings name others")
  .action(() => serve(readEnvironment(process.env)));

program
  .command("worker")
  .description("run one more worker, on the service's Postgres, Temporal and data folder")
  .action(() => work(readEnvironment(process.env)));

try {
  await program.parseAsync();
} catch (error) {
  console.error(error instanceof CannotStart ? error.message : error);
  process.exitCode = 1;
}
// Temporal's runtime can keep the event loop alive after its worker has stopped.
process.exit();
