import { type Dialect, rolesByName } from "./prose.ts";
import type { Story } from "./stories.ts";
import { symbolCharacter } from "./symbol-font.ts";

const ROLES = rolesByName(
  // Tracked deletions, the copy of a drawing that is kept for older programs, and pronunciation above a word.
  ["del moveFrom Fallback rt", "unseen"],
  // Tab stops, and the numbers that a chart is drawn from.
  ["pPr tabLst numRef numLit", "unseen"],
  ["t v text", "run"],
  // A chart's labels are points, and a comment on a slide may be bare text.
  ["p pt cm", "paragraph"],
  ["tc", "cell"],
  ["tr", "row"],
  ["tab ptab", { character: "\t" }],
  ["br cr", { character: "\n" }],
  ["noBreakHyphen", { character: "-" }],
);

/** The elements of Word's and PowerPoint's XML, for one reading of a part that holds `story`. */
export function officeDialect(story?: Story): Dialect {
  let placeholder = "";
  return (name, attributes) => {
    if (name === "sp") placeholder = "";
    if (name === "ph") placeholder = attributes.type ?? "";
    if (name === "txBody" && /^(ctrT|t)itle$/.test(placeholder) && !story) return { story: "Title" };
    if (name === "txBody" && story === "Notes" && /^(hdr|ftr|dt)$/.test(placeholder)) return "unseen";
    if (name === "graphicFrame") placeholder = "";
    if (name === "fld" && attributes.type === "slidenum") return "unseen";
    if (name === "sym" && attributes["w:font"] === "Symbol") {
      return { character: symbolCharacter(parseInt(attributes["w:char"] ?? "20", 16)) };
    }
    // Old WordArt, such as a "DRAFT" watermark.
    if (name === "textpath" && attributes.string) return { character: `\n${attributes.string}\n` };
    return ROLES.get(name);
  };
}
