import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { sql } from "kysely";
import { isPassing, openCatalog } from "../../src/catalog/database.ts";
import { useService } from "../support/service.ts";

const service = useService();
let catalog;
beforeAll(() => void (catalog = openCatalog(service.databaseUrl)));
afterAll(() => catalog.asOwner.destroy());

const addTag = (key) => sql`insert into feeds (type, key) values ('xixo:tag', ${key})`;
const tagsOf = ({ id }) =>
  catalog.routinely(id, async (tx) => (await tx.send(sql`select key from feeds order by id`)).map(({ key }) => key));

test("statements that nobody waits for run in order, before the commit", async () => {
  const api = await service.tenant();
  await catalog.asTenant(api.id, (tx) => {
    for (const key of ["one", "two", "three"]) void tx.send(addTag(key));
  });
  expect(await tagsOf(api)).toEqual(["one", "two", "three"]);
});

test.each([
  ["at the commit", () => undefined],
  ["at the next statement", (tx) => tx.selectFrom("feeds").select("id").execute()],
])("one that fails undoes its transaction, and gives its own error %s", async (_, next) => {
  const api = await service.tenant();
  const failing = catalog.routinely(api.id, async (tx) => {
    for (const key of ["twice", "twice", "later"]) void tx.send(addTag(key));
    await next(tx);
  });
  await expect(failing).rejects.toMatchObject({ code: "23505" });
  expect(await tagsOf(api)).toEqual([]);
});

test("a transaction that has ended runs nothing more", async () => {
  const api = await service.tenant();
  const ended = await catalog.asTenant(api.id, (tx) => tx);
  await expect(ended.selectFrom("tenants").selectAll().execute()).rejects.toThrow("The transaction has ended.");
});

test("a plan that was kept for one tenant shows the next only its own rows", async () => {
  const tenants = [await service.tenant(), await service.tenant()];
  for (const { id } of tenants) await catalog.asTenant(id, (tx) => tx.send(addTag(`of ${id}`)));
  for (let round = 0; round < 10; round++) {
    for (const api of tenants) expect(await tagsOf(api)).toEqual([`of ${api.id}`]);
  }
});

test("a kept plan that a migration has outdated fails in a way that is tried again, and then works", async () => {
  const api = await service.tenant();
  const own = openCatalog(service.databaseUrl);
  const readGates = () => own.routinely(api.id, (tx) => tx.send(sql`select * from gates where gate = ${"sync"}`));
  await readGates();
  await service.sql("alter table gates add column note text");
  expect(await readGates().catch(isPassing)).toBe(true);
  expect(await readGates()).toEqual([]);
  await own.asOwner.destroy();
});
