import { existsSync } from "node:fs";
import { onPath, succeeds, type SystemPackage } from "../../src/embedded/setup/packages.ts";

const program = (name: string, debian = name): SystemPackage => ({ name, debian, present: () => onPath(name) });

export const TINI = program("tini");
export const OCRMYPDF = program("ocrmypdf");

/** ImageMagick 7's name, or the one that Debian gives to 6. */
export const findMagick = () => onPath("magick", "convert-im6");

export const RECIPE: SystemPackage[] = [
  { name: "ImageMagick", debian: "imagemagick", present: findMagick },
  program("exiftool", "libimage-exiftool-perl"),
  program("unzip"),
];

export const RECOLL: SystemPackage[] = [
  program("recollindex", "recollcmd"),
  {
    name: "Recoll's helpers",
    debian: "python3-recoll python3-lxml python3-chardet libimage-exiftool-perl",
    present: () =>
      existsSync("/usr/bin/exiftool") && succeeds("/usr/bin/python3", ["-c", "import recoll, lxml, chardet"]),
  },
];
