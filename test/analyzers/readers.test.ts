import { readFile, rm } from "node:fs/promises";
import { afterAll, expect, test } from "@jest/globals";
import { execa } from "execa";
import { startReaders } from "../../src/analyzers/readers/pool.ts";
import { folder, inputFor } from "../support/reading.ts";

const { signal } = new AbortController();
const readers = startReaders({ folder, seconds: 8 });
afterAll(() => readers.close());

const text = async (input) => readers.run({ step: "text", input }, { signal });

/** A file that is a named pipe, so that its reader blocks, or gets whatever is written to it. */
async function pipeInput() {
  const input = await inputFor("pipe.xixo.json", "{}");
  await rm(input.path);
  await execa`mkfifo ${input.path}`;
  return input;
}

test("a reader that hangs fails its own step, and the others go on", async () => {
  const hung = text(await pipeInput()).catch((error: unknown) => error);
  expect(await text(await inputFor("a.txt", "meanwhile"))).toMatchObject({ excerpt: "meanwhile" });
  expect(await hung).toMatchObject({ message: "Reading took more than 8 seconds." });
  expect(await text(await inputFor("b.txt", "afterwards"))).toMatchObject({ excerpt: "afterwards" });
});

test("a reader that runs out of memory fails its own step, and the others go on", async () => {
  const small = startReaders({ folder, heapMb: 48 });
  const input = await inputFor("big.xixo.json", `{"title": [${"[0],".repeat(4_000_000)}0]}`);
  await expect(small.run({ step: "text", input }, { signal })).rejects.toThrow("ran out of memory");
  const next = await inputFor("a.txt", "afterwards");
  await small.run({ step: "text", input: next }, { signal }).finally(() => small.close());
  expect(await readFile(`${next.scratch}/sections.jsonl`, "utf8")).toContain("afterwards");
});
