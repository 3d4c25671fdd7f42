// What every resource type that syncs must do. A type's test file describes its server, and calls `sourceContract`.
/* eslint-disable jest/no-export -- It declares the tests of the files that call it. */
import { randomUUID } from "node:crypto";
import { mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "@jest/globals";
import type { Resource } from "../../src/catalog/resources.ts";
import { createVault } from "../../src/catalog/secrets.ts";
import { createNetwork, type Policy } from "../../src/net/network.ts";
import { createResources, RESOURCE_TYPES } from "../../src/resources/index.ts";
import { type Page, Unreachable } from "../../src/resources/source.ts";
import { settingsMarked } from "../../src/resources/type.ts";
import { settled } from "./folders.ts";
import { until, useService } from "./service.ts";

/** One empty source on a server that is running. Any of its functions may return a promise. */
export interface Fixture {
  settings: Record<string, unknown>;
  /** Adds items, or changes those that are there. Keys are one-word names, and values are the items' text. */
  put(items: Record<string, string>): unknown;
  remove?(name: string): unknown;
  /** Brings back what `remove` took. Without this, the item is `put` again. */
  restore?(name: string): unknown;
  down(): unknown;
  up(): unknown;
  /** A number that grows whenever an item's bytes are read. Leave it out if nothing can tell. */
  reads?(): unknown;
}

export interface Contract {
  type: string;
  /** It is given the tenant that will attach it, if one will. */
  open: (tenant?: { home: string }) => Fixture | Promise<Fixture>;
  /** So many items take more than one page. Leave it out if the source has no pages. */
  overOnePage?: number;
  /** Settings that the server refuses, such as a wrong password. */
  refused?: Record<string, unknown>;
  /** Each is true unless it is set to false: items change, deleted items are marked gone, and it is on a network. */
  has?: { changes?: boolean; deletions?: boolean; address?: boolean };
  /** The service's environment. */
  environment?: Record<string, string>;
}

export const NEVER = new AbortController().signal;

export const asTextFiles = (items) => Object.fromEntries(Object.keys(items).map((one) => [`${one}.txt`, items[one]]));

/** Gives a function that connects to a resource with no service in between. */
export function useConnections(type) {
  const dataDir = mkdtempSync(join(tmpdir(), "xixo-direct-"));
  const made = Array.of<ReturnType<typeof createResources>>();
  afterAll(() => {
    for (const resources of made) resources.close();
    return rm(dataDir, { recursive: true, force: true });
  });
  return (settings, policy: Policy = { allowPrivate: true }) => {
    const resources = createResources({ dataDir, vault: createVault(randomUUID()), network: createNetwork(policy) });
    const resource = { id: made.push(resources), tenant_id: 1, key: "direct", type, settings } as Resource;
    const connection = resources.connect(resource);
    const writable = () => resources.store(resource);
    return { ...resources.source(resource), check: () => connection.check(NEVER), writable, dataDir };
  };
}

/** A whole walk: its pages, the paths on them, and how it ended. */
export async function walked(source, from = {}) {
  const pages = Array.of<Page>();
  const walk = source.walk(JSON.parse(JSON.stringify(from)), NEVER);
  let next = await walk.next();
  for (; !next.done; next = await walk.next()) pages.push(next.value);
  const entries = pages.flatMap((page) => page.entries);
  return { pages, entries, paths: entries.map(({ path }) => path), ...next.value };
}

/** The message of the `Unreachable` that a call must end in. */
export async function whyUnreachable(calling) {
  const error = await calling.catch((thrown) => thrown);
  expect(error).toBeInstanceOf(Unreachable);
  return error.message;
}

/** Declares the tests, and returns the service and the way to connect for the type's own. */
export function sourceContract({ type, open, overOnePage = 0, refused, has = {}, environment }: Contract) {
  const service = useService({ XIXO_ALLOW_PRIVATE_FETCH: "true", ...environment });
  const connect = useConnections(type);
  const secrets = RESOURCE_TYPES.filter((one) => one.type === type).flatMap((one) => settingsMarked(one, "secret"));

  function expectNoSecret(said, ...allSettings) {
    const values = allSettings.flatMap((settings) => secrets.flatMap((name) => settings[name] ?? []));
    expect(values.filter((value) => (JSON.stringify(said) + service.log()).includes(value))).toEqual([]);
  }

  async function synced(items) {
    const api = await service.tenant();
    const fixture = await open(api);
    await fixture.put(items);
    await api.attach(type, "source", fixture.settings);
    async function sync() {
      const run = await api.sync("source");
      await settled(api);
      return run;
    }
    const feeds = async () => (await api.get("/feeds?resource=source")).feeds;
    const gone = async () => (await feeds()).filter(({ references }) => references[0].gone).map(({ id }) => id);
    const idsFor = async (word) => (await api.get(`/search?q=${word}`)).results.map(({ feed_id }) => feed_id);
    const analyses = async () => (await api.get("/analyses")).total;
    return { api, fixture, sync, feeds, gone, idsFor, analyses, run: await sync() };
  }

  describe(`${type} as a source`, () => {
    test("makes every item a searchable feed, reads nothing again, and then only what is new", async () => {
      const { api, fixture, run, sync, feeds, idsFor, analyses } = await synced({ one: "walrus", two: "pelican" });
      expect(run).toMatchObject({ status: "done", error: null, changed: 2 });
      const found = [...(await idsFor("walrus")), ...(await idsFor("pelican"))];
      expect(found.sort()).toEqual((await feeds()).map(({ id }) => id).sort());
      expect([found.length, await api.count("done")]).toEqual([2, 2]);

      const reads = await fixture.reads?.();
      expect(await sync()).toMatchObject({ status: "done", changed: 0, gone: 0 });
      expect([await analyses(), await fixture.reads?.()]).toEqual([2, reads]);

      await fixture.put({ three: "narwhal" });
      expect(await sync()).toMatchObject({ status: "done", changed: 1, gone: 0 });
      expect([await analyses(), (await idsFor("narwhal")).length]).toEqual([3, 1]);
      expect(fixture.reads && (await fixture.reads()) === reads).toBeFalsy();
    });

    if (has.changes !== false) {
      test("analyzes the one item that has changed, as the same feed", async () => {
        const { fixture, sync, idsFor, analyses } = await synced({ one: "walrus", two: "pelican" });
        const ids = await idsFor("walrus");
        await fixture.put({ one: "porcupine" });
        expect(await sync()).toMatchObject({ status: "done", changed: 1, gone: 0 });
        expect([await idsFor("walrus"), await idsFor("porcupine"), await analyses()]).toEqual([[], ids, 3]);
      });
    }

    if (has.deletions !== false) {
      test("marks a deleted item gone until it returns", async () => {
        const { fixture, sync, feeds, gone, idsFor } = await synced({ one: "walrus", two: "pelican" });
        const ids = await idsFor("walrus");
        await fixture.remove?.("one");
        expect(await sync()).toMatchObject({ status: "done", changed: 0, gone: 1 });
        expect(await gone()).toEqual(ids);

        await (fixture.restore ? fixture.restore("one") : fixture.put({ one: "walrus" }));
        await sync();
        expect([await gone(), await idsFor("walrus"), (await feeds()).length]).toEqual([[], ids, 2]);
      });
    }

    test("marks nothing gone while it is down, says what is wrong, and carries on when it is back", async () => {
      const { api, fixture, gone } = await synced({ one: "walrus" });
      await fixture.down();
      const { run_id } = await api.post("/resources/source/sync");
      await until(async () => (await api.get("/resources/source")).problem);
      expectNoSecret([await api.get("/resources/source"), await api.get(`/runs/${run_id}`)], fixture.settings);
      expect(await gone()).toEqual([]);

      await fixture.up();
      expect(await api.get(`/runs/${run_id}?wait=100`)).toMatchObject({ status: "done", gone: 0 });
      expect((await api.get("/resources/source")).problem).toBeNull();
    });

    if (refused) {
      test("takes a refused password for an outage, and gives no secret away", async () => {
        const api = await service.tenant();
        const fixture = await open(api);
        await fixture.put({ one: "walrus" });
        const { paths } = await walked(connect(fixture.settings));
        const wrong = { ...fixture.settings, ...refused };
        const resource = await api.attach(type, "source", wrong);
        expect(resource.problem).toMatch(/refused|40[13]/);

        const calls = [walked(connect(wrong)), connect(wrong).find(paths[0])];
        expectNoSecret([resource, await Promise.all(calls.map(whyUnreachable))], fixture.settings, wrong);
      });
    }

    if (overOnePage > 0) {
      test("lists more than a page, and goes on from a page's cursor", async () => {
        const fixture = await open();
        await fixture.put(Object.fromEntries(Array.from({ length: overOnePage }, (_, n) => [`item${n}`, `text ${n}`])));
        const { pages, paths } = await walked(connect(fixture.settings));
        expect([paths.length, new Set(paths).size]).toEqual([overOnePage, overOnePage]);

        const first = pages.find(({ entries }) => entries.length > 0);
        expect(first.entries.length).toBeLessThan(overOnePage);
        const rest = await walked(connect(fixture.settings), { cursor: first.cursor });
        expect(rest.paths).toEqual(paths.slice(first.entries.length));
      });
    }

    if (has.address !== false) {
      test("is refused at a private address that is not allowed", async () => {
        const source = connect((await open()).settings, {});
        expect(await whyUnreachable(source.check())).toContain("private or reserved address");
        expect(await whyUnreachable(walked(source))).toContain("private or reserved address");
      });
    }
  });

  return { service, connect };
}
