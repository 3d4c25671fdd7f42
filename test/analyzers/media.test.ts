import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, test } from "@jest/globals";
import { execa } from "execa";
import sharp from "sharp";
import which from "which";
import { audioChunks, chunkAsWav } from "../../src/analyzers/media/chunks.ts";
import { probe } from "../../src/analyzers/media/probe.ts";
import { sceneFrame, sceneMoments } from "../../src/analyzers/media/scenes.ts";
import { signalOf } from "../../src/analyzers/media/signal.ts";
import { folder, inputFor, read } from "../support/reading.ts";
import { colourAt, made } from "../support/recordings.ts";

const { signal } = new AbortController();
const sourceOf = async (name, bytes) => ({ ...(await inputFor(name, await bytes)), signal });
const stepsOf = async (name, bytes, ...only) => (await read(name, await bytes, { only: ["probe", ...only] })).steps;

/** A tone of 1 kHz at half of full scale, wherever `sounding` holds. */
const tone = (seconds, sounding = "1") => `aevalsrc='0.5*sin(2000*PI*t)*${sounding}':d=${seconds}:s=16000`;
/** Red, green and blue for `each` seconds apiece. */
const colours = (each, size = "160x90") =>
  `${["red", "lime", "blue"].map((c) => `color=${c}:s=${size}:r=2:d=${each}[${c}];`).join("")}[red][lime][blue]concat=3`;

describe("the probe of a recording", () => {
  test.each(["mp3", "m4a", "flac", "ogg", "opus", "wav", "wma"])("in %s has its length and tags", async (format) => {
    const bytes = await made(`song.${format}`, [tone(2)], "-metadata title=Grüße -metadata artist=Ines");
    const { analyzer, steps, errors } = await read(`song.${format}`, bytes);
    expect({ analyzer, errors }).toEqual({ analyzer: "Media", errors: {} });
    expect(steps.probe).toMatchObject({ tags: { title: "Grüße", artist: "Ines" }, streams: [{ kind: "audio" }] });
    expect(steps.probe.duration).toBeCloseTo(2, 0);
  });

  test("keeps a tag of several lines, and no tag of the container's own", async () => {
    const steps = await stepsOf("song.m4a", made("song.m4a", [tone(1)], "-metadata comment=one\ntwo"), "metadata");
    expect(steps.probe.tags).toEqual({ comment: "one\ntwo", encoder: expect.any(String) });
    expect(steps.metadata).toMatchObject({ Comment: "one\ntwo", AudioSampleRate: 16000 });
  });

  test("measures a length that the file does not state, as a browser records it", async () => {
    const { probe } = await stepsOf("memo.webm", made("memo.webm", [tone(3)], "-live 1"));
    expect(probe.duration).toBeCloseTo(3, 1);
  });

  test("measures an MP3 of varying bit rate that has no index", async () => {
    const noise = "aevalsrc='random(0)*gt(t,10)':d=20";
    const { probe } = await stepsOf("talk.mp3", made("talk.mp3", [noise], "-q:a 2 -write_xing 0"));
    expect(probe.duration).toBeCloseTo(20, 0);
  });

  test("does not take cover art for a video", async () => {
    const cover = await made("cover.png", ["color=red:s=64x64"], "-frames:v 1");
    const song = made("song.mp3", [tone(1), cover], "-map 0 -map 1 -c:v copy");
    const { probe, derived } = await stepsOf("song.mp3", song, "derived");
    expect(probe.streams.map(({ kind }) => kind)).toEqual(["audio", "cover"]);
    expect(derived[1]).toMatchObject({ width: 1500, height: 500 });
    expect(sceneMoments(probe)).toEqual([]);
  });

  test.each([
    ["empty", 0, "The file is empty."],
    ["cut short", 600, "The file is damaged, cut short or copy-protected: ffmpeg cannot decode it."],
  ])("that is %s says so", async (_, length, message) => {
    const bytes = (await made("clip.mp4", [colours(1)])).subarray(0, length);
    expect((await read("clip.mp4", bytes)).errors.probe).toBe(message);
  });
});

