import { EventEmitter, once } from "node:events";
import type { Response } from "express";
import { z } from "zod";
import { getAnalysis, isOpen } from "../../catalog/analyses.ts";
import { eventsOf, eventsWithIds } from "../../catalog/log.ts";
import { type Call, route } from "../route.ts";
import { id } from "../schemas.ts";
import { watch } from "../waiting.ts";

type Event = Awaited<ReturnType<typeof eventsOf>>[number];

const PING_MS = 15_000;
/** A client that has fallen this far behind is cut off, so that it cannot fill the service's memory. */
const MAX_UNSENT_BYTES = 4 * 1024 * 1024;

function openStream({ response, signal }: Call): void {
  response.writeHead(200, {
    "Content-Type": "text/event-stream",
    "Cache-Control": "no-store",
    "X-Accel-Buffering": "no",
  });
  response.write(": open\n\n");
  const pinging = setInterval(() => response.writableEnded || response.write(": ping\n\n"), PING_MS);
  if (signal.aborted) clearInterval(pinging);
  signal.addEventListener("abort", () => clearInterval(pinging));
}

function send(response: Response, { id, ...event }: Event): void {
  response.write(`id: ${id}\ndata: ${JSON.stringify(event)}\n\n`);
  if (response.writableLength > MAX_UNSENT_BYTES) response.destroy();
}

/** From the analysis's first event, or the last that the client has had, to its end. */
async function streamAnalysis(call: Call, analysisId: number): Promise<void> {
  const { inTenant, request, response, signal } = call;
  const news = watch(call, { analysisId });
  let last = id.safeParse(request.get("last-event-id")).data ?? 0;
  while (!signal.aborted) {
    const { analysis, events } = await inTenant(async (tx) => ({
      analysis: await getAnalysis(tx, analysisId),
      events: await eventsOf(tx, analysisId, last),
    }));
    const over = !isOpen(analysis) && analysis.workflow === "closed";
    if (!response.headersSent) {
      // A browser reconnects to a stream that has ended until it is told this.
      if (over && events.length === 0) return void response.status(204).end();
      openStream(call);
    }
    for (const event of events) send(response, event);
    if (over) return void response.end();
    last = events.at(-1)?.id ?? last;
    await news();
  }
}

/** Whatever happens to the tenant's analyses from now on. */
async function streamTenant(call: Call): Promise<void> {
  const { services, grant, inTenant, response, signal } = call;
  const unsent: number[] = [];
  const news = new EventEmitter();
  services.progress.listen(grant.tenantId, signal, ({ eventId }) => {
    if (eventId !== undefined && unsent.push(eventId) === 1) news.emit("news");
  });
  openStream(call);
  while (!signal.aborted) {
    if (unsent.length === 0) await once(news, "news", { signal }).catch(() => undefined);
    for (const event of await inTenant((tx) => eventsWithIds(tx, unsent.splice(0)))) send(response, event);
  }
}

export const eventRoutes = [
  route({
    method: "get",
    path: "/events",
    operationId: "analysisProgressed",
    summary: "Follow one analysis from its start to its end, or all of the tenant's from now on.",
    scope: "xixo:catalog:read",
    query: z.object({ analysis_id: id.optional() }),
    produces: "text/event-stream",
    replies: {
      200: z
        .string()
        .describe(
          "Each event's data is {analysis_id, feed_id, status, line, at}. `line` is null when the status changed.",
        ),
    },
    async handle(call) {
      await (call.query.analysis_id ? streamAnalysis(call, call.query.analysis_id) : streamTenant(call));
    },
  }),
];
