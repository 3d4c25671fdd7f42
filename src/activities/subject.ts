import { readFile } from "node:fs/promises";
import { cancellationSignal } from "@temporalio/activity";
import type { InTenant } from "../catalog/database.ts";
import { feedDetails } from "../catalog/details.ts";
import type { FileFeed } from "../catalog/feeds.ts";
import { referenceOf } from "../catalog/references.ts";
import { feedResult } from "../catalog/steps.ts";
import { tagsToOffer } from "../catalog/tags.ts";
import { textBetween } from "../catalog/text.ts";
import { bytesAt } from "../intake/bytes.ts";
import { runOnFeed } from "../intake/reading.ts";
import type { Subject } from "../models/steps/step.ts";
import { Unreachable } from "../resources/source.ts";
import type { Services } from "./services.ts";

const TAGS_OFFERED = 25;

type Facts = Pick<Subject, "mime" | "settings" | "unreadable">;

/** A feed as a model's step sees it. */
export function subjectOf(services: Services, inTenant: InTenant, feed: FileFeed, facts: Facts): Subject {
  return {
    ...facts,
    name: feed.key,
    result: (step) => inTenant((tx) => feedResult(tx, feed.id, step)),
    text: (characters) => textBetween(inTenant, feed.id, 0, characters),
    details: () => inTenant((tx) => feedDetails(tx, feed.id)),
    tagsToOffer: (text) => inTenant((tx) => tagsToOffer(tx, text, TAGS_OFFERED)),

    async hires() {
      const withBytes = await inTenant(async (tx) => {
        const hires = await referenceOf(tx, feed.id, "hires");
        if (!hires) throw new Unreachable("The feed has no hi-res preview.");
        return bytesAt(services, tx, hires);
      });
      return withBytes((path) => readFile(path));
    },

    sample: (sample) =>
      runOnFeed(services, inTenant, feed, { sample }, cancellationSignal(), (files) =>
        Promise.all((files as string[]).map((file) => readFile(file))),
      ),
  };
}
