// rclone serves one folder over S3 or WebDAV, so a test sets a store up and looks into it through the file system.
import { randomUUID } from "node:crypto";
import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import getPort from "get-port";
import { writeFiles } from "./folders.ts";
import { useRelays, useServer } from "./servers.ts";
import { until } from "./service.ts";
import { asTextFiles } from "./source-contract.ts";

const [USER, PASSWORD] = ["ines-the-keeper", "pässword-of-the-store"];
const SECRET_KEY = "secret-key-of-the-bucket";

const PROTOCOLS = {
  s3: {
    flags: ["--auth-key", `${USER},${SECRET_KEY}`],
    settings: (endpoint, bucket) => ({ endpoint, bucket, access_key_id: USER, secret_access_key: SECRET_KEY }),
  },
  webdav: {
    flags: ["--user", USER, "--pass", PASSWORD],
    settings: (origin, folder) => ({ url: `${origin}/${folder}`, username: USER, password: PASSWORD }),
  },
};

/** Gives a function that opens an empty bucket or folder. */
export function useRclone(protocol) {
  const { flags, settings } = PROTOCOLS[protocol];
  let control;
  const server = useServer(async ({ port, folder }) => {
    control = `127.0.0.1:${await getPort()}`;
    const listeners = ["--addr", `127.0.0.1:${port}`, "--rc", "--rc-no-auth", "--rc-addr", control];
    return { program: ".tools/rclone", args: ["serve", protocol, folder, "--config=", ...listeners, ...flags] };
  });
  const relayTo = useRelays();
  // It remembers folders. Told never to, it reads a folder again for each file in it.
  const refresh = () =>
    until(async () => (await fetch(`http://${control}/vfs/refresh?recursive=true`, { method: "POST" })).ok);

  return async () => {
    const name = randomUUID();
    const root = join(server.folder, name);
    await mkdir(root).then(refresh);
    const relay = await relayTo(server.port);
    const write = (files) => writeFiles(root, files).then(refresh);
    const erase = (path) => rm(join(root, path), { recursive: true }).then(refresh);
    return {
      ...{ ...relay, root, write, erase, refresh, settings: settings(`http://127.0.0.1:${relay.port}`, name) },
      put: (items) => write(asTextFiles(items)),
      remove: (item) => erase(`${item}.txt`),
      reads: () => relay.count(/GET \S+\.txt/g),
    };
  };
}
