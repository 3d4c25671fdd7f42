import { AggregatorRegistry, prometheusContentType } from "prom-client";
import { z } from "zod";
import { levels, type Series, totals } from "../../catalog/measurements.ts";
import { route } from "../route.ts";

const METRICS: [name: string, type: "counter" | "gauge" | "histogram", help: string][] = [
  ["queue_depth", "gauge", "Analyses that wait in a lane, for a reading slot or for a model machine."],
  ["analyses_open", "gauge", "Analyses that have not ended."],
  ["oldest_queued_seconds", "gauge", "The age of the oldest analysis that is queued."],
  ["analyses_ended_total", "counter", "Analyses that have ended."],
  ["runs_ended_total", "counter", "Syncs, fetches, snapshots and other runs that have ended."],
  ["step_duration_seconds", "histogram", "The time of each step that succeeded. A reused step is not counted."],
  ["step_failures_total", "counter", "Attempts at a step that ended with an error."],
  ["model_call_duration_seconds", "histogram", "The time of each call that a model answered."],
  ["model_failures_total", "counter", "Calls to a model that failed."],
  ["model_loads_total", "counter", "Answers from another model than the one that last answered on that machine."],
  ["staged_files", "gauge", "Accepted files that are not stored yet."],
  ["staged_bytes", "gauge", "The size of the accepted files that are not stored yet."],
  ["resources_away", "gauge", "Resources that did not answer when they were last used."],
  ["worker_silence_seconds", "gauge", "The time since any worker last reported, which each does every five seconds."],
];

const histogramOf = (name: string, { labels, value, seconds, buckets = [] }: Series) => [
  ...[...buckets, ["+Inf", value]].map(([le, count]) => ({
    metricName: `${name}_bucket`,
    labels: { ...labels, le },
    value: count,
  })),
  { metricName: `${name}_sum`, labels, value: seconds },
  { metricName: `${name}_count`, labels, value },
];

/** prom-client's Histogram takes single observations only. Its aggregator takes metrics that are already summed. */
function exposition(all: Series[]): Promise<string> {
  const metrics = METRICS.map(([metric, type, help]) => {
    const name = `xixo_${metric}`;
    const series = all.filter((one) => one.metric === metric);
    const values = type === "histogram" ? series.flatMap((one) => histogramOf(name, one)) : series;
    return { name, type, help, values, aggregator: "sum" };
  });
  return AggregatorRegistry.aggregate([metrics]).metrics();
}

export const metricRoutes = [
  route({
    method: "get",
    path: "/metrics",
    operationId: "getMetrics",
    summary: "Prometheus metrics, for all tenants and workers together.",
    scope: "xixo:admin",
    produces: "text/plain",
    replies: { 200: z.string() },
    async handle({ services: { catalog }, response }) {
      const series = await Promise.all([levels(catalog), totals(catalog)]);
      response.type(prometheusContentType).send(await exposition(series.flat()));
    },
  }),
];
