import { z } from "zod";
import type { Source } from "../source.ts";
import { address, resourceType, secret, writable } from "../type.ts";
import { shareAt } from "./share.ts";
import { walk } from "./walk.ts";
import { writerFor } from "./writing.ts";

export const webdav = resourceType({
  type: "webdav",
  summary: "A folder on a WebDAV server, such as Nextcloud, ownCloud or a NAS.",
  settings: z.strictObject({
    url: address("The folder's address, such as https://cloud.example.org/remote.php/dav/files/ines/Documents."),
    username: z.string().trim().min(1).optional().describe("The user's name."),
    password: secret("The user's password, or an app password.").optional(),
    writable,
  }),

  connect(settings, { network }) {
    const share = shareAt(settings, network);
    const source: Source = {
      ...{ find: share.find, read: share.read },
      walk: ({ cursor }, signal) => walk(share, cursor as string | undefined, signal),
    };
    return { check: share.check, source, store: settings.writable ? { ...source, ...writerFor(share) } : undefined };
  },
});
