import { openEdgeAnalyses } from "../catalog/analyses.ts";
import type { Tx } from "../catalog/database.ts";
import { addEdges, removeEdges } from "../catalog/edges.ts";
import { getFeed, lockFeeds } from "../catalog/feeds.ts";
import { Refusal } from "../catalog/refusal.ts";
import { isUsableTag, tagFeeds, tagKey, tagsAmong, UNUSABLE_TAG } from "../catalog/tags.ts";
import { FIRST_LANE } from "../models/lanes.ts";
import { indexFeed } from "./indexing.ts";

interface Connections {
  /** Who makes the change: a step, or a person. */
  step: string;
  tags?: string[];
  feeds?: number[];
  remove?: boolean;
}

function refuse(message: string): never {
  throw new Refusal("invalid", "cannot_connect", message);
}

/** Adds or removes a feed's edges. Search hears of it at once for this feed, and by an analysis for the others. */
export async function connectFeed(tx: Tx, feedId: number, { step, tags = [], feeds = [], remove }: Connections) {
  await lockFeeds(tx, [feedId, ...feeds]);
  const { type } = await getFeed(tx, feedId);
  if (type === "xixo:tag" || type === "xixo:mime") refuse("Connect the feed to the tag, and not the tag to the feed.");
  if (feeds.includes(feedId)) refuse("A feed cannot be connected to itself.");
  const keys = tags.map(tagKey);
  if (!keys.every(isUsableTag)) refuse(UNUSABLE_TAG);
  for (const id of feeds) await getFeed(tx, id);

  if (remove) await removeEdges(tx, feedId, step, [...feeds, ...(await tagsAmong(tx, keys)).map(({ id }) => id)]);
  else addEdges(tx, feedId, step, [...feeds, ...(await tagFeeds(tx, keys))]);
  await indexFeed(tx, feedId);
  await openEdgeAnalyses(tx, feeds, FIRST_LANE);
}
