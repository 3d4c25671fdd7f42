import { existsSync } from "node:fs";
import { installMissing, onPath } from "./packages.js";
import { setUpTemporal } from "./temporal.js";

/** Installs the outside programs that the service runs. */
export async function setUpPrograms() {
  /** @type {(path: string) => Promise<typeof import("../src/embedded/postgres-programs.ts")>} */
  const importBuilt = (path) => import(path);
  const { postgresInstallations } = await importBuilt("../dist/embedded/postgres-programs.js");

  installMissing([
    {
      name: "Postgres",
      present: () => Boolean(process.env.DATABASE_URL) || postgresInstallations().length > 0,
      debian: "postgresql",
      brew: "postgresql@17",
    },
    {
      name: "poppler",
      present: () => onPath("pdftotext"),
      debian: "poppler-utils poppler-data fonts-dejavu-core",
      brew: "poppler",
    },
    { name: "tesseract", present: () => onPath("tesseract"), debian: "tesseract-ocr", brew: "tesseract" },
    // exiftool needs the modules that come with a full Perl, as cpan does.
    { name: "Perl", present: () => onPath("cpan"), debian: "perl", brew: "perl" },
    { name: "ps", present: () => onPath("ps"), debian: "procps" },
    { name: "git", present: () => onPath("git"), debian: "git ca-certificates", brew: "git", optional: true },
    { name: "ffmpeg", present: () => onPath("ffmpeg"), debian: "ffmpeg", brew: "ffmpeg", optional: true },
    {
      name: "Chromium",
      present: () =>
        onPath("chromium", "chromium-browser", "google-chrome") || existsSync("/Applications/Chromium.app"),
      debian: "chromium",
      brew: "chromium",
      optional: true,
    },
  ]);
  await setUpTemporal();
}
