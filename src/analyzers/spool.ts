// A step's text travels from the reader to Postgres through a file, so that no process has to hold all of a long one.
import { createReadStream, createWriteStream } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import type { Section, Sections } from "../catalog/text.ts";
import { requireWithin } from "./limits.ts";

/** What is saved as the result of a step that gave text. The text itself is saved beside it. */
export interface TextSummary {
  characters: number;
  excerpt: string;
  /** Where each page or labelled section starts, in characters. */
  outline: { name: string; start: number }[];
}

const PIECE = 100_000;
const EXCERPT = 2000;
const MAX_OUTLINE = 5000;

const fileIn = (scratch: string) => join(scratch, "sections.jsonl");

export async function spool(sections: Sections, scratch: string): Promise<TextSummary> {
  const summary: TextSummary = { characters: 0, excerpt: "", outline: [] };
  async function* lines() {
    for await (const section of sections) {
      if (!section.text) continue;
      const gap = section.continues || summary.characters === 0 ? "" : "\n\n";
      const name = section.label ?? (section.page && `Page ${section.page}`);
      if (name && !section.continues && summary.outline.length < MAX_OUTLINE) {
        summary.outline.push({ name, start: summary.characters + gap.length });
      }
      summary.excerpt += (gap + section.text.slice(0, EXCERPT)).slice(0, EXCERPT - summary.excerpt.length);
      requireWithin("characters of text", (summary.characters += gap.length + section.text.length));
      for (const piece of piecesOf(section)) yield `${JSON.stringify(piece)}\n`;
    }
  }
  await pipeline(lines, createWriteStream(fileIn(scratch)));
  return summary;
}

export async function* unspool(scratch: string): AsyncGenerator<Section> {
  // Only "\n" ends a line here: JSON leaves U+2028 as it is, and readline would break at it.
  let rest = "";
  for await (const chunk of createReadStream(fileIn(scratch), "utf8") as AsyncIterable<string>) {
    const lines = (rest + chunk).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) yield JSON.parse(line) as Section;
  }
}

/** Cuts a long section at line ends, or else between words or characters. */
function* piecesOf(section: Section): Generator<Section> {
  const { text } = section;
  for (let start = 0; start < text.length;) {
    const piece = text.slice(start, start + PIECE);
    const whole = piece.length - Number(/[\ud800-\udbff]$/.test(piece));
    const cut = [piece.lastIndexOf("\n") + 1, piece.lastIndexOf(" ") + 1].find((at) => at > PIECE / 2) ?? whole;
    const length = start + PIECE >= text.length ? piece.length : cut;
    yield { ...section, text: piece.slice(0, length), continues: start > 0 || section.continues };
    start += length;
  }
}
