// What a store on a server must do, beyond what every source does.
/* eslint-disable jest/no-export -- It declares the tests of the files that call it. */
import { randomBytes } from "node:crypto";
import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { describe, expect, test } from "@jest/globals";
import { resolve } from "./servers.ts";
import { walked, whyUnreachable } from "./source-contract.ts";

export function storeContract(type, open, { service, connect }) {
  describe(`${type} as a store`, () => {
    test("takes uploads only when writable, beside a stranger's file, and a sync knows them again", async () => {
      const [api, { root, write, settings }] = await Promise.all([service.tenant(), open()]);
      await write({ "Küche/a b.txt": "a stranger's" });
      await api.attach(type, "far", settings);
      expect((await api.call("PATCH", "/resources/far", JSON.stringify({ default_storage: true }))).status).toBe(422);
      await api.patch("/resources/far", { settings: { writable: true }, default_storage: true });

      const { feed } = await api.analyze("Küche/a b.txt", "first");
      const path = `Küche/a b-${feed.id}.txt`;
      expect(feed.references).toMatchObject([{ resource: "far", path }]);
      const { feed: replaced } = await api.analyze("Küche/a b.txt", "second");
      const stored = await Promise.all([path, "Küche/a b.txt"].map((one) => readFile(join(root, one), "utf8")));
      expect([...stored, String(await api.content(replaced))]).toEqual(["second", "a stranger's", "second"]);
      expect(await api.sync("far")).toMatchObject({ seen: 2, changed: 1 });
    });

    test("writes empty and large files whole, under odd names, and replaces one only when asked", async () => {
      const { root, settings } = await open();
      const { writable, dataDir } = connect({ ...settings, writable: true });
      const [store, file, path] = [writable(), join(dataDir, "file"), "new/deep/50% + #1?&ü.bin"];
      await writeFile(file, "");
      const first = await store.write(path, file, { replace: false });
      expect((await walked(store)).entries).toEqual([{ path, version: first }]);

      const large = randomBytes(6 * 1024 * 1024);
      await writeFile(file, large);
      expect(await store.write(path, file, { replace: false })).toBeUndefined();
      expect(await buffer(await store.read(path))).toHaveLength(0);
      const second = await store.write(path, file, { replace: true });
      expect([second === first, await store.find(path)]).toEqual([false, { path, version: second }]);
      expect(large.equals(await buffer(await store.read(path)))).toBe(true);
      expect(await readdir(join(root, "new/deep"))).toEqual(["50% + #1?&ü.bin"]);

      await store.remove(path);
      expect(await store.find(path)).toBeUndefined();
    });

    test("leaves clutter out, finds nothing outside itself, and takes its own absence for an outage", async () => {
      const { write, erase, settings } = await open();
      await write({ "a.txt": "alpha", ".git/config": "x", "b/Thumbs.db": "x" });
      const source = connect(settings);
      expect((await walked(source)).paths).toEqual(["a.txt"]);
      expect([await source.find("b/../a.txt"), await source.find("c.txt")]).toEqual([undefined, undefined]);

      await erase(".");
      expect(await whyUnreachable(source.find("a.txt"))).toMatch(/NoSuchBucket|no folder/);
    });

    test("connects to the address that was checked", async () => {
      const { put, settings, port } = await open();
      await put({ one: "walrus" });
      const named = JSON.parse(JSON.stringify(settings).replace("127.0.0.1", "store.test"));
      const source = connect(named, { resolve, privateOrigins: [`http://store.test:${port}`] });
      expect((await walked(source)).paths).toEqual(["one.txt"]);
    });
  });
}
