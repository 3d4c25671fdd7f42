import { randomUUID } from "node:crypto";
import { type FileHandle, open } from "node:fs/promises";
import type { Api } from "./api.ts";
import { Failure } from "./exit.ts";
import { fileProblem } from "./files.ts";

function unreadable(error: unknown): never {
  throw error instanceof Failure ? error : new Failure("failed", fileProblem(error));
}

/** Streams a file. FormData would tell no progress, and Node 20's `openAsBlob` cuts a file of over 4 GB short. */
export async function upload(api: Api, source: string, path: string, onBytes: (count: number) => void) {
  const file = await open(source).catch(unreadable);
  try {
    const { size } = await file.stat();
    const boundary = randomUUID();
    const field = `--${boundary}\r\nContent-Disposition: form-data; name=`;
    const head = Buffer.from(`${field}"path"\r\n\r\n${path}\r\n${field}"file"; filename="upload"\r\n\r\n`);
    const tail = Buffer.from(`\r\n--${boundary}--\r\n`);
    async function* form() {
      yield head;
      yield* contentOf(file, size, onBytes);
      yield tail;
    }
    const headers = {
      "content-type": `multipart/form-data; boundary=${boundary}`,
      "content-length": String(head.length + size + tail.length),
    };
    const body = { file: source, path };
    return await api((to) => to.POST("/uploads", { body, bodySerializer: form, headers, duplex: "half" }));
  } finally {
    await file.close();
  }
}

async function* contentOf(file: FileHandle, size: number, onBytes: (count: number) => void): AsyncGenerator<Buffer> {
  let read = 0;
  try {
    for await (const chunk of file.createReadStream({ start: 0, autoClose: false }) as AsyncIterable<Buffer>) {
      if ((read += chunk.length) > size) break;
      onBytes(chunk.length);
      yield chunk;
    }
  } catch (error) {
    unreadable(error);
  }
  if (read !== size) throw new Failure("failed", "It changed while it was being sent.");
}
