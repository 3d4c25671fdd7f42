import { join } from "node:path";
import { postgresInstallations } from "../postgres-programs.ts";
import { installMissing, onPath, type SystemPackage } from "./packages.ts";
import { setUpTemporal } from "./temporal.ts";

export const CHROMIUM_NAMES = [
  "chromium",
  "chromium-browser",
  "google-chrome",
  "/Applications/Chromium.app/Contents/MacOS/Chromium",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];

export interface Program extends SystemPackage {
  /** Its path, if it is installed. */
  present: () => string | undefined;
  /** The arguments that make it print its version. */
  version?: string[];
}

const POSTGRES: Program = {
  name: "Postgres",
  present: () => postgresInstallations().map(({ bin }) => join(bin, "postgres"))[0],
  version: ["--version"],
  debian: "postgresql",
  brew: "postgresql@17",
};

/** The system's programs that the service runs. */
export const programsFor = ({ DATABASE_URL, XIXO_CHROMIUM }: NodeJS.ProcessEnv): Program[] => [
  ...(DATABASE_URL ? [] : [POSTGRES]),
  {
    name: "poppler",
    present: () => onPath("pdftotext"),
    version: ["-v"],
    debian: "poppler-utils poppler-data fonts-dejavu-core",
    brew: "poppler",
  },
  {
    name: "tesseract",
    present: () => onPath("tesseract"),
    version: ["--version"],
    debian: "tesseract-ocr",
    brew: "tesseract",
  },
  // exiftool needs the modules that come with a full Perl, as cpan does.
  { name: "Perl", present: () => onPath("cpan") && onPath("perl"), version: ["-v"], debian: "perl", brew: "perl" },
  { name: "ps", present: () => onPath("ps"), debian: "procps" },
  {
    name: "git",
    present: () => onPath("git"),
    version: ["--version"],
    debian: "git ca-certificates",
    brew: "git",
    onlyFor: "git resources",
  },
  {
    name: "ffmpeg",
    present: () => onPath("ffmpeg"),
    version: ["-version"],
    debian: "ffmpeg",
    brew: "ffmpeg",
    onlyFor: "audio and video",
  },
  {
    name: "Chromium",
    present: () => (XIXO_CHROMIUM && onPath(XIXO_CHROMIUM)) || onPath(...CHROMIUM_NAMES),
    version: ["--version"],
    debian: "chromium",
    brew: "chromium",
    onlyFor: "snapshots",
  },
];

/** Installs the outside programs that the service runs, or only some of the system's. */
export async function setUpPrograms(only?: string[]): Promise<void> {
  installMissing(programsFor(process.env).filter(({ name }) => only?.includes(name) ?? true));
  if (!only) await setUpTemporal();
}