describe("the signal of a recording", () => {
  test("gives the loudness, peak, brightness and silences of a tone", async () => {
    const { signal } = await stepsOf("a.wav", made("a.wav", [tone(12, "not(between(t,3,10))")]), "signal");
    expect(signal).toMatchObject({ silent: false, silences: [{ start: 3, end: 10 }], silent_seconds: 7 });
    expect(signal.true_peak_dbfs).toBeCloseTo(-6, 0);
    expect(signal.loudness_lufs).toBeCloseTo(-9.3, 0);
    expect(signal.centroid_hz).toBeCloseTo(1000, -2);
    expect(signal.flatness).toBeLessThan(0.05);
  });

  test("tells noise from a tone", async () => {
    const { signal } = await stepsOf("a.wav", made("a.wav", ["anoisesrc=d=2:r=16000"]), "signal");
    expect(signal.centroid_hz).toBeCloseTo(4000, -3);
    expect(signal.flatness).toBeGreaterThan(0.7);
  });

  test("says when it is silent throughout", async () => {
    const { signal } = await stepsOf("a.wav", made("a.wav", [tone(0.5, "0")]), "signal");
    expect(signal).toMatchObject({ silent: true, loudness_lufs: null, centroid_hz: null, silent_seconds: 0.5 });
  });

  test("leaves out only the true peak when it is as long as an audiobook", async () => {
    const source = await sourceOf("a.wav", made("a.wav", [tone(2)]));
    const found = await signalOf(source, { ...(await probe(source)), duration: 12 * 3600 });
    expect(found).toMatchObject({ silent: false, true_peak_dbfs: null, loudness_lufs: expect.closeTo(-9, 0) });
  });

  test("is null for a video with no sound track", async () => {
    expect((await stepsOf("clip.mp4", made("clip.mp4", [colours(1)]), "signal")).signal).toBeNull();
  });
});

describe("the previews", () => {
  test("of a sound are its waveform, at both sizes", async () => {
    const bytes = await made("a.wav", [tone(4, "gt(t,2)")]);
    const settings = { thumbnail_width: 150, hires_size: 600 };
    const { derived } = (await read("a.wav", bytes, { only: ["probe", "derived"], settings })).steps;
    const whiteness = async (left) => {
      const half = await sharp(derived[1].bytes).extract({ left, top: 30, width: 280, height: 40 }).toBuffer();
      return (await sharp(half).stats()).channels[0].mean;
    };
    expect(derived.map(({ width }) => width)).toEqual([150, 600]);
    expect([(await whiteness(0)) > 250, (await whiteness(320)) < 150]).toEqual([true, true]);
  });

  test.each(["mp4", "mkv", "avi", "ts"])("of a video in %s are a frame, never enlarged", async (format) => {
    const { derived } = await stepsOf(
      `clip.${format}`,
      made(`clip.${format}`, [colours(2, "640x360")], "-g 2"),
      "derived",
    );
    expect(derived.map(({ width }) => width)).toEqual([320, 640]);
    expect(await colourAt(derived[1].bytes)).toBe("red");
  });

  test("of a video with wide pixels have the shape that it plays in", async () => {
    const { derived } = await stepsOf("tape.mp4", made("tape.mp4", [colours(1, "120x120")], "-aspect 2:1"), "derived");
    expect(derived[1]).toMatchObject({ width: 120, height: 60 });
  });

  test("of a video from a phone held upright are upright", async () => {
    const bytes = await made("phone.mp4", [colours(1)]);
    // The track's matrix, for a quarter turn.
    const matrix = Int32Array.of(0, 65536, 0, -65536, 0);
    Buffer.from(matrix.buffer)
      .swap32()
      .copy(bytes, bytes.indexOf("tkhd") + 44);
    const { probe, derived } = await stepsOf("phone.mp4", bytes, "derived");
    expect([probe.streams[0], derived[1]]).toMatchObject(Array(2).fill({ width: 90, height: 160 }));
  });
});

