// The real servers that the tests sync from. The service needs none of them.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { unzipSync } from "fflate";
import { installMissing, onPath } from "#setup/packages";
import { fetchArchive, installTool } from "#setup/tools";

/** Debian 12's rclone is too old to serve S3. */
const RCLONE = "1.73.3";

export async function setUpTestServers() {
  installMissing([
    {
      name: "Dovecot",
      present: () => existsSync("/usr/lib/dovecot/imap") || (process.platform !== "linux" && onPath("dovecot")),
      debian: "dovecot-imapd",
      brew: "dovecot",
      service: "dovecot",
    },
    { name: "OpenSSL", present: () => onPath("openssl"), debian: "openssl", brew: "openssl" },
  ]);
  await installTool({ program: "rclone", folder: "rclone-cli", conda: `rclone=${RCLONE}`, download });
}

/** @param {string} bin */
async function download(bin) {
  const system = process.platform === "darwin" ? "osx" : process.platform;
  const name = `rclone-v${RCLONE}-${system}-${process.arch === "x64" ? "amd64" : process.arch}`;
  const archive = await fetchArchive(
    `https://downloads.rclone.org/v${RCLONE}/${name}.zip`,
    "Install micromamba, and try again.",
  );
  writeFileSync(join(bin, "rclone"), unzipSync(archive)[`${name}/rclone`] ?? "", { mode: 0o755 });
}
