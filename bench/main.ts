import { mkdtempSync, chmodSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Argument, Command, InvalidArgumentError } from "commander";
import { installMissing } from "../src/embedded/setup/packages.ts";
import { describeMachine } from "./machine.ts";
import { TINI } from "./peers/packages.ts";
import type { Line } from "./row.ts";
import { ROWS } from "./rows/index.ts";

const numberThat = (fits: (value: number) => boolean, advice: string) => (text: string) => {
  if (!fits(Number(text))) throw new InvalidArgumentError(advice);
  return Number(text);
};
const seedIn = numberThat(Number.isSafeInteger, "Give a whole number.");
const scaleIn = numberThat((scale) => scale > 0 && scale <= 10, "Give a number above 0, and at most 10.");

const command = new Command("npm run bench --")
  .description("Times xixo against its peers, and prints a Markdown table. See docs/performance.md.")
  .addArgument(new Argument("[rows...]", "the rows to run; all by default").choices(ROWS.map(({ name }) => name)))
  .option("--seed <n>", "what the inputs are made from", seedIn, 1)
  .option("--scale <x>", "multiplies the size of each input; the targets are set for 1", scaleIn, 1)
  .parse();
const { seed, scale } = command.opts<{ seed: number; scale: number }>();
const rows = ROWS.filter(({ name }) => command.args.length === 0 || command.args.includes(name));
if (process.platform !== "linux") command.error("The benchmark needs Linux, where it reads /proc.");

installMissing([...new Set([TINI, ...rows.flatMap(({ needs = [] }) => needs)])]);
const machine = await describeMachine();
const scratch = mkdtempSync(join(tmpdir(), "xixo-bench-"));
// Under root, Postgres runs as a user of its own, who must reach the data folders.
chmodSync(scratch, 0o755);
process.on("exit", () => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));
const scaled = (count: number, least = 1) => Math.max(least, Math.round(count * scale));

function print({ work, figure, against = "", ratio = "", target }: Line) {
  const verdict = target ? `${target.text}: ${target.met ? "met" : "**missed**"}` : "";
  console.log(`| ${[work, figure, against, ratio, verdict].join(" | ")} |`);
}

console.log(`Seed ${seed}, scale ${scale}. ${machine.text}\n`);
console.log("| Work | xixo | Against | Ratio | Target |\n| --- | --- | --- | --- | --- |");
const allNotes: string[] = [];
for (const { name, measure } of rows) {
  try {
    const { lines, notes = [] } = await measure({ seed, scaled, scratch, emulated: machine.emulated });
    lines.forEach(print);
    allNotes.push(...notes.map((note) => `- \`${name}\`: ${note}`));
  } catch (error) {
    print({ work: `\`${name}\``, figure: "**failed**" });
    console.error(error);
    process.exitCode = 1;
  }
}
console.log(["", ...allNotes].join("\n"));
