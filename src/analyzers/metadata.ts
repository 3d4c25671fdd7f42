import { readTags } from "../programs/exiftool.ts";
import type { WholeStep } from "./analyzer.ts";
import { MB } from "./limits.ts";

const MAX_VALUES = 200;
const MAX_LENGTH = 2000;

/** The file system, maker notes, colour profiles and the zip around a document. */
const DROPPED_GROUPS = [
  "ExifTool",
  "File",
  "MakerNotes",
  "ICC_Profile",
  "ZIP",
  "JFIF",
  "PrintIM",
  "MPF",
  "APP14",
  "JSON",
];
const KEPT_OF_FILE = ["Comment", "ImageWidth", "ImageHeight"];
const PLUMBING = new RegExp(
  [
    "(Offsets?|ByteCounts?|Version|Digest|Padding|TimeScale|Handler\\w+|Brands?|DataSize)$",
    "^(Thumbnail|Preview|JpgFromRaw|OtherImage|MediaData)\\w*(Start|Length)$",
    "^(RowsPerStrip|PlanarConfiguration|YCbCr\\w+|ComponentsConfiguration|InteropIndex|MatrixStructure|XMPToolkit)$",
    "^(NextTrackID|GraphicsMode|OpColor|Linearized|Filter|Interlace|SubfileType|CFA\\w+)$",
    "^(PrimaryItemReference|MetaImageSize|Gen(eral)?(Profile|Tier|Level)\\w+|ConstraintIndicatorFlags|ParallelismType)$",
    "^(MinSpatialSegmentationIDC|NumTemporalLayers|TemporalIDNested|ImageSpatialExtent|Tile(Width|Length))$",
    "^(Preferred(Rate|Volume)|(Preview|Selection)(Time|Duration)|(Poster|Current)Time|Track(U?ID|Layer|Volume))$",
    "^(BufferSize|TimecodeScale|DocType|TIFF-EPStandardID)$",
  ].join("|"),
);

/** The named values that a person might care about, out of everything that exiftool found. */
function keptTags(tags: Record<string, unknown>): Record<string, string | number> {
  const kept = new Map<string, string | number>();
  for (const [key, value] of Object.entries(tags)) {
    const [group = "", name] = key.split(":");
    if (!name || kept.has(name) || PLUMBING.test(name)) continue;
    if (DROPPED_GROUPS.includes(group) && !(group === "File" && KEPT_OF_FILE.includes(name))) continue;
    const text = [value].flat().join(", ").trim();
    if (!text || /^(\(Binary data|base64:|0000:00:00)/.test(text)) continue;
    kept.set(name, typeof value === "number" ? value : text.slice(0, MAX_LENGTH));
  }
  return Object.fromEntries([...kept].slice(0, MAX_VALUES));
}

export const metadata: WholeStep = {
  name: "metadata",
  quickBelow: 50 * MB,
  read: async ({ path }) => keptTags(await readTags(path)),
};
