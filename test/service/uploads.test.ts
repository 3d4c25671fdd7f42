import { readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, test } from "@jest/globals";
import { until, useService } from "../support/service.ts";

const service = useService({ XIXO_MAX_UPLOAD_MB: "2" });

async function staged() {
  const entries = await readdir(join(service.folder, "staging"), { recursive: true, withFileTypes: true });
  return entries.filter((entry) => entry.isFile());
}

function form(...fields) {
  const data = new FormData();
  for (const [name, ...value] of fields) Reflect.apply(data.append.bind(data), data, [name, ...value]);
  return data;
}

describe("an upload", () => {
  test("is accepted, read, stored and found", async () => {
    const api = await service.tenant();
    const { status, body } = await api.tryUpload("letters/Mooring.txt", "The lantern on the pier is broken.");
    expect(status).toBe(202);
    expect(body).toMatchObject({ type: "xixo:file", mime: "text/plain", path: "letters/Mooring.txt" });

    const { analysis, feed, text } = await api.outcome(body);
    expect(analysis).toMatchObject({ status: "done", cause: "upload", error: null, feed_id: body.feed_id });
    expect(analysis.steps.placement.result).toMatchObject({ resource: "files", path: body.path, by: "default" });
    expect(feed).toMatchObject({ key: "Mooring.txt", analysis_id: analysis.id, open_analysis_id: null });
    expect(text).toBe("The lantern on the pier is broken.");
    expect(await readFile(join(api.files, body.path), "utf8")).toBe(text);
    expect(await api.found("lanterns")).toEqual(["Mooring.txt"]);
    expect((await api.get(`/feeds?connected_to=${feed.id}`)).feeds).toMatchObject([{ key: "text/plain" }]);
    expect(await staged()).toEqual([]);
  });

  test("takes its path from either side of the file, or else from the file's name", async () => {
    const api = await service.tenant();
    const send = async (...fields) => (await api.call("POST", "/uploads", form(...fields))).body.path;
    expect(await send(["path", "a/before.txt"], ["file", new Blob(["1"]), "x"])).toBe("a/before.txt");
    expect(await send(["file", new Blob(["2"]), "x"], ["path", "a/after.txt"])).toBe("a/after.txt");
    expect(await send(["file", new Blob(["3"]), "Übersicht 請求書.txt"])).toBe("Übersicht 請求書.txt");
  });

  test("gets its content type from the path, whatever the client declares", async () => {
    const api = await service.tenant();
    const sent = form(["file", new Blob(["plain"], { type: "image/png" }), "NOTES.MD"]);
    expect((await api.call("POST", "/uploads", sent)).body.mime).toBe("text/markdown");
  });

  test("is stored inside its store whatever its path says", async () => {
    const api = await service.tenant();
    const { feed } = await api.analyze("..\\..//tax/./é\u0007.txt", "receipts");
    expect(feed.references).toMatchObject([{ path: "tax/é.txt" }]);
    expect(await readFile(join(api.files, "tax/é.txt"), "utf8")).toBe("receipts");
  });

  test("is stored even when one of its names is longer than a file system allows", async () => {
    const api = await service.tenant();
    const { feed } = await api.analyze(`${"ü".repeat(300)}.txt`, "long");
    expect(feed.key).toHaveLength(304);
    expect(String(await api.content(feed))).toBe("long");
  });

  test.each([
    ["empty.pdf", "", "The file is empty."],
    ["cut.pdf", "%PDF-1.7\n1 0 obj\n<< /Type /Cata", /damaged|cut short/],
  ])("that cannot be read is still stored, and its step says why: %s", async (name, bytes, why) => {
    const api = await service.tenant();
    const { analysis, feed } = await api.analyze(name, bytes);
    expect(analysis.status).toBe("done");
    expect(analysis.steps.text.error).toEqual({ kind: "unreadable", message: expect.stringMatching(why) });
    expect(String(await api.content(feed))).toBe(bytes);
    expect((await api.get("/analyses?failed_step=text")).analyses).toMatchObject([{ id: analysis.id }]);
  });
});

