import { connect } from "../client/api.ts";
import { clientCommand, report, type Shared } from "../client/command.ts";
import { counted } from "../client/figures.ts";
import { bad, bold, dim, type Piece, table } from "../client/terminal.ts";

const load = ({ running, queued }: { running: number; queued: number }) =>
  running + queued === 0 ? "nothing" : `${running} running, ${queued} queued`;

const section = (title: string, rows: Piece[][]) => (rows.length > 0 ? ["", bold(title), ...table(rows, "  ")] : []);

export const status = clientCommand("status", "say what is being read, which model is at work, and what has failed", [
  "xixo status",
  "xixo status --json | jq .reading.queued",
]).action(async (options: Shared) => {
  const api = await connect(options);
  const [activity, { failures }, { total }] = await Promise.all([
    api((to) => to.GET("/activity")),
    api((to) => to.GET("/failures")),
    api((to) => to.GET("/feeds", { params: { query: { limit: 1 } } })),
    api((to) => to.GET("/up")),
  ]);

  const lanes = activity.lanes.map((lane) => [lane.backend, lane.model, dim(`lane ${lane.lane}`), load(lane)]);
  const atWork = activity.at_work.map(({ model, step, title, feed_id }) => [model, step, `${title} (feed ${feed_id})`]);
  const syncs = activity.syncs.map(({ resource, seen, changed, unread }) => [
    resource,
    `${seen} listed, ${changed} new or changed, ${unread} to read`,
  ]);
  const failed = failures.flatMap(({ count, step, kind, message }) => [
    [counted(count, "feed"), bad(`${step ?? kind}: ${message}`)],
    ["", dim(step ? `xixo replay --step ${step} --kind ${kind}` : `xixo replay --status ${kind}`)],
  ]);
  report(options, { url: api.url, feeds: total, ...activity, failures }, [
    `xixo is running at ${api.url}, with ${counted(total, "feed")}.`,
    `Being read: ${load(activity.reading)}.`,
    ...section("Model lanes", lanes),
    ...section("At work", atWork),
    ...section("Syncs", syncs),
    ...section("Failures", failed),
  ]);
});
