import { analyzerFor } from "../../analyzers/index.ts";
import { audioChunks, type Chunk } from "../../analyzers/media/chunks.ts";
import type { Probe } from "../../analyzers/media/probe.ts";
import type { Signal } from "../../analyzers/media/signal.ts";
import type { Section } from "../../catalog/text.ts";
import { asMoment } from "../prompts.ts";
import type { ModelStep } from "./step.ts";

interface Said {
  at: number;
  text: string;
}

/** A search hit names the moment at which its section starts. */
const SECTION_SECONDS = 30;

export const transcript: ModelStep<Chunk, Said[]> = {
  name: "transcript",
  runsOn: (mime) => analyzerFor(mime).name === "Media",
  role: () => "transcription",
  after: ["probe"],
  basis: () => null,

  async parts(subject) {
    const probe = (await subject.result("probe")) as Probe | undefined;
    const { silences = [] } = ((await subject.result("signal")) as Signal | null | undefined) ?? {};
    if (!probe) return [];
    // Given silence, a model makes words up.
    const isSilent = ({ start, seconds }: Chunk) =>
      silences.some((span) => span.start <= start + 0.1 && span.end >= Math.min(start + seconds, probe.duration) - 0.1);
    return audioChunks(probe).filter((chunk) => !isSilent(chunk));
  },

  async ask(model, subject, chunk) {
    const [wav = Buffer.alloc(0)] = await subject.sample({ of: "sound", chunk });
    const segments = await model.transcribe(wav, `[${chunk.seconds} seconds of sound from ${asMoment(chunk.start)}]`);
    return segments
      .map(({ start, text }) => ({ at: chunk.start + Math.max(0, start), text: text.replace(/\s+/g, " ").trim() }))
      .filter(({ text }) => text);
  },

  join(chunks) {
    const sections: (Section & { at: number })[] = [];
    for (const { at, text } of chunks.flat()) {
      const line = `[${asMoment(at)}] ${text}`;
      const last = sections.at(-1);
      if (last && at < last.at + SECTION_SECONDS) last.text += `\n${line}`;
      else sections.push({ at, label: asMoment(at), text: last ? `\n${line}` : line, continues: Boolean(last) });
    }
    return { sections };
  },
};
