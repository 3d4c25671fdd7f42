import type { Section } from "../../catalog/text.ts";
import type { Input } from "../analyzer.ts";
import type { Question } from "./question.ts";
import { type Batch, type Sheet, type SheetReader, shown } from "./sheet.ts";

/** Every sheet under its name, with a line for each row and a tab between cells. */
export async function* sectionsOf(batches: AsyncIterable<Batch>): AsyncGenerator<Section> {
  let current: Sheet | undefined;
  for await (const { sheet, rows, notes = [] } of batches) {
    if (rows.length + notes.length === 0) continue;
    const continues = sheet === current;
    const lines = rows
      .map(({ cells }) => cells.map(shown).join("\t"))
      .concat(notes)
      .join("\n");
    const opening = continues ? "\n" : sheet.name && `${sheet.name}\n`;
    current = sheet;
    yield { text: opening + lines, label: sheet.name || undefined, continues };
  }
}

export const tablesFrom = (read: SheetReader) => async (input: Input) =>
  (await import("./kept.ts")).keptTables(read(input));

export const computeFrom = (read: SheetReader) => async (input: Input, question: Question) =>
  (await import("./compute.ts")).compute(read, input, question);
