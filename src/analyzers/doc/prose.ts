// Office Open XML and OpenDocument mark up the same things under different names.
import { type Attributes, visit } from "../zipped-xml.ts";
import { type Block, type Story, tidyLines } from "./stories.ts";

/** What an element means for the text. Only the characters within a run or a flowing paragraph are the author's. */
type Role =
  "unseen" | "run" | "paragraph" | "flowing paragraph" | "cell" | "row" | { character: string } | { story: Story };

export type Dialect = (name: string, attributes: Attributes, prefixed: string) => Role | undefined;

/** The stories in a part, in the order that they end. What is in no other story is last, and is in `story`. */
export async function readProse(bytes: Buffer, roleOf: Dialect, story: Story = "Body"): Promise<Block[]> {
  const blocks: Block[] = [];
  const roles: (Role | undefined)[] = [];
  // A paragraph in a text box ends before the one that anchors the box, so it never splits that one's sentence.
  const paragraphs: string[][] = [];
  /** The lines of each open story or cell, and the cells of each open row. */
  const containers: string[][] = [[]];
  let [unseen, runs, flowing] = [0, 0, 0];

  const write = (text: string) => paragraphs.at(-1)?.push(text);
  const add = (text: string) => containers.at(-1)?.push(text);
  const takeLines = () => tidyLines(containers.pop()?.join("\n") ?? "");

  await visit(bytes, {
    open(...element) {
      const role = unseen > 0 ? undefined : roleOf(...element);
      roles.push(role);
      if (!role) return;
      if (role === "unseen") unseen++;
      else if (role === "run") runs++;
      else if (role === "paragraph" || role === "flowing paragraph") paragraphs.push([]);
      else if (role === "cell" || role === "row" || "story" in role) containers.push([]);
      else write(role.character);
      if (role === "flowing paragraph") flowing++;
    },
    text(text) {
      if (unseen > 0) return;
      if (runs > 0) write(text);
      else if (flowing > 0) write(text.replace(/[\t\n\r ]+/g, " "));
    },
    close() {
      const role = roles.pop();
      if (!role) return;
      if (role === "unseen") unseen--;
      else if (role === "run") runs--;
      else if (role === "paragraph" || role === "flowing paragraph") add(paragraphs.pop()?.join("").trim() ?? "");
      else if (role === "cell") add(takeLines());
      else if (role === "row") add(containers.pop()?.join("\t") ?? "");
      else if ("story" in role) blocks.push({ story: role.story, text: takeLines() });
      if (role === "flowing paragraph") flowing--;
    },
  });
  return [...blocks, { story, text: takeLines() }];
}

/** A lookup from space-separated element names to their role. */
export const rolesByName = (...roles: [string, Role][]): Map<string, Role> =>
  new Map(roles.flatMap(([names, role]) => names.split(" ").map((name) => [name, role])));
