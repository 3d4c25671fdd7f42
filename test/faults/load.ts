// The files of a fault run, and a client that keeps sending each upload until it is acknowledged.
import { once } from "node:events";
import { createServer, request } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { composed } from "../support/mail.ts";
import { pdfOf, pictureOfText, PROSE, scanOf } from "../support/pages.ts";

const attachment = (word, n) => ({ filename: `part-${n}.txt`, content: `${word} part ${n}` });

const KINDS = [
  ["txt", (word) => `${word}\n${PROSE.join("\n")}`],
  ["eml", (word) => composed({ subject: word, text: word, attachments: [attachment(word, 1), attachment(word, 2)] })],
  ["pdf", (word) => pdfOf([{ typed: [word, ...PROSE] }])],
  ["csv", (word) => `Name,Amount\n${word},12\nother,30\n`],
  ["txt", (word) => `${word} ${"and the tide came in ".repeat(20_000)}`],
  ["pdf", (word) => scanOf(3, word)],
  ["md", (word) => `# ${word}\n\n${PROSE[0]}`],
  ["png", (word) => pictureOfText([word, PROSE[0]], { height: 300 })],
  ["txt", (word) => word],
  ["eml", (word) => composed({ subject: word, text: PROSE.join("\n") })],
] as const;

/** Each file has bytes of its own, so no step's result is shared. */
export async function filesFor(count) {
  const files = Array.of<{ path: string; bytes: Buffer }>();
  for (let n = 0; n < count; n++) {
    const [extension, make] = KINDS[n % KINDS.length];
    files.push({
      path: `box ${n % 7}/file-${n}.${extension}`,
      bytes: Buffer.from(await make(`Reference ${1000 + n}`)),
    });
  }
  return files;
}

export async function persistently(attempt) {
  for (;;) {
    const reply = await attempt().catch(() => undefined);
    if (reply && reply.status < 300) return reply.body;
    if (reply && reply.status !== 503) throw new Error(`${reply.status}: ${JSON.stringify(reply.body)}`);
    await sleep(500);
  }
}

/** Sends half of an upload and hangs up. */
export async function dropUpload({ url, token }) {
  const headers = { authorization: `Bearer ${token}`, "content-type": "multipart/form-data; boundary=b" };
  const sending = request(`${url}/uploads`, { method: "POST", headers: { ...headers, "content-length": 400_000 } });
  sending.on("error", () => undefined);
  sending.write(`--b\r\nContent-Disposition: form-data; name="file"; filename="dropped.txt"\r\n\r\n`);
  sending.write("x".repeat(200_000));
  await sleep(300);
  sending.destroy();
}

/** Stands before a WebDAV server. Its disk fills at every fortieth write, from the first, for each of `spellsMs` in turn. */
export function fillable(target, spellsMs) {
  let [written, fullUntil] = [0, 0];
  const store = {
    refused: 0,
    server: createServer((near, answer) => {
      const isWrite = near.method === "PUT";
      if (isWrite && Date.now() > fullUntil && written++ % 40 === 0) fullUntil = Date.now() + (spellsMs.shift() ?? 0);
      if (isWrite && Date.now() < fullUntil) {
        store.refused++;
        return void once(near.resume(), "close").finally(() => answer.writeHead(507).end());
      }
      const far = request(new URL(near.url ?? "", target), { method: near.method, headers: near.headers }, (reply) =>
        reply.pipe(answer.writeHead(reply.statusCode ?? 502, reply.headers)),
      );
      answer.on("close", () => far.destroy());
      near.pipe(far).on("error", () => answer.destroy());
    }),
  };
  return store;
}
