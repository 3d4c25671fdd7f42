import { Option } from "commander";
import { type Analysis, type Api, connect } from "../client/api.ts";
import { clientCommand, report, type Shared, whole } from "../client/command.ts";
import { endAs, Failure } from "../client/exit.ts";
import { counted } from "../client/figures.ts";
import { learned, learnedLines } from "../client/learned.ts";
import { bad, bold, dim, good, showBelow } from "../client/terminal.ts";

interface Options extends Shared {
  status?: Analysis["status"][];
  step?: string;
  kind?: string;
  feed?: number;
  wait: boolean;
}

const ENDED: Analysis["status"][] = ["done", "failed", "cancelled", "gated"];

export const replay = clientCommand("replay", "analyze again, keeping the steps that succeeded", [
  "xixo replay 31",
  "xixo replay --status failed",
  "xixo replay --step summary --kind model",
])
  .argument("[analysis]", "one analysis, by its number; or else give a filter", whole)
  .addOption(new Option("--status <status...>", "each feed whose last analysis ended so").choices(ENDED))
  .option("--step <step>", "each feed on which this step failed")
  .option("--kind <kind>", "each feed on which a step failed with this kind of error")
  .option("--feed <feed>", "this feed", whole)
  .option("--no-wait", "return without waiting for the one analysis")
  .action(async (id: number | undefined, options: Options) => {
    const filter = { status: options.status, failed_step: options.step, kind: options.kind, feed_id: options.feed };
    if (Object.values(filter).some(Boolean) === Boolean(id)) {
      throw new Failure("usage", "Give either an analysis's number, or a filter such as --status failed.");
    }
    const api = await connect(options);
    if (id) return replayOne(api, id, options);
    const replayed = await api((to) => to.POST("/analyses/replay", { body: filter }));
    report(options, replayed, [`Queued ${counted(replayed.queued, "analysis", "analyses")}.`]);
  });

async function replayOne(api: Api, id: number, options: Options): Promise<void> {
  const opened = await api((to) => to.POST("/analyses/{id}/replay", { params: { path: { id } } }));
  if (!options.wait) {
    report(options, opened, [`Queued analysis ${opened.analysis_id}.`]);
    return;
  }
  showBelow("Analyzing. After Ctrl-C, xixo goes on.");
  const outcome = await learned(api, opened.analysis_id);
  showBelow();

  const { feed, error, failed_steps } = outcome;
  const failed = Boolean(error) || failed_steps.length > 0;
  report(options, outcome, [
    [failed ? bad("✗") : good("✓"), " ", bold(feed.title), dim(`  feed ${feed.id}, analysis ${opened.analysis_id}`)],
    ...(error ? [["  ", bad(error)]] : []),
    ...learnedLines(outcome),
  ]);
  if (failed) endAs("failed");
}
