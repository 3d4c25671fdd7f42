import { posix } from "node:path";
import { z } from "zod";
import { getFeed } from "../../catalog/feeds.ts";
import { getReference } from "../../catalog/references.ts";
import { Refusal } from "../../catalog/refusal.ts";

import { route } from "../route.ts";
import { byId } from "../schemas.ts";

export const referenceRoutes = [
  route({
    method: "get",
    path: "/references/:id/content",
    operationId: "getContent",
    summary: "Download an original or a preview, or a `Range` of it.",
    scope: "xixo:catalog:read",
    params: byId,
    query: z.object({
      inline: z.stringbool().optional().describe("Lets a browser show a PDF. It changes nothing else."),
    }),
    produces: "*/*",
    replies: { 200: z.file(), 206: z.file() },
    async handle({ services, inTenant, params, query, response }) {
      const { reference, place, feed } = await inTenant(async (tx) => {
        const reference = await getReference(tx, params.id);
        return {
          reference,
          place: await services.originals.placeOf(tx, reference),
          feed: await getFeed(tx, reference.feed_id),
        };
      });
      const { role, path, mime } = reference;
      const found = await place.source.find(path, reference.version);
      if (!found) throw new Refusal("missing", "gone", "The file is gone from its store.");

      const name = role === "original" ? feed.key : `${posix.parse(feed.key).name}-${role}.jpg`;
      const inline = query.inline && mime === "application/pdf";
      // An uploaded page or SVG that is opened in a browser must not run in the service's origin.
      const headers = {
        "Content-Type": mime,
        "Content-Security-Policy": "sandbox",
        "Cache-Control": "private, no-cache",
      };
      const options = { headers, dotfiles: "allow", cacheControl: false } as const;
      const send = (file: string) =>
        new Promise<(Error & { status?: number }) | undefined>((resolve) =>
          inline ? response.sendFile(file, options, resolve) : response.download(file, name, options, resolve),
        );
      const failure = await services.originals.use(place, found.version, send);
      if (failure && !response.headersSent) {
        response.removeHeader("Content-Disposition");
        const error = { code: "not_sent", message: failure.status ? failure.message : "The file could not be read." };
        response
          .status(failure.status ?? 503)
          .type("json")
          .json({ error });
      }
    },
  }),
];
