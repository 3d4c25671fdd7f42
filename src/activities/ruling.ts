// What one rule does to one feed, in an analysis or in a run. The caller holds the feed's lock and the rules.
import { toJson, type Tx } from "../catalog/database.ts";
import { queueDelivery } from "../catalog/deliveries.ts";
import { inferEdges } from "../catalog/edges.ts";
import { pathMeets } from "../catalog/rule-conditions.ts";
import { type RuleSubject, ruleSubjects, textMeets } from "../catalog/rule-subjects.ts";
import { connectable, type Rule, ruleStep } from "../catalog/rules.ts";
import { tagFeeds, tagKey } from "../catalog/tags.ts";
import { parseQuery, toTsquery } from "../search/query.ts";

/** A rule sees no tag that it or a later rule gave, so no rule and no ring of rules can keep itself matching. */
export async function meets(tx: Tx, feed: RuleSubject, rule: Rule, rules: Rule[]): Promise<boolean> {
  const { mime, kind, tag, path, text } = rule.conditions;
  const unseen = rules.slice(rules.indexOf(rule)).map(ruleStep);
  if (mime && ![feed.mime, feed.mime.replace(/\/.*/, "/*"), "*/*"].includes(mime)) return false;
  if (kind && tagKey(kind) !== tagKey(feed.kind ?? "")) return false;
  if (tag && !feed.edges.some((edge) => edge.tag === tag && !unseen.includes(edge.step))) return false;
  if (path && !pathMeets(feed.path ?? feed.key, path)) return false;
  if (!text) return true;
  // A search takes its last word for half typed. A rule for "tax" must not take a taxi.
  const queries = parseQuery(text).map((term) => toTsquery({ ...term, prefix: false }));
  return textMeets(tx, feed.id, queries);
}

/** Gives a feed the rule's edges, or takes them back. Returns the feed as it then is: the same object if unchanged. */
export async function setEdges(tx: Tx, feed: RuleSubject, rule: Rule, matched: boolean): Promise<RuleSubject> {
  const step = ruleStep(rule);
  const tags = matched ? rule.tags : [];
  const others = matched ? rule.connect.filter((id) => id !== feed.id) : [];
  const feeds = others.length > 0 ? (await connectable(tx, others).forKeyShare().execute()).map(({ id }) => id) : [];

  const had = new Set(feed.edges.filter((edge) => edge.step === step).map(({ tag, other_id }) => tag ?? other_id));
  const wanted = [...tags, ...feeds];
  if (had.size === wanted.length && wanted.every((end) => had.has(end))) return feed;
  await inferEdges(tx, feed.id, step, [...feeds, ...(await tagFeeds(tx, tags))]);
  return (await ruleSubjects(tx, [feed.id]))[0] ?? feed;
}

/** Writes the message for a rule's webhook to the outbox, once for each version of the feed's bytes. */
export function announce(tx: Tx, { edges, ...feed }: RuleSubject, { id, name }: Rule) {
  const tags = [...new Set(edges.flatMap(({ tag }) => tag ?? []))].sort();
  const data = { rule: { id, name }, feed: { ...feed, tags } };
  const body = toJson({ type: "rule.matched", timestamp: new Date(), data });
  return queueDelivery(tx, { rule_id: id, feed_id: feed.id, digest: feed.digest, body });
}