describe("a video's scenes", () => {
  test.each([
    [5, [2.5]],
    [24, [4, 12, 20]],
    [160, [10, 30, 50, 70, 90, 110, 130, 150]],
  ])("in %d seconds are the middles of its stretches", (duration, moments) => {
    expect(sceneMoments({ duration, streams: [{ kind: "video", codec: "h264" }], tags: {} })).toEqual(moments);
  });

  test("are the frames at those moments, within a size", async () => {
    const video = await sourceOf("clip.mp4", made("clip.mp4", [colours(8)]));
    const frames = await Promise.all(sceneMoments(await probe(video)).map((moment) => sceneFrame(video, moment, 80)));
    expect(await Promise.all(frames.map((frame) => colourAt(frame)))).toEqual(["red", "green", "blue"]);
    expect(await sharp(frames[0]).metadata()).toMatchObject({ format: "jpeg", width: 80, height: 45 });
  });

  test("show the last picture where the sound outlasts it", async () => {
    const video = await sourceOf("talk.mp4", made("talk.mp4", [colours(1), tone(20)], "-g 1"));
    expect(await colourAt(await sceneFrame(video, 15, 80))).toBe("blue");
  });
});

describe("a recording's chunks", () => {
  test("cover all of it, however long", () => {
    const chunks = audioChunks({ duration: 36_000.5, streams: [{ kind: "audio", codec: "aac" }], tags: {} });
    expect(chunks.map(({ start }) => start)).toEqual(Array.from({ length: 121 }, (_, index) => 298 * index));
    expect(chunks.at(-1)).toEqual({ number: 121, start: 35_760, seconds: 298 });
  });

  test("are 16 kHz mono WAV files of their own stretch", async () => {
    const source = "aevalsrc='0.5*gte(t,200)|0.5*gte(t,200)':d=400:s=1000";
    const recording = await sourceOf("talk.flac", made("talk.flac", [source]));
    const files = await Promise.all(audioChunks(await probe(recording)).map((chunk) => chunkAsWav(recording, chunk)));
    const wavs = await Promise.all(files.map((file) => readFile(file)));
    const facts = (wav) => [
      wav.readUInt16LE(22),
      wav.readUInt32LE(24),
      wav.readUInt32LE(40),
      wav.readInt16LE(9000) > 0,
    ];
    expect(wavs.map(facts)).toEqual([
      [1, 16_000, 200 * 32_000, false],
      [1, 16_000, 200 * 32_000, true],
    ]);
  });
});

describe("ffmpeg", () => {
  const playlist = (link) => `#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n${link}\n#EXT-X-ENDLIST\n`;

  test.each([
    ["playlist", playlist("beside.mp3")],
    ["concat script", "ffconcat version 1.0\nfile beside.mp3\n"],
  ])("opens no other file that a %s names", async (_, text) => {
    await writeFile(join(folder, "beside.mp3"), await made("beside.mp3", [tone(1)]));
    await expect(probe(await sourceOf("clip.mp4", text))).rejects.toThrow(/playlist|cannot decode/);
  });

  test("asks no server for what a playlist names", async () => {
    let requests = 0;
    const server = createServer((_, response) => response.end(String(++requests))).listen(0, "127.0.0.1");
    await once(server, "listening");
    const source = await sourceOf("clip.mp4", playlist(`http://127.0.0.1:${Object(server.address()).port}/a.ts`));
    await expect(probe(source).finally(() => server.close())).rejects.toThrow(/playlist|cannot decode/);
    expect(requests).toBe(0);
  });

  test("is the one from ffmpeg-static when there is none on PATH", async () => {
    const { path } = await sourceOf("a.wav", made("a.wav", [tone(1)]));
    const script = `import { probe } from "./dist/analyzers/media/probe.js";
      console.log((await probe({ path: process.argv[1] })).duration);`;
    const env = { PATH: folder, FFMPEG_BIN: await which("ffmpeg") };
    expect((await execa(process.execPath, ["--input-type=module", "-e", script, path], { env })).stdout).toBe("1");
  });
});
