// Deletes the history that nobody needs any more. Each table is walked by id, a window at a time, so a batch costs the
// same however many rows are kept. The place is saved with each batch, and its lock keeps two workers off one table.
import { type RawBuilder, sql } from "kysely";
import type { Catalog, Tx } from "./database.ts";

type Pruned = "analyses" | "step_results" | "checkpoints" | "runs" | "turns";

const WINDOW = 500;
const PAUSE = sql`interval '1 hour'`;
/** A stop of the service waits for the job, so it does little at a time. */
const BUDGET_MS = 1000;
const IDLE_SYNCS_KEPT = 100;

const hasNewerSyncs = (count: number) => sql`id < (
  select id from runs where resource_id = old.resource_id and kind = 'sync' order by id desc limit 1 offset ${count - 1})`;

/** For each table, which row `old` can go, given the time before which history is not kept. */
const RULES: Record<Pruned, (before: RawBuilder<unknown>) => RawBuilder<unknown>> = {
  // Only another that says as much takes its place: not one that followed an edge, nor one that was cut short.
  // A question that got no answer has only its analysis to say why.
  analyses: (before) => sql`workflow = 'closed' and finished_at < ${before}
    and exists (
      select from analyses as newer where feed_id = old.feed_id and id > old.id and workflow = 'closed'
        and (cause <> 'edge' or old.cause = 'edge')
        and (status in ('done', 'failed') or (status, error is null) = (old.status, old.error is null)))
    and not exists (select from analyses where parent_id = old.id and workflow <> 'closed')
    and not exists (select from analyses where id = old.parent_id and workflow <> 'closed')
    and not exists (select from exchanges where analysis_id = old.id and answer is null)`,

  // The last run of a step on bytes that a feed has stays even when nothing points at it. It is valid again when a
  // setting is changed back, and if it failed, an older run must not pass for the last.
  step_results: (before) => sql`finished_at < ${before}
    and not exists (select from analysis_steps where result_id = old.id)
    and not exists (select from feed_steps where result_id = old.id)
    and case when feed_id is null
      then not exists (select from feeds where tenant_id = old.tenant_id and digest = old.digest) or exists (
        select from step_results where feed_id is null and id > old.id and (error is null or old.error is not null)
          and (tenant_id, digest, name, basis) = (old.tenant_id, old.digest, old.name, old.basis))
      else finished_at <= (select changed_at from feeds where id = old.feed_id)
        or exists (select from step_results where feed_id = old.feed_id and name = old.name and id > old.id)
    end`,

  // The pages of a scan that was stopped are worth keeping until the step has been done another way.
  checkpoints: (before) => sql`saved_at < ${before} and (
    not exists (select from feeds where tenant_id = old.tenant_id and digest = old.digest) or exists (
      select from step_results where feed_id is null and error is null and finished_at > old.saved_at
        and (tenant_id, digest, name) = (old.tenant_id, old.digest, old.name)))`,

  runs: (before) => sql`status not in ('queued', 'running') and case
    when kind <> 'sync' then finished_at < ${before}
    when finished_at < ${before} then ${hasNewerSyncs(1)}
    when changed + gone = 0 then ${hasNewerSyncs(IDLE_SYNCS_KEPT)} end`,

  // What a model was shown of a feed that has since been forgotten, as evidence or by a tool, and what it said to that.
  turns: () => sql`case
    when step in ('answer', 'agent') and (select workflow from analyses where id = old.analysis_id) = 'closed'
    then exists (
      select from regexp_matches(request, '(?:^\\[feed |"feed_id":)(\\d{1,18})', 'gn') as quoted (ids)
      where not exists (select from feeds where id = ids[1]::bigint)) end`,
};

export async function prune({ acrossTenants }: Catalog, keepDays: number): Promise<void> {
  const before = sql`now() - ${keepDays} * interval '1 day'`;
  const until = Date.now() + BUDGET_MS;
  while (Date.now() < until && (await acrossTenants((tx) => pruneBatch(tx, before))));
}

/** Says whether there was one to do. */
async function pruneBatch(tx: Tx, before: RawBuilder<unknown>): Promise<boolean> {
  const { rows: due } = await sql<{ name: Pruned; after: number }>`
    select name, after from prunings where due_at <= now() order by due_at, name limit 1 for update skip locked
  `.execute(tx);
  if (!due[0]) return false;

  const { name, after } = due[0];
  const rule = RULES[name](before);
  const table = sql.table(name);
  const idsOf = async (query: RawBuilder<{ id: number }>) => (await query.execute(tx)).rows.map(({ id }) => id);
  const window = await idsOf(sql`select id from ${table} where id > ${after} order by id limit ${WINDOW}`);
  // Locked first, so that the delete sees an analysis that has taken a row up meanwhile. A row in use is passed over.
  const locked = await idsOf(
    sql`select id from ${table} as old where id = any(${window}) and (${rule}) for update of old skip locked`,
  );
  if (locked.length > 0) await sql`delete from ${table} as old where id = any(${locked}) and (${rule})`.execute(tx);

  const next = window.length < WINDOW ? sql`after = 0, due_at = now() + ${PAUSE}` : sql`after = ${window.at(-1)}`;
  await sql`update prunings set ${next} where name = ${name}`.execute(tx);
  return true;
}
