import PQueue from "p-queue";
import type { Accepted, Addition } from "./additions.ts";

/**
 * Sends every addition, a few at a time. A renamed file is the twin of the feed at its old path, whose bytes another of
 * these files may then replace. So a twin counts only once all are sent, and is sent again if that has happened.
 */
export function sendAll(
  additions: Addition[],
  concurrency: number,
  progress: { bytes: number; sent: number },
): Promise<Accepted>[] {
  const queue = new PQueue({ concurrency });
  const replaced = new Set<number | undefined>();
  const resent = new Map<Addition, Promise<Accepted>>();
  const twinIds = new Map<Addition, number | undefined>();

  const send = (addition: Addition, onBytes: (count: number) => void) =>
    queue.add(async () => {
      const accepted = await addition.send(onBytes);
      if (accepted.replaced) replaced.add(accepted.feed_id);
      if (accepted.duplicate && addition.size > 0) twinIds.set(addition, accepted.feed_id);
      return accepted;
    });

  const first = additions.map((addition) =>
    send(addition, (bytes) => (progress.bytes += bytes)).finally(() => progress.sent++),
  );
  const settled = (async () => {
    await queue.onIdle();
    while (replaced.size > 0) {
      const doubtful = [...twinIds].filter(([, feedId]) => replaced.has(feedId));
      replaced.clear();
      for (const [addition] of doubtful) {
        twinIds.delete(addition);
        resent.set(
          addition,
          send(addition, () => undefined),
        );
      }
      await Promise.allSettled(resent.values());
    }
  })();

  return first.map(async (sending, index) => {
    const accepted = await sending;
    if (!accepted.duplicate) return accepted;
    await settled;
    return resent.get(additions[index] as Addition) ?? accepted;
  });
}
