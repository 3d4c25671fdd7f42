import { posix } from "node:path";
import { Readable } from "node:stream";
import { contentTypeOf } from "../analyzers/content-types.ts";
import { lock, storable, type Tx } from "../catalog/database.ts";
import { createFeed, type Feed, lockFeedAt, replaceBytes, topLevelFeedsWith } from "../catalog/feeds.ts";
import { originalOf } from "../catalog/references.ts";
import { Refusal } from "../catalog/refusal.ts";

import type { FeedType } from "../catalog/tables.ts";

import { openAnalysis } from "./opening.ts";
import { notePath, usablePath } from "./paths.ts";
import { candidatesFor } from "./placement.ts";
import type { Intake } from "./services.ts";
import type { StagedBytes } from "./staging.ts";

type Added =
  | { feed_id: number; type: FeedType; mime: string; path: string; analysis_id: number; replaced: boolean }
  | { duplicate: true; feed_id: number; twin: string };

interface Addition {
  type: FeedType;
  title?: string;
  source?: string;
  bytes: StagedBytes;
  /** An agent that filed the notes of agents could go on writing them for ever. */
  considered?: boolean;
  /** Locks the path that it goes to. */
  claimPath(tx: Tx): Promise<{ path: string; holder?: Feed }>;
  /** Saves more in the same transaction, given the feed or its twin. */
  alongside?(tx: Tx, feedId: number): Promise<void>;
}

const MAX_NOTE_BYTES = 1024 * 1024;
const MAX_TITLE = 200;

/** Takes over staged bytes: they become a feed's, or are removed. */
export function addUpload(intake: Intake, tenantId: number, bytes: StagedBytes, path: string): Promise<Added> {
  return add(intake, tenantId, { type: "xixo:file", bytes, claimPath: (tx) => claim(tx, usablePath(path)) });
}

export async function addNote(
  intake: Intake,
  tenantId: number,
  note: { body: string; title?: string | null; byAgent?: boolean },
) {
  const { body } = note;
  if (!body.trim()) throw new Refusal("invalid", "empty_note", "The note's body is empty.");
  if (Buffer.byteLength(body) > MAX_NOTE_BYTES) {
    throw new Refusal("too_large", "too_large", "The note's body is over one megabyte.");
  }
  const firstLine =
    body
      .trim()
      .replace(/^#+\s+/, "")
      .split(/[\r\n]/, 1)[0] ?? "";
  const title = storable((note.title?.trim() || firstLine).slice(0, MAX_TITLE)).trim();

  const claimPath = (tx: Tx) => claimFree(tx, (copy) => notePath(title, new Date(), copy));
  const bytes = await intake.staging.receive(Readable.from([Buffer.from(body)]));
  return add(intake, tenantId, { type: "xixo:note", title, bytes, claimPath, considered: !note.byAgent });
}

export async function claim(tx: Tx, path: string) {
  await lock(tx, `path ${path}`);
  return { path, holder: await lockFeedAt(tx, path) };
}

/** Locks the first of a series of paths that no feed has. */
export async function claimFree(tx: Tx, pathOf: (copy: number) => string) {
  for (let copy = 1; ; copy++) {
    const claimed = await claim(tx, pathOf(copy));
    if (!claimed.holder) return claimed;
  }
}

export async function add(intake: Intake, tenantId: number, addition: Addition): Promise<Added> {
  const { bytes, type, title, source } = addition;
  const accept = async (tx: Tx) => {
    await lock(tx, `digest ${bytes.digest}`);
    const { path, holder } = await addition.claimPath(tx);
    const twin = await twinOf(intake, tx, addition);
    if (twin) {
      await addition.alongside?.(tx, twin.id);
      return {
        added: {
          duplicate: true,
          feed_id: twin.id,
          twin: twin.path ?? (await originalOf(tx, twin.id))?.path ?? twin.key,
        } as const,
        unused: bytes.staged,
      };
    }

    const mime = contentTypeOf(path);
    if ((await candidatesFor(tx, { mime, size: bytes.size })).length === 0) {
      throw new Refusal("invalid", "no_store", `No active store accepts ${mime} at ${bytes.size} bytes.`);
    }
    const feed = holder
      ? await replaceBytes(tx, holder.id, bytes)
      : await createFeed(tx, { type, key: posix.basename(path), title, mime, path, source, ...bytes });
    await addition.alongside?.(tx, feed.id);
    const analysis = await openAnalysis(intake, tx, feed.id, { cause: "upload", considered: addition.considered });
    const added = {
      feed_id: feed.id,
      type: feed.type,
      mime,
      path,
      analysis_id: analysis.id,
      replaced: holder !== undefined,
    };
    return { added, analysis, unused: holder?.staged };
  };

  const { added, analysis, unused } = await intake.catalog.asTenant(tenantId, accept).catch(async (error: unknown) => {
    // After any other error the commit may have gone through, so the bytes are left for the sweep to judge.
    if (error instanceof Refusal) await intake.staging.remove(bytes.staged);
    throw error;
  });
  await Promise.all([analysis?.launch(), unused && intake.staging.remove(unused)]);
  return added;
}

/** The feed that already has these bytes. A note is another's twin only if their titles agree too. */
async function twinOf(intake: Intake, tx: Tx, { bytes, title }: Addition): Promise<Feed | undefined> {
  for (const feed of await topLevelFeedsWith(tx, bytes.digest)) {
    if (title !== undefined && title !== feed.title) continue;
    if (feed.staged || (await isStillStored(intake, tx, feed))) return feed;
  }
  return undefined;
}

/** Asks the store itself: turning an upload away for a file that someone has since deleted would lose it. */
async function isStillStored({ originals }: Intake, tx: Tx, feed: Feed): Promise<boolean> {
  const original = await originalOf(tx, feed.id);
  if (!original || original.gone_at) return false;
  const there = originals.placeOf(tx, original).then((place) => originals.inspect(place, original));
  return (await there.catch(() => undefined))?.digest === feed.digest;
}
