// What an analysis learned of a feed, in a few lines.
import { type Analysis, analysisOf, type Api, type Feed, feedOf, untilEnded } from "./api.ts";
import { Failure } from "./exit.ts";
import { sized } from "./figures.ts";
import { dim, type Line, odd } from "./terminal.ts";

const EXCERPT = 160;

export const failedSteps = ({ steps }: Analysis) =>
  Object.entries(steps).flatMap(([step, outcome]) => ("error" in outcome ? { step, ...outcome.error } : []));

export const stepLines = (failed: ReturnType<typeof failedSteps>): Line[] =>
  failed.map(({ step, message }) => ["  ", odd(`${step}: ${message}`)]);

export const whyEnded = ({ status, error }: Pick<Analysis, "status" | "error">) =>
  error ?? (status === "gated" ? "An operator has closed its gate." : `It ended as ${status}.`);

export const kindOf = ({ mime, size }: Feed) => [mime, size !== null && sized(size)].filter(Boolean).join(", ");

export async function* textOf(api: Api, id: number): AsyncGenerator<string> {
  const body = await api((to) => to.GET("/feeds/{id}/text", { params: { path: { id } }, parseAs: "stream" }));
  // An empty text comes with no stream.
  if (!(body instanceof ReadableStream)) return;
  try {
    yield* body.pipeThrough(new TextDecoderStream());
  } catch {
    throw new Failure("unreachable", `xixo stopped answering at ${api.url}, part of the way through a text.`);
  }
}

export async function excerptOf(api: Api, id: number, length = EXCERPT): Promise<string> {
  let text = "";
  for await (const piece of textOf(api, id)) {
    text = (text + piece).replace(/\s+/g, " ").trimStart();
    if (text.length > length) return `${text.slice(0, length).toWellFormed().trimEnd()}…`;
  }
  return text.trimEnd();
}

export type Learned = Awaited<ReturnType<typeof learned>>;

/** Waits for an analysis to end. */
export async function learned(api: Api, analysisId: number) {
  const analysis = await untilEnded(() => analysisOf(api, analysisId));
  const [feed, excerpt] = await Promise.all([feedOf(api, analysis.feed_id), excerptOf(api, analysis.feed_id)]);
  return {
    ...{ feed_id: feed.id, analysis_id: analysis.id, status: analysis.status },
    error: analysis.status === "done" ? undefined : whyEnded(analysis),
    ...{ failed_steps: failedSteps(analysis), excerpt, feed },
  };
}

export function learnedLines({
  feed,
  excerpt,
  failed_steps,
}: Pick<Learned, "feed" | "excerpt" | "failed_steps">): Line[] {
  const said = feed.summary ?? excerpt;
  const lists = { Tags: feed.tags, Holds: feed.children.map(({ key }) => key) };
  return [
    ...(said ? [`  ${said}`] : []),
    ...Object.entries(lists)
      .filter(([, names]) => names.length > 0)
      .map(([label, names]) => [
        "  ",
        dim(`${label}: `),
        names.slice(0, 12).join(", "),
        names.length > 12 ? ", …" : "",
      ]),
    ...stepLines(failed_steps),
  ];
}
