import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { posix } from "node:path";
import type { RequestOptionsCustom } from "webdav";
import { limited, staysInside } from "../remote.ts";
import { draftNameFor, type Store } from "../source.ts";
import type { Share } from "./share.ts";

/** The name is taken, or the server does not allow it, as Nextcloud does not allow .htaccess. */
const IN_THE_WAY = [400, 409, 412, 414, 415];

export function writerFor(share: Share): Pick<Store, "write" | "remove"> {
  const send = (path: string, request: RequestOptionsCustom, expected?: number[]) =>
    share.ask(async (dav) => (await dav.customRequest(`/${path}`, request)).text(), expected);

  async function remove(path: string) {
    await send(path, { method: "DELETE", signal: limited() }, [404]);
  }

  /** Says whether the folder is there now. */
  async function makeFolder(folder: string): Promise<boolean> {
    if (folder === ".") return share.check().then(() => true);
    const there = await share.stat(folder);
    if (there) return there.type === "directory";
    if (!(await makeFolder(posix.dirname(folder)))) return false;
    // 405 says that another write has just made it.
    await send(`${folder}/`, { method: "MKCOL", signal: limited() }, [405, ...IN_THE_WAY]);
    return (await share.stat(folder))?.type === "directory";
  }

  async function put(path: string, file: string) {
    // Without a length, a server behind FastCGI may save an empty file and call that a success.
    const headers = { "Content-Length": String((await stat(file)).size), "Content-Type": "application/octet-stream" };
    const data = createReadStream(file);
    await send(path, { method: "PUT", headers, data }).finally(() => data.destroy());
  }

  async function write(path: string, file: string, { replace }: { replace: boolean }) {
    const folder = posix.dirname(path);
    if (!staysInside(path) || !(await makeFolder(folder))) return undefined;
    const there = await share.stat(path);
    if (there && (!replace || there.type !== "file")) return undefined;

    const draft = posix.join(folder, draftNameFor(path));
    let moved = false;
    try {
      await put(draft, file);
      const options = { overwrite: replace, signal: limited() };
      const move = share.ask((dav) => dav.moveFile(`/${draft}`, `/${path}`, options).then(() => true), IN_THE_WAY);
      moved = (await move) ?? false;
    } finally {
      if (!moved) await remove(draft).catch(() => undefined);
    }
    return moved ? (await share.find(path))?.version : undefined;
  }

  return { write, remove };
}
