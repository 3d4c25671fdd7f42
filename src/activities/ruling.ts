// What one rule does to one feed, in an analysis or in a run. The caller holds the feed's lock and the rules.
import { isDeepStrictEqual } from "node:util";
import { sql } from "kysely";
import { patternsFor } from "../analyzers/content-types.ts";
import { toJson, type Tx } from "../catalog/database.ts";
import { queueDelivery } from "../catalog/deliveries.ts";
import { inferEdges } from "../catalog/edges.ts";
import { pathMeets } from "../catalog/rule-conditions.ts";
import { type RuleSubject, ruleSubjects, textMeets } from "../catalog/rule-subjects.ts";
import { connectable, type Rule, ruleStep } from "../catalog/rules.ts";
import { markStale } from "../catalog/stale.ts";
import { tagFeeds, tagKey } from "../catalog/tags.ts";
import { parseQuery, toTsquery } from "../search/query.ts";

/** A rule sees no tag that it or a later rule gave, so no rule and no ring of rules can keep itself matching. */
export async function meets(tx: Tx, feed: RuleSubject, rule: Rule, rules: Rule[]): Promise<boolean> {
  const { mime, kind, tag, path, text } = rule.conditions;
  const unseen = rules.slice(rules.indexOf(rule)).map(ruleStep);
  if (mime && !patternsFor(feed.mime).includes(mime)) return false;
  if (kind && tagKey(kind) !== tagKey(feed.kind ?? "")) return false;
  if (tag && !feed.edges.some((edge) => edge.tag === tag && !unseen.includes(edge.step))) return false;
  if (path && !pathMeets(feed.path ?? feed.key, path)) return false;
  if (!text) return true;
  // A query's last word counts as half typed, and a rule for "tax" must not take a taxi. So another word goes last.
  return textMeets(tx, feed.id, parseQuery(`${text} end`).slice(0, -1).map(toTsquery));
}

/** What a rule has joined a feed to: tags by name, and other feeds by id. */
export function edgesBy(rule: Rule, { edges }: RuleSubject) {
  const own = edges.filter(({ step }) => step === ruleStep(rule));
  return {
    tags: own.flatMap(({ tag }) => tag ?? []).sort(),
    connected: own.flatMap(({ tag, other_id }) => (tag === null ? other_id : [])).sort((a, b) => a - b),
  };
}

/** Gives a feed the rule's edges, or takes them back. Returns the feed as it then is: the same object if unchanged. */
export async function setEdges(tx: Tx, feed: RuleSubject, rule: Rule, matched: boolean): Promise<RuleSubject> {
  const tags = matched ? rule.tags.toSorted() : [];
  const others = matched ? rule.connect.filter((id) => id !== feed.id) : [];
  const had = edgesBy(rule, feed);
  const present = async () => (others.length > 0 ? await connectable(tx, others).execute() : []).map(({ id }) => id);
  if (isDeepStrictEqual(had, { tags, connected: await present() })) return feed;

  // Forgetting a feed takes the lock on tags too, so one that is present after this stays until the commit.
  const tagIds = await tagFeeds(tx, tags);
  const connected = await present();
  inferEdges(tx, feed.id, ruleStep(rule), [...connected, ...tagIds]);
  const changed = [...had.connected, ...connected];
  if (changed.length > 0) await markStale(tx, sql`select distinct unnest(${changed}::bigint[])`);
  const [after = feed] = await ruleSubjects(tx, [feed.id]);
  return isDeepStrictEqual(had, edgesBy(rule, after)) ? feed : after;
}

/** Writes the message for a rule's webhook to the outbox, once for each version of the feed's bytes. */
export function announce(tx: Tx, { edges, ...feed }: RuleSubject, { id, name }: Rule) {
  const tags = [...new Set(edges.flatMap(({ tag }) => tag ?? []))].sort();
  const data = { rule: { id, name }, feed: { ...feed, tags } };
  const body = toJson({ type: "rule.matched", timestamp: new Date(), data });
  return queueDelivery(tx, { rule_id: id, feed_id: feed.id, digest: feed.digest, body });
}
