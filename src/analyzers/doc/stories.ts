import type { Section } from "../../catalog/text.ts";
import { joined } from "../records.ts";

const BESIDE_THE_BODY = ["Text boxes", "Footnotes", "Endnotes", "Comments", "Headers and footers"] as const;

/** A document is several flows of text, which Word calls stories. */
export type Story = "Body" | "Title" | "Notes" | "Slide" | (typeof BESIDE_THE_BODY)[number];

export interface Block {
  story: Story;
  text: string;
}

/** One line for each paragraph or row. Symbol fonts keep their bullets and arrows among the private-use characters. */
export const tidyLines = (text: string): string =>
  text
    .replace(/[\u00ad\u200b\ufeff\uf000-\uf0ff]|(?![\t\n])\p{Cc}/gu, "")
    .split("\n")
    .map((line) => line.trimEnd().replace(/^ +/, ""))
    .filter(Boolean)
    .join("\n");

function textOf(blocks: Block[], ...stories: Story[]): string {
  const texts = stories.flatMap((story) => blocks.filter((block) => block.story === story)).map(({ text }) => text);
  return joined("\n", texts);
}

/** The body, and then each other story under its name. */
export function documentSections(blocks: Block[]): Section[] {
  const others = BESIDE_THE_BODY.map((label) => {
    const text = textOf(blocks, label);
    // Every section of a document repeats its headers, for first, odd and even pages.
    return { label, text: label === "Headers and footers" ? [...new Set(text.split("\n"))].join("\n") : text };
  });
  return [{ text: textOf(blocks, "Body") }, ...others];
}

export function slideSection(blocks: Block[], number: number): Section {
  const [notes, comments] = [textOf(blocks, "Notes"), textOf(blocks, "Comments")];
  const shown = textOf(blocks, "Title", "Slide", "Body");
  return {
    label: joined(": ", [`Slide ${number}`, textOf(blocks, "Title").replace(/\s+/g, " ").trim()]),
    text: joined("\n", [shown, notes && `Notes: ${notes}`, comments && `Comments: ${comments}`]),
  };
}
