import PQueue from "p-queue";
import { type Accepted, type Addition, additionsFor, type How } from "../client/additions.ts";
import { type Api, connect, feedOf, runOf, untilEnded } from "../client/api.ts";
import { clientCommand, report, type Shared } from "../client/command.ts";
import { endAs, Failure } from "../client/exit.ts";
import { bar, counted, sized } from "../client/figures.ts";
import { kindOf, learned, type Learned, learnedLines, whyEnded } from "../client/learned.ts";
import { sendAll } from "../client/sending.ts";
import { bad, bold, dim, good, type Line, odd, print, showBelow } from "../client/terminal.ts";

type Options = Shared & How & { wait: boolean };
type Outcome = Accepted & Partial<Learned>;
type Result = Outcome & { source: string };

const AT_ONCE = 4;

export const add = clientCommand("add", "add files, folders, URLs or a note, and print what was learned", [
  "xixo add scan.pdf ~/Documents/tax",
  "xixo add --snapshot https://example.com/",
  'echo "The spare key is with the neighbour" | xixo add - --title Keys',
  "xixo add --no-wait --under holiday /media/card/DCIM",
])
  .argument("[source...]", "a file, a folder, a URL, or - for a note from standard input")
  .option("--snapshot", "keep a picture and the text of each URL's page, instead of downloading it")
  .option("--title <title>", "the note's title, which is otherwise its first line")
  .option("--under <folder>", "put files in this folder of the catalog, instead of at their path from your home")
  .option("--no-wait", "return as soon as everything is accepted")
  .action(async (sources: string[], options: Options) => {
    if (sources.length === 0 && process.stdin.isTTY) {
      throw new Failure("usage", "Name a file, a folder or a URL to add, or - to type a note.");
    }
    const api = await connect(options);
    const { additions, skipped } = await additionsFor(api, sources.length > 0 ? sources : ["-"], options);
    const results = await addAll(api, additions, options);

    const failed = results.filter(({ error }) => error).length;
    const known = results.filter(({ duplicate, error }) => duplicate && !error).length;
    const counts = { added: results.length - known - failed, "already there": known, failed };
    const tally = Object.entries(counts).flatMap(([label, count]) => (count > 0 ? `${count} ${label}` : []));
    report(options, { results, skipped }, [
      ...(results.length === 1 ? [] : [`${tally.join(", ") || "There was nothing to add"}.`]),
      ...(skipped.length > 0
        ? [
            dim(
              `Skipped ${counted(skipped.length, "hidden file or link", "hidden files or links")}; --json names each.`,
            ),
          ]
        : []),
    ]);
    if (failed > 0) endAs("failed");
  });

/** Sending never waits for an analysis, so everything is safe with the service as early as can be. */
async function addAll(api: Api, additions: Addition[], { wait, json }: Options): Promise<Result[]> {
  const waiting = new PQueue({ concurrency: AT_ONCE });
  const [count, size] = [additions.length, additions.reduce((sum, addition) => sum + addition.size, 0)];
  const done = { bytes: 0, sent: 0, ended: 0 };
  const draw = () =>
    showBelow(
      done.sent < count
        ? `${bar(done.bytes, size)} Sent ${done.sent} of ${count}, ${sized(done.bytes)} of ${sized(size)}`
        : `${bar(done.ended, count)} Read ${done.ended} of ${count}. After Ctrl-C, xixo reads on.`,
    );

  async function addOne(sending: Promise<Accepted>, index: number): Promise<Result> {
    const result: Result = { source: additions[index]?.source ?? "" };
    try {
      const accepted = await sending;
      Object.assign(result, accepted);
      if (wait) Object.assign(result, await waiting.add(() => outcomeOf(api, accepted)));
    } catch (error) {
      // Without the service or a good token, every other would fail in the same way.
      if (!(error instanceof Failure) || ["unreachable", "token"].includes(error.reason)) throw error;
      result.error = error.message;
    }
    done.ended++;
    if (!json) print(linesFor(result));
    return result;
  }

  draw();
  const drawing = setInterval(draw, 100);
  return Promise.all(sendAll(additions, AT_ONCE, done).map(addOne)).finally(() => {
    clearInterval(drawing);
    showBelow();
  });
}

async function outcomeOf(api: Api, { run_id, feed_id, analysis_id, duplicate }: Accepted): Promise<Outcome> {
  if (analysis_id) return learned(api, analysis_id);
  const run = run_id === undefined ? undefined : await untilEnded(() => runOf(api, run_id));
  const id = run?.feed_id ?? feed_id;
  if (!id) return { error: run && whyEnded(run) };
  const feed = await feedOf(api, id);
  // A twin may still be being read, and what follows this command expects to find it.
  const analysisId = feed.open_analysis_id ?? (duplicate ? null : feed.analysis_id);
  return analysisId ? learned(api, analysisId) : { feed_id: id, feed };
}

function linesFor(result: Result): Line[] {
  const { source, error, feed_id, run_id, twin, feed, excerpt = "", failed_steps = [] } = result;
  const mark = error ? bad("✗") : failed_steps.length > 0 ? odd("!") : twin ? dim("=") : good("✓");
  const facts = [
    feed_id ? `feed ${feed_id}` : run_id && `run ${run_id}`,
    twin ? `already there as ${twin}` : feed && kindOf(feed),
    !twin && result.replaced && "in place of its earlier version",
  ];
  return [
    [mark, " ", bold(source), dim(`  ${facts.filter(Boolean).join(", ")}`.trimEnd())],
    ...(error ? [["  ", bad(error)]] : []),
    ...(feed && !twin ? learnedLines({ feed, excerpt, failed_steps }) : []),
  ];
}
