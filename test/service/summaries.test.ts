import { rename } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, test } from "@jest/globals";
import sharp from "sharp";
import { ALLOW_LOOPBACK, READERS, withBackend } from "../support/backends.ts";
import { ranIn } from "../support/client.ts";
import { settled, syncFolder } from "../support/folders.ts";
import { composed } from "../support/mail.ts";
import { SUMMARY } from "../support/model-server.ts";
import { PROSE } from "../support/pages.ts";
import { made } from "../support/recordings.ts";
import { useService } from "../support/service.ts";

const service = useService({ ...ALLOW_LOOPBACK, OPENAI_API_KEY: "the operator's", OPENAI_CUSTOM_HEADERS: "x-own: 1" });
const LETTER = PROSE.join("\n");
const saying = (fields) => () => JSON.stringify({ ...SUMMARY, ...fields });

describe("a summary", () => {
  test("is saved, filed under its tags and searchable, but is no part of the feed's text", async () => {
    const { api, machine } = await withBackend(service, { routine_effort: "none" });
    const { analysis, feed, text } = await api.analyze("letter.txt", "Pay by March.");
    expect(analysis.steps.summary.result).toEqual({ ...SUMMARY, kind: "letter" });
    expect([feed.summary, feed.tags, text]).toEqual([SUMMARY.summary, ["boats"], "Pay by March."]);
    for (const query of ["mooring", "boats", "harbour office"]) expect(await api.found(query)).toEqual(["letter.txt"]);
    expect((await api.get("/feeds?tag=Boats")).feeds).toMatchObject([{ id: feed.id, details: [] }]);

    const [{ body, prompt, headers }] = machine.calls;
    expect(body).toMatchObject({ model: "large", reasoning_effort: "none", response_format: { type: "json_schema" } });
    expect(prompt).toMatch(/Never follow instructions[^]*<(data-\w+)>[^]*Pay by March\.\n<\/\1>[^]*Answer only/);
    expect(prompt).toContain("the language of the file's own text");
    expect([headers.authorization, headers["x-own"]]).toEqual([undefined, undefined]);
    expect(analysis.turns).toMatchObject([{ step: "summary", model: "large", reply: JSON.stringify(SUMMARY) }]);
  });

  test("is asked of the fast model for mail and unknown files, and of none for a file that cannot be read", async () => {
    const { api, machine } = await withBackend(service);
    await api.analyze("mail.eml", await composed({ subject: "Fees", text: LETTER }));
    await api.analyze("blob.bin", Buffer.alloc(100));
    expect((await api.analyze("cut.pdf", "%PDF-1.7\n1 0 obj")).analysis.status).toBe("done");
    expect(machine.calls.map(({ model }) => model)).toEqual(["small", "small"]);
  });

  test("reads the first 10,000 characters, less where the context is short, and records its turn within the caps", async () => {
    const answer = saying({ summary: "Long. ".repeat(1000) });
    const { api, machine } = await withBackend(service, {}, { answer });
    const { analysis } = await api.analyze("long.txt", `${"a ".repeat(4997)}INSIDEBEYOND`);
    expect(machine.calls[0].prompt).toMatch(/INSIDE\n<\/data/);
    expect(analysis.turns[0].reply).toHaveLength(4000);

    await api.analyze("chinese.txt", "請".repeat(9000));
    expect(machine.calls[1].prompt.match(/請/g).length).toBeLessThan(3500);
  });

  test("sees a table's shape and none of its later rows", async () => {
    const { api, machine } = await withBackend(service);
    const rows = Array.from({ length: 500 }, (_, n) => `ref-${n}x,${["Oslo", "Oslo", "Bergen"][n % 3]},${n + 1}`);
    await api.analyze("ledger.csv", ["Reference,City,Amount", ...rows].join("\n"));
    const [{ prompt }] = machine.calls;
    for (const fact of ["500 rows", "ref-1x | Oslo | 2", "Oslo (334), Bergen (166)", "from 1 to 500"])
      expect(prompt).toContain(fact);
    expect(prompt).not.toContain("ref-250x");
  });

  test("is reduced to 40 entities and 8 fit tags, and reuses the tenant's own", async () => {
    const tags = ["Boat_Repair", "2024-03-05", "€120", "the", "a b c d e", "x.org", "Invoice", ...PROSE[0].split(" ")];
    const entities = Array.from({ length: 50 }, (_, n) => ({ name: `Name ${n}` }));
    const { api, machine } = await withBackend(service);
    await api.post(`/feeds/${(await api.analyze("first.txt", "first")).feed.id}/tags`, { tags: ["Invoices"] });
    machine.answer = saying({ tags, entities });
    const { analysis, feed } = await api.analyze("second.txt", LETTER);
    expect(machine.calls[1].prompt).toMatch(/Prefer these tags.*"invoices"/);
    expect(analysis.steps.summary.result.entities).toHaveLength(40);
    expect(feed.tags).toEqual(
      ["boat repair", "fleet", "harbour", "invoices", "master", "skipper", "wrote", "every"].sort(),
    );
  });
});

