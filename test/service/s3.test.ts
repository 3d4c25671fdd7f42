import { existsSync } from "node:fs";
import { readdir, utimes, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { basename, dirname, join } from "node:path";
import { beforeAll, describe, expect, test } from "@jest/globals";
import { useRclone } from "../support/rclone.ts";
import { useListening } from "../support/servers.ts";
import { runXixo, until } from "../support/service.ts";
import { sourceContract, walked } from "../support/source-contract.ts";
import { storeContract } from "../support/store-contract.ts";

const open = useRclone("s3");
const listening = useListening();
const refused = { secret_access_key: "not-the-secret-key" };
const { service, connect } = sourceContract({ type: "s3", open, overOnePage: 1001, refused });
storeContract("s3", open, { service, connect });

test("a prefix is a folder, and paths are given from there", async () => {
  const { write, settings } = await open();
  await write({ "scans/a.txt": "alpha", "scans/old/b.txt": "beta", "scans-other/c.txt": "gamma" });
  expect((await walked(connect({ ...settings, prefix: "/scans" }))).paths).toEqual(["a.txt", "old/b.txt"]);
});

test.each([
  ["412 PreconditionFailed", ["*"]],
  ["501 NotImplemented", ["*", undefined]],
])("a write asks that the key be free, and heeds %s", async (answer, expected) => {
  const [status, code] = answer.split(" ");
  const conditions = Array.of<unknown>();
  const server = createServer(({ method, headers }, response) => {
    if (method !== "PUT") return void response.writeHead(404).end();
    conditions.push(headers["if-none-match"]);
    if (headers["if-none-match"]) response.writeHead(Number(status)).write(`<Error><Code>${code}</Code></Error>`);
    response.end();
  });
  const endpoint = `http://127.0.0.1:${await listening(server)}`;
  const store = connect({ ...(await open()).settings, endpoint, writable: true }).writable();
  await store.write("a.json", "tsconfig.json", { replace: false });
  expect(conditions).toEqual(expected);
});

describe("with XIXO_S3_ORIGINS, and staging in a bucket", () => {
  let listed, staging, environment, early;
  const filesIn = async (folder) =>
    (await readdir(folder, { recursive: true, withFileTypes: true }))
      .filter((entry) => entry.isFile() && entry.name !== "staging.mark")
      .map(({ parentPath, name }) => join(parentPath, name));

  beforeAll(async () => {
    [listed, staging] = [await open(), await open()];
    const variables = Object.entries(staging.settings).map(([name, is]) => [`XIXO_STAGING_${name.toUpperCase()}`, is]);
    environment = {
      ...{ XIXO_ALLOW_PRIVATE_FETCH: "false", XIXO_S3_ORIGINS: listed.settings.endpoint },
      ...{ XIXO_STAGING_SERVICE: "s3", ...Object.fromEntries(variables) },
    };
    const api = await service.tenant();
    await api.attach("s3", "far", { ...listed.settings, writable: true }, { default_storage: true });
    listed.down();
    const upload = await api.upload("early.txt", "narwhal");
    await service.stop();
    listed.up();
    await service.start(environment);
    early = await api.outcome(upload);
  });

  test("a file that was staged on the disk moves along", () => {
    expect([early.analysis.status, early.text]).toEqual(["done", "narwhal"]);
  });

  test("only that origin is allowed, and only for S3", async () => {
    const api = await service.tenant();
    expect(await api.attach("s3", "listed", listed.settings)).toMatchObject({ problem: null });
    await expect(api.attach("s3", "other", staging.settings)).rejects.toThrow("address_refused");
    await expect(api.attach("webdav", "dav", { url: listed.settings.endpoint })).rejects.toThrow("address_refused");
  });

  test("an upload is refused while the bucket is down", async () => {
    const api = await service.tenant();
    staging.down();
    const { status, body } = await api.tryUpload("a.txt", "alpha").finally(staging.up);
    expect([status, body.error.code, await filesIn(join(service.folder, "staging"))]).toEqual([503, "unreachable", []]);
  });

  test("an accepted upload is in the bucket alone, outlives a restart and the sweep, and leaves once placed", async () => {
    const api = await service.tenant();
    await api.attach("s3", "far", { ...listed.settings, writable: true }, { default_storage: true });
    listed.down();
    const upload = await api.upload("a.txt", "walrus");
    await service.stop();
    const [staged, ...others] = await filesIn(staging.root);
    expect([others, await filesIn(join(service.folder, "staging"))]).toEqual([[], []]);

    const [abandoned, arriving] = ["abandoned", "arriving"].map((name) => join(dirname(staged), name));
    for (const file of [abandoned, arriving]) await writeFile(file, "cut off");
    for (const file of [abandoned, staged]) await utimes(file, 1e9, 1e9);
    await staging.refresh();
    listed.up();
    await service.start(environment);
    const { text, feed } = await api.outcome(upload);
    expect([text, feed.references[0].resource, String(await api.content(feed))]).toEqual(["walrus", "far", "walrus"]);
    await until(() => !existsSync(abandoned));
    expect((await filesIn(staging.root)).map((file) => basename(file))).toEqual(["arriving"]);
  });

  test("the service does not start without the bucket's keys", async () => {
    const run = runXixo({ ...environment, XIXO_DATA_DIR: service.folder, XIXO_STAGING_ACCESS_KEY_ID: "" });
    expect([await run.exited, run.stderr]).toEqual([1, expect.stringContaining("XIXO_STAGING_ACCESS_KEY_ID")]);
  });
});
