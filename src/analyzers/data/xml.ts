import type { Section } from "../../catalog/text.ts";
import { type Listener, localName, scan } from "./markup.ts";

const PLUMBING = /^(xmlns|xsi:|xml:)/;
const CHUNK = 65_536;

function* chunksOf(source: string): Generator<string> {
  for (let start = 0; start < source.length; start += CHUNK) yield source.slice(start, start + CHUNK);
}

/** A line for each element that says something, after its name. Markup inside a sentence does not break it. */
export async function* xmlSections(source: string): AsyncGenerator<Section> {
  let text = "";
  let gap = "";
  let started = false;
  /** The open elements. One is `speaking` once it, or one around it, has had words of its own. */
  const open: { name: string; speaking: boolean; empty: boolean }[] = [];
  /** Attributes found inside a sentence wait for its end. */
  let waiting = "";
  let label = "";

  function write(words: string) {
    text += (started ? gap : "") + words;
    [started, gap] = [true, ""];
  }

  function endLine() {
    if (waiting) write(` ${waiting}`);
    [waiting, gap, label] = ["", "\n", ""];
  }

  const listener: Listener = {
    open(name, attributes) {
      const parent = open.at(-1);
      const said = Object.entries(attributes)
        .filter(([key, value]) => value && !PLUMBING.test(key))
        .map(([key, value]) => `${localName(key)}: ${value}`)
        .join(", ");
      open.push({ name, speaking: parent?.speaking ?? false, empty: true });
      if (parent?.speaking) {
        waiting += said && `(${said})`;
        return;
      }
      endLine();
      if (said) write(`${name} (${said})`);
      if (said) gap = ": ";
      else label = `${name}: `;
    },
    text(piece) {
      const words = piece.trim();
      if (/^\s/.test(piece)) gap ||= " ";
      if (!words) return;
      write(label + words.replace(/\s*\n\s*/g, "\n"));
      label = "";
      if (/\s$/.test(piece)) gap = " ";
      const element = open.at(-1);
      if (element) Object.assign(element, { speaking: true, empty: false });
    },
    close() {
      const element = open.pop();
      if (!element?.empty) return;
      // An element with no content can still be a value, as <true/> is, or a break between words, as <br/> is.
      if (label) write(element.name);
      [gap, label] = [" ", ""];
    },
    comment(comment) {
      if (open.at(-1)?.speaking) waiting += comment.trim();
      else if (comment.trim()) {
        const pending = label;
        endLine();
        write(comment.trim());
        [gap, label] = ["\n", pending];
      }
    },
  };

  let [continues, read] = [false, 0];
  for await (const parser of scan(chunksOf(source), listener)) {
    read = parser.startIndex;
    if (!text) continue;
    yield { text, continues };
    [text, continues] = ["", true];
  }
  // A quote that is never closed leaves the rest of the file inside a tag.
  waiting += source.slice(read).trim();
  endLine();
  yield { text, continues };
}