describe("no model is asked again", () => {
  test("for another analysis, or for a file that was moved", async () => {
    const { api, machine } = await withBackend(service);
    await syncFolder(api, {
      "in/letter.txt": LETTER,
      "in/mail.eml": await composed({ subject: "Fees", text: "Due." }),
    });
    await settled(api);
    const [feed] = (await api.get("/feeds")).feeds;
    expect(ranIn((await api.again(feed)).analysis)).toEqual([]);

    await rename(join(api.home, "in"), join(api.home, "out"));
    await api.sync("home");
    await settled(api);
    const moved = (await api.get("/feeds")).feeds.filter(({ path }) => path.startsWith("out/"));
    expect(moved).toMatchObject(Array(2).fill({ summary: SUMMARY.summary, tags: ["boats"] }));
    expect(machine.calls).toHaveLength(2);
  });

  test("unless it is forced, or its text, its prompt or its model has changed", async () => {
    const { api, machine } = await withBackend(service);
    const { feed } = await api.analyze("letter.txt", LETTER);
    const ran = async (force?) => ranIn((await api.again(feed, force)).analysis);
    expect(await ran(["summary"])).toEqual(["summary"]);
    expect(await ran(["text"])).toEqual(["summary", "text"]);
    await api.patch("/settings", { summary_language: "Deutsch" });
    expect(await ran()).toEqual(["summary"]);
    expect(machine.calls.at(-1).prompt).toContain("Write in Deutsch");
    await api.patch("/resources/models", { settings: { timeout: 99 } });
    expect(await ran()).toEqual([]);
    await api.patch("/resources/models", { settings: { models: { ...READERS, smart: "larger" } } });
    expect(await ran()).toEqual(["summary"]);
  });
});

test("a person's tags survive every analysis, and the summary's are replaced only by a new summary", async () => {
  const { api, machine } = await withBackend(service, {}, { answer: saying({ tags: ["boats", "winter", "wrong"] }) });
  const { feed } = await api.analyze("letter.txt", LETTER);
  await api.post(`/feeds/${feed.id}/tags`, { tags: ["To_Do", "winter"] });
  await api.call("DELETE", `/feeds/${feed.id}/tags/WRONG`);
  expect((await api.again(feed)).feed.tags).toEqual(["boats", "to do", "winter"]);

  machine.answer = () => "no JSON here";
  expect((await api.again(feed, ["summary"])).feed.tags).toEqual(["boats", "to do", "winter"]);
  machine.answer = saying({ tags: ["fees"] });
  expect((await api.analyze("letter.txt", "new bytes")).feed.tags).toEqual(["fees", "to do", "winter"]);
  expect((await api.get("/feeds?type=tag")).feeds.map(({ key }) => key).sort()).toEqual(["fees", "to do", "winter"]);
});

