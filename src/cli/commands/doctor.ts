import { clientCommand, report, type Shared } from "../client/command.ts";
import { endAs } from "../client/exit.ts";
import { counted } from "../client/figures.ts";
import { bad, dim, good, odd, showBelow, table } from "../client/terminal.ts";

const MARKS = { ok: good("✓"), warning: odd("!"), problem: bad("✗") };

export const doctor = clientCommand(
  "doctor",
  "check this machine, the service and its resources, and say what to fix",
  ["xixo doctor", "xixo doctor --url https://xixo.example.com   # only that service, not this machine"],
).action(async (options: Shared) => {
  showBelow("Checking…");
  const service = await (await import("../doctor/service.ts")).checkService(options);
  const machine = options.url ? [] : await (await import("../doctor/machine.ts")).checkMachine(service.ocrLanguages);
  showBelow();

  const checks = [...machine, ...service.checks];
  const problems = checks.filter(({ state }) => state === "problem").length;
  const rows = checks.flatMap(({ state, name, found, fix }) => [
    [MARKS[state], name, found],
    ...(fix ? [["", dim("to fix"), fix]] : []),
  ]);
  report(options, { ok: problems === 0, checks }, [...table(rows), "", `${counted(problems, "problem")}.`]);
  if (problems > 0) endAs("failed");
});
