import { describe, expect, test } from "@jest/globals";
import sharp from "sharp";
import { aloneIn } from "../../src/catalog/alone.ts";
import { openCatalog } from "../../src/catalog/database.ts";
import { ALLOW_LOOPBACK, withBackend } from "../support/backends.ts";
import { ranIn } from "../support/client.ts";
import { useService } from "../support/service.ts";
import { startStandIn } from "../support/stand-in.ts";

const service = useService(ALLOW_LOOPBACK);
const ADDRESS = "12, Quai Malbert, Brest, Bretagne, France";

const picture = () => sharp({ create: { width: 120, height: 80, channels: 3, background: "teal" } }).jpeg();
const takenAt = (GPSLatitude) =>
  picture()
    .withExif({ IFD3: { GPSLatitudeRef: "N", GPSLatitude, GPSLongitudeRef: "W", GPSLongitude: "4/1 30/1 0/1" } })
    .toBuffer();
const ashore = () => takenAt("48/1 22/1 30/1");

/** Nominatim, which blocks a client that does not name itself or that asks twice in a second. */
async function withPlaces(api, settings = {}) {
  let last = -Infinity;
  const server = await startStandIn(({ query, headers }) => {
    const gap = performance.now() - last;
    last = performance.now();
    if (gap < 990 || !headers["user-agent"].startsWith("xixo")) return { status: 403 };
    return { body: query.lat === "48.37500" ? { display_name: ADDRESS } : { error: "Unable to geocode" } };
  });
  await api.attach("places", "map", { base_url: server.url, name_photos: true, ...settings });
  server.requests.length = 0;
  return server;
}

describe("a photo's place", () => {
  test("is searchable, is told to the summary, and is asked for once unless it is forced", async () => {
    const { api, machine } = await withBackend(service);
    const server = await withPlaces(api, { language: "fr" });
    const { analysis, feed, text } = await api.analyze("pier.jpg", await ashore());
    expect([analysis.steps.place.result.excerpt, text]).toEqual([ADDRESS, ADDRESS]);
    expect(await api.found("malbert")).toEqual(["pier.jpg"]);
    expect(machine.calls[0].prompt).toContain(`It was taken at: ${ADDRESS}`);

    const { analysis: again } = await api.again(feed);
    expect([again.steps.place.cached, ranIn(again)]).toEqual([true, []]);
    const query = { format: "jsonv2", lat: "48.37500", lon: "-4.50000", "accept-language": "fr" };
    expect(server.requests).toMatchObject([{ path: "/reverse", query }]);
    expect(ranIn((await api.again(feed, ["place"])).analysis)).toEqual(["caption", "place", "summary"]);
  });

  test("is not asked for until that is switched on, nor for a photo with no position", async () => {
    const api = await service.tenant();
    const server = await withPlaces(api, { name_photos: undefined });
    const { analysis, feed } = await api.analyze("pier.jpg", await ashore());
    expect([analysis.steps.place, server.requests]).toEqual([undefined, []]);

    await api.patch("/resources/map", { settings: { name_photos: true } });
    expect((await api.analyze("plain.jpg", await picture().toBuffer())).analysis.steps.place).toBeUndefined();
    expect(ranIn((await api.again(feed)).analysis)).toEqual(["place"]);
  });

  test("has an error while its server is away, and the analysis is done all the same", async () => {
    const api = await service.tenant();
    const server = await withPlaces(api);
    server.down();
    const { analysis, feed } = await api.analyze("pier.jpg", await ashore());
    const error = { kind: "unreachable", message: `${server.url} did not answer (ECONNREFUSED).` };
    expect(analysis).toMatchObject({ status: "done", steps: { place: { error } } });
    expect((await api.get("/resources/map")).problem).toBe(error.message);

    await server.up();
    expect((await api.again(feed)).text).toBe(ADDRESS);
    expect((await api.get("/resources/map")).problem).toBeNull();
  });

  test("is asked for within the rate limit by tenants that share a server, and is empty at sea", async () => {
    const [one, other] = await Promise.all([service.tenant(), service.tenant()]);
    const { url } = await withPlaces(one);
    await other.attach("places", "map", { base_url: `${url}/`, name_photos: true });
    const photos = [one.analyze("pier.jpg", await ashore()), other.analyze("sea.jpg", await takenAt("46/1 0/1 0/1"))];
    const steps = (await Promise.all(photos)).map(({ analysis }) => analysis.steps.place);
    expect(steps).toMatchObject([{ result: { excerpt: ADDRESS } }, { result: { excerpt: "" } }]);
  });
});

test("work that runs alone holds off another process's work of that name, and of no other", async () => {
  const catalogs = [openCatalog(service.databaseUrl), openCatalog(service.databaseUrl)];
  const [here, there] = catalogs.map(aloneIn);
  const { signal } = new AbortController();
  const ran = () => Promise.resolve("ran");
  await here("a", signal, async () => {
    await expect(there("a", AbortSignal.timeout(300), ran)).rejects.toThrow(/abort/);
    expect(await there("b", signal, ran)).toBe("ran");
  });
  expect(await there("a", signal, ran)).toBe("ran");
  await Promise.all(catalogs.map(({ asOwner }) => asOwner.destroy()));
});
