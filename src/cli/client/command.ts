// What the commands that call the API have in common.
import { Command, InvalidArgumentError, Option } from "commander";
import type { Address } from "./address.ts";
import { type Line, print, printJson } from "./terminal.ts";

export interface Shared extends Partial<Address> {
  json?: boolean;
}

export const clientCommand = (name: string, description: string, examples: string[]) =>
  new Command(name)
    .description(description)
    .optionsGroup("Shared options:")
    .option("--json", "print one JSON document")
    .addOption(new Option("--url <url>", "the service, if it is not the one on this machine").env("XIXO_URL"))
    .addOption(new Option("--token <token>", "its token").env("XIXO_TOKEN"))
    .optionsGroup("Options:")
    .addHelpText("after", `\nExamples:\n${examples.map((example) => `  ${example}`).join("\n")}`);

/** Prints a result, for a program or for a person. */
export const report = ({ json }: Shared, value: unknown, lines: Line[]) => (json ? printJson(value) : print(lines));

export function whole(text: string): number {
  if (!/^[1-9]\d{0,14}$/.test(text)) throw new InvalidArgumentError("Give a whole number, from 1 up.");
  return Number(text);
}

export const repeated = (value: string, earlier: string[] = []) => [...earlier, value];
