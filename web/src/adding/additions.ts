// What is being added from this tab. It lives outside React, so that uploads go on from page to page.
import PQueue from "p-queue";
import { useSyncExternalStore } from "react";
// eslint-disable-next-line no-restricted-imports -- A pure rule, so that a drop skips what a sync skips.
import { isClutter } from "../../../src/resources/clutter.ts";
import { messageOf, noticeSignOut, say } from "../api/queries.ts";
import { counted } from "../parts/wording.ts";
import { pathsFor, upload } from "./upload.ts";

export interface Addition {
  id: number;
  name: string;
  state: "waiting" | "sending" | "added" | "duplicate" | "refused";
  size: number;
  sent: number;
  feedId?: number;
  /** The fetch or the snapshot that is getting it. */
  runId?: number;
  /** Why it was refused, or the name of its twin. */
  note?: string;
  retry?: () => void;
}

/** With the event stream, this leaves two of the browser's six connections for using the app meanwhile. */
const queue = new PQueue({ concurrency: 3 });
const DRAW_MS = 100;

const all = new Map<number, Addition>();
const changes = new EventTarget();
let shown: Addition[] = [];
let drawing: number | undefined;
let stopping = new AbortController();
let lastId = 0;

/** A folder may hold thousands of files, so changes reach the screen in batches. */
function draw() {
  drawing ??= window.setTimeout(() => {
    [shown, drawing] = [[...all.values()], undefined];
    changes.dispatchEvent(new Event("change"));
  }, DRAW_MS);
}

function list(first: Omit<Addition, "id">) {
  const id = ++lastId;
  all.set(id, { ...first, id });
  draw();
  return (change: Partial<Addition>) => {
    const addition = all.get(id);
    if (addition) all.set(id, { ...addition, ...change });
    draw();
  };
}

function addFile(file: File, path: string) {
  const { signal } = stopping;
  const update = list({ name: file.name, state: "waiting", size: file.size, sent: 0 });

  async function send() {
    try {
      update({ state: "sending" });
      const reply = await upload(file, path, signal, (share) => update({ sent: share * file.size }));
      update({
        feedId: reply.feed_id,
        ...("twin" in reply ? { state: "duplicate", note: reply.twin } : { state: "added" }),
      });
    } catch (error) {
      noticeSignOut(error);
      update({ state: "refused", note: messageOf(error), retry });
    }
  }
  function retry() {
    update({ state: "waiting", sent: 0 });
    void queue.add(send);
  }
  retry();
}

export function addFiles(files: File[]): void {
  // Below uploads/<time>/<the folder that was chosen>. A hidden file that was itself chosen is wanted.
  const wanted = pathsFor(files).filter(([, path]) => !path.split("/").slice(3).some(isClutter));
  for (const [file, path] of wanted) addFile(file, path);
  if (wanted.length < files.length)
    say(`Skipped ${counted(files.length - wanted.length, "hidden or temporary file")}.`);
}

export function addRun(url: string, runId: number): void {
  list({ name: url, state: "added", size: 0, sent: 0, runId });
}

/** Stops what has not been sent yet. What has been is the service's, and goes on. */
export function clearAdditions(): void {
  queue.clear();
  stopping.abort();
  stopping = new AbortController();
  all.clear();
  draw();
}

function subscribe(listener: () => void) {
  changes.addEventListener("change", listener);
  return () => changes.removeEventListener("change", listener);
}

export const useAdditions = () => useSyncExternalStore(subscribe, () => shown);

export const isUnsent = ({ state }: Addition) => state === "waiting" || state === "sending";