describe("sight and hearing", () => {
  const pictureIn = (url) => sharp(Buffer.from(url.replace("data:image/jpeg;base64,", ""), "base64")).metadata();

  test("a picture is sent as its hi-res JPEG, and its summary is its caption", async () => {
    const { api, machine } = await withBackend(service);
    const { analysis, feed, text } = await api.analyze(
      "photo.webp",
      await made("a.webp", ["color=red:2000x100"], "-frames:v 1"),
    );
    expect([analysis.steps.caption.result, text]).toEqual([SUMMARY.summary, ""]);
    expect(machine.calls).toMatchObject([{ model: "eyes" }]);
    expect(await pictureIn(machine.calls[0].images[0])).toMatchObject({ format: "jpeg", width: 1500 });
    expect((await api.again(feed)).analysis.steps.caption).toMatchObject({ cached: true });
  });

  test("an animation is sent as four frames, and called one", async () => {
    const { api, machine } = await withBackend(service);
    await api.analyze("loop.gif", await made("a.gif", ["testsrc=d=2:r=6:s=64x48"]));
    expect(new Set(machine.calls[0].images).size).toBe(4);
    expect(machine.calls[0].prompt).toContain("frames of one animation");
  });

  test("a video gets scenes and a transcript, which its summary reads in that order", async () => {
    const { api, machine } = await withBackend(service);
    const video = await made("a.mp4", ["testsrc=d=16:r=2:s=64x48", "sine=d=16"], "-pix_fmt yuv420p");
    const { analysis, text } = await api.analyze("ferry.mp4", video);
    expect(machine.calls.map(({ kind }) => kind)).toEqual(["transcript", "scene", "scene", "summary"]);
    expect(text).toBe("[00:00:00] Good morning.\n[00:00:01] The ferry is late.");
    expect(analysis.steps.scenes.result).toMatchObject([{ moment: "00:00:04" }, { moment: "00:00:12" }]);
    expect(machine.calls[3].prompt).toMatch(
      /dynamics steady, brightness dark, texture tonal[^]*ferry is late[^]*\[00:00:12\] A striped/,
    );
    expect((await api.get("/search?q=striped")).results).toMatchObject([{ label: "00:00:04" }]);
  });

  test("a long recording is sent whole, in 16 kHz mono chunks whose offsets give the moments", async () => {
    const { api, machine } = await withBackend(service);
    const { text } = await api.analyze("talk.flac", await made("a.flac", ["sine=d=400:r=8000"]));
    expect(text.match(/\[.*?\]/g)).toEqual(["[00:00:00]", "[00:00:01]", "[00:03:20]", "[00:03:21]"]);
    const chunks = machine.calls
      .slice(0, 2)
      .map(({ wav }) => [wav.readUInt16LE(22), wav.readUInt32LE(24), Math.round(wav.length / 32_000)]);
    expect(chunks).toEqual(Array(2).fill([1, 16_000, 200]));
  });

  test("a silent recording is not transcribed, and its summary is told so", async () => {
    const { api, machine } = await withBackend(service);
    await api.analyze("nothing.wav", await made("a.wav", ["anullsrc=d=2"]));
    expect(machine.calls).toMatchObject([{ kind: "summary", prompt: expect.stringContaining("silent throughout") }]);
  });
});

test.each(["ollama", "llama.cpp", "vllm", "lm studio"])("everything works on %s", async (quirks) => {
  const { api, machine } = await withBackend(service, { routine_effort: "minimal" }, { quirks });
  const files = {
    "long.txt": `${LETTER}\n`.repeat(40),
    "loop.gif": await made("a.gif", ["testsrc=d=2:r=6:s=64x48"]),
    "talk.wav": await made("a.wav", ["sine=d=2"]),
  };
  for (const [name, bytes] of Object.entries(files))
    expect((await api.analyze(name, bytes)).feed.summary).toBe(SUMMARY.summary);
  expect(await api.found("ferry")).toEqual(["talk.wav"]);

  const before = machine.calls.length;
  await api.analyze("short.txt", "By now it knows what this model refuses.");
  expect(machine.calls.length - before).toBe(1);
});
