// SheetJS holds every cell of an .xls at once, at 500 bytes each: 950 MB for a workbook of 35 MB. So a large one is
// shown to it several times, each time with all but a portion of its cells hidden, and nothing else moved.
import { CFB } from "@e965/xlsx";

const PORTION_CELLS = 80_000;
const COMPOUND_FILE = 0xd0;

/** Each record starts with its type and its length. A cell's goes on with its row. */
const HEADER = 4;
const MULRK = 0x00bd;
/** Formula, MulRk, RString, LabelSst, Number, Label, BoolErr and RK. */
const CELLS = new Set([0x0006, MULRK, 0x00d6, 0x00fd, 0x0203, 0x0204, 0x0205, 0x027e]);
/** Note, String, Array and ShrFmla, which belong with the cells before them. */
const FOLLOWERS = new Set([0x001c, 0x0207, 0x0221, 0x04bc]);
/** DBCell, an index that SheetJS passes over. */
const HIDDEN = 0x00d7;

interface Container {
  read(bytes: Buffer, options: { type: "buffer" }): unknown;
  find(file: unknown, name: string): { content: Uint8Array } | null;
}

/** Gives workbooks that between them hold each cell once, in order. Each is good only until the next is asked for. */
export function* portionsOf(bytes: Buffer): Generator<Buffer> {
  const container = CFB as Container;
  const file = bytes[0] === COMPOUND_FILE && container.read(bytes, { type: "buffer" });
  const stream = Buffer.from((file ? container.find(file, "Workbook")?.content : undefined) ?? []);
  const starts = portionStarts(stream);
  if (starts.length === 1) {
    yield bytes;
    return;
  }

  const masked = Buffer.from(stream);
  for (const [index, start] of starts.entries()) {
    const end = starts[index + 1] ?? stream.length;
    eachCellRecord(stream, (type, at) => masked.writeUInt16LE(at >= start && at < end ? type : HIDDEN, at));
    yield masked.subarray();
  }
}

/** Portions are cut between rows. */
function portionStarts(stream: Buffer): number[] {
  const starts = [0];
  let [cells, lastRow] = [0, 0];
  eachCellRecord(stream, (type, at, length) => {
    if (!CELLS.has(type)) return;
    const row = stream.readUInt16LE(at + HEADER);
    if (cells >= PORTION_CELLS && row !== lastRow) {
      starts.push(at);
      cells = 0;
    }
    cells += type === MULRK ? length / 6 : 1;
    lastRow = row;
  });
  return starts;
}

function eachCellRecord(stream: Buffer, visit: (type: number, at: number, length: number) => unknown): void {
  for (let at = 0; at + HEADER + 2 <= stream.length;) {
    const [type, length] = [stream.readUInt16LE(at), stream.readUInt16LE(at + 2)];
    if (CELLS.has(type) || FOLLOWERS.has(type)) visit(type, at, length);
    at += HEADER + length;
  }
}
