import { mkdtempSync, realpathSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "@jest/globals";
import { sourceContract } from "../support/source-contract.ts";

const folders = realpathSync(mkdtempSync(join(tmpdir(), "xixo-folders-")));
afterAll(() => rmSync(folders, { recursive: true }));

function open({ home = folders } = {}) {
  const root = mkdtempSync(join(home, "folder-"));
  return {
    settings: { root, watch: false },
    put(items) {
      for (const name of Object.keys(items)) writeFileSync(join(root, `${name}.txt`), items[name]);
    },
    remove: (name) => rmSync(join(root, `${name}.txt`)),
    down: () => renameSync(root, `${root}-unmounted`),
    up: () => renameSync(`${root}-unmounted`, root),
  };
}

sourceContract({ type: "filesystem", open, overOnePage: 1001, has: { address: false } });