describe("an upload is refused, and leaves nothing behind,", () => {
  async function refusal(replying) {
    const { status, body } = await replying;
    await until(async () => (await staged()).length === 0);
    return [status, body.error.code];
  }

  test("without a file", async () => {
    const api = await service.tenant();
    expect(await refusal(api.call("POST", "/uploads", form(["path", "a.txt"])))).toEqual([422, "no_file"]);
    expect(await refusal(api.call("POST", "/uploads", { file: "a" }))).toEqual([422, "no_file"]);
  });

  test("without a usable path", async () => {
    const api = await service.tenant();
    expect(await refusal(api.tryUpload("/.././", "a"))).toEqual([422, "unusable_path"]);
    expect(await refusal(api.tryUpload("é".repeat(451), "a"))).toEqual([422, "path_too_long"]);
  });

  test("when no store accepts its type or its size", async () => {
    const api = await service.tenant();
    await api.patch("/resources/files", { accepts: ["text/*"], max_bytes: 5 });
    expect(await refusal(api.tryUpload("a.png", "a"))).toEqual([422, "no_store"]);
    expect(await refusal(api.tryUpload("a.txt", "123456"))).toEqual([422, "no_store"]);
    expect((await api.analyze("a.txt", "12345")).analysis.status).toBe("done");
  });

  test("over the size limit", async () => {
    const api = await service.tenant();
    const limit = 2 * 1024 * 1024;
    expect(await refusal(api.tryUpload("a.bin", Buffer.alloc(limit + 1)))).toEqual([413, "too_large"]);
    expect((await api.analyze("a.bin", Buffer.alloc(limit))).feed.size).toBe(limit);
  });

  test("when it is cut off halfway", async () => {
    const api = await service.tenant();
    const cutOff = new AbortController();
    const head = '--b\r\nContent-Disposition: form-data; name="file"; filename="a.txt"\r\n\r\n' + "x".repeat(1000);
    const sending = fetch(`${api.url}/uploads`, {
      ...{ method: "POST", duplex: "half", signal: cutOff.signal },
      headers: { authorization: `Bearer ${api.token}`, "content-type": "multipart/form-data; boundary=b" },
      body: new ReadableStream({ start: (stream) => stream.enqueue(Buffer.from(head)) }),
    });
    await until(async () => (await staged()).length === 1);
    cutOff.abort();
    await expect(sending).rejects.toThrow("aborted");
    await until(async () => (await staged()).length === 0);
    expect((await api.get("/feeds")).total).toBe(0);
  });
});

describe("the same bytes", () => {
  test("are a duplicate under any name", async () => {
    const api = await service.tenant();
    const { feed } = await api.analyze("a/first.txt", "twins");
    const { status, body } = await api.tryUpload("second.md", "twins");
    expect([status, body]).toEqual([200, { duplicate: true, feed_id: feed.id, twin: "a/first.txt" }]);
  });

  test("make one feed when they arrive at once", async () => {
    const api = await service.tenant();
    const replies = await Promise.all([1, 2, 3, 4, 5, 6].map((n) => api.tryUpload(`${n}.txt`, "at once")));
    expect(replies.map(({ status }) => status).sort()).toEqual([200, 200, 200, 200, 200, 202]);
    expect(new Set(replies.map(({ body }) => body.feed_id)).size).toBe(1);
  });

  test("are no duplicate of another tenant's, and share no step with it", async () => {
    await (await service.tenant()).analyze("theirs.txt", "common");
    const { analysis } = await (await service.tenant()).analyze("ours.txt", "common");
    expect(analysis.steps.text.cached).toBe(false);
  });

  test("are no duplicate of a file that was deleted from its store or edited there", async () => {
    const api = await service.tenant();
    await api.analyze("deleted.txt", "one");
    await api.analyze("edited.txt", "two");
    await rm(join(api.files, "deleted.txt"));
    await writeFile(join(api.files, "edited.txt"), "three");
    expect(String(await api.content((await api.analyze("deleted.txt", "one")).feed))).toBe("one");
    expect(String(await api.content((await api.analyze("other.txt", "two")).feed))).toBe("two");
  });
});

describe("a note", () => {
  test("is a Markdown file named after its title, or else its first line", async () => {
    const api = await service.tenant();
    const titled = await api.post("/notes", { title: "Crème Brûlée!", body: "Six yolks." });
    expect(titled).toMatchObject({ type: "xixo:note", mime: "text/markdown" });
    expect(titled.path).toMatch(/^notes\/\d{8}T\d{6}-creme-brulee\.md$/);
    expect(await api.outcome(titled)).toMatchObject({ feed: { title: "Crème Brûlée!" }, text: "Six yolks." });

    const untitled = await api.outcome(await api.post("/notes", { body: "\n# Shopping list\nEggs" }));
    expect(untitled.feed.title).toBe("Shopping list");
  });

  test("never replaces another with the same title", async () => {
    const api = await service.tenant();
    const notes = await Promise.all(["a", "b", "c"].map((body) => api.post("/notes", { title: "Today", body })));
    const read = await Promise.all(notes.map(api.outcome));
    expect(read.map(({ text }) => text)).toEqual(["a", "b", "c"]);
  });

  test("is refused when it is empty or over a megabyte", async () => {
    const api = await service.tenant();
    expect((await api.call("POST", "/notes", { body: " \n" })).status).toBe(422);
    expect((await api.call("POST", "/notes", "{")).status).toBe(422);
    expect((await api.call("POST", "/notes", { body: "é".repeat(524_289) })).status).toBe(413);
  });

  test("may hold NUL", async () => {
    const api = await service.tenant();
    const body = "The first\0 line of a note that is otherwise plain text.";
    expect((await api.outcome(await api.post("/notes", { body }))).text).toBe(body.replace("\0", ""));
  });
});
