import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import type { Position } from "./capabilities.ts";
import { address, resourceType } from "./type.ts";
import { explained, explaining, succeeded } from "./web-api/failures.ts";
import { below } from "./web-api/requests.ts";
import { retrying } from "./web-api/retries.ts";

/** Nominatim's usage policy allows an application one request a second. */
const GAP_MS = 1000;

/** Where there is no address, Nominatim answers 200 with this error. */
const reply = z.union([
  z.object({ display_name: z.string() }).transform(({ display_name }) => display_name),
  z.object({ error: z.literal("Unable to geocode") }).transform(() => undefined),
]);

const ADVICE = { 403: "It has blocked this machine or this application. Its usage policy may say why." };

export const places = resourceType({
  type: "places",
  summary: "A server that speaks Nominatim's protocol, which gives the address of a position.",
  settings: z.strictObject({
    base_url: address("The server's address. It learns where each photo was taken."),
    name_photos: z.boolean().default(false).describe("Name where photos were taken."),
    language: z
      .string()
      .trim()
      .min(2)
      .optional()
      .describe("The language of addresses, such as en. Else the local one."),
    email: z.email().optional().describe("Sent with each request, for the server's operator to write to."),
  }),

  connect({ base_url, language, email }, { network, alone }) {
    const explain = explaining(base_url, "what Nominatim sends", ADVICE);

    async function reverse({ latitude, longitude }: Position, signal: AbortSignal) {
      const url = below(base_url, "reverse", {
        ...{ format: "jsonv2", lat: latitude.toFixed(5), lon: longitude.toFixed(5), addressdetails: "0" },
        ...(language && { "accept-language": language }),
        ...(email && { email }),
      });
      const fetch = retrying(network, { signal, seconds: 15, megabytes: 1, patience: 0 });
      return reply.parse(await succeeded(await fetch(url)).json());
    }

    // The gap comes first, so it holds even when the process that asked last was killed.
    const addressOf = (position: Position, signal: AbortSignal) =>
      alone(`places ${new URL(base_url).origin}`, signal, async () => {
        await sleep(GAP_MS, undefined, { signal });
        return explained(explain, signal, reverse(position, signal));
      });

    return { addressOf, check: (signal) => addressOf({ latitude: 0, longitude: 0 }, signal).then(() => undefined) };
  },
});
