import { createServer } from "node:http";
import { expect, test } from "@jest/globals";
import { useRclone } from "../support/rclone.ts";
import { useHttps, useListening } from "../support/servers.ts";
import { sourceContract, walked, whyUnreachable } from "../support/source-contract.ts";
import { storeContract } from "../support/store-contract.ts";

const open = useRclone("webdav");
const listening = useListening();
const { before, environment } = useHttps();
const refused = { password: "not-the-password" };
const { service, connect } = sourceContract({ type: "webdav", open, overOnePage: 501, refused, environment });
storeContract("webdav", open, { service, connect });

const serving = async (handler) => `http://127.0.0.1:${await listening(createServer(handler))}`;

test("a walk goes on from the middle of a subfolder", async () => {
  const { write, settings } = await open();
  await write({ "a/1.txt": "x", "b/1.txt": "x", "b/2.txt": "x", "b.txt": "x", "c/d/1.txt": "x" });
  expect((await walked(connect(settings), { cursor: "b/1.txt" })).paths).toEqual(["b/2.txt", "c/d/1.txt"]);
});

test("a folder is not replaced by a file, nor a file by a folder", async () => {
  const { write, settings } = await open();
  await write({ "folder/a.txt": "alpha" });
  const store = connect({ ...settings, writable: true }).writable();
  for (const path of ["folder", "folder/a.txt/b.txt"]) {
    expect(await store.write(path, "tsconfig.json", { replace: true })).toBeUndefined();
  }
  expect((await walked(store)).paths).toEqual(["folder/a.txt"]);
});

test("size and time stand in for an ETag, and a folder that is forbidden is spared", async () => {
  const TIME = "Tue, 05 Mar 2024 09:30:00 GMT";
  const item = (href, props) => `<response><href>${href}</href><propstat><prop>${props}</prop></propstat></response>`;
  const listing = [
    ...["/", "/private/"].map((href) => item(href, "<resourcetype><collection/></resourcetype>")),
    item("/a.txt", `<getcontentlength>5</getcontentlength><getlastmodified>${TIME}</getlastmodified>`),
  ];
  const url = await serving(({ url }, response) =>
    response.writeHead(url === "/" ? 207 : 403).end(`<multistatus xmlns="DAV:">${listing.join("")}</multistatus>`),
  );
  expect(await walked(connect({ url }))).toMatchObject({
    pages: [{ entries: [{ path: "a.txt", version: `5:${TIME}` }], spared: ["private/"] }],
    problem: "Could not read private/.",
  });
});

test("a redirect passes the address check too", async () => {
  const { settings, count } = await open();
  const url = await serving((_request, response) => response.writeHead(307, { location: settings.url }).end());
  const source = connect({ ...settings, url }, { privateOrigins: [url] });
  expect([await whyUnreachable(source.check()), count(/PROPFIND/g)]).toEqual([expect.stringContaining("private"), 0]);
});

test("a walk that waits on a silent server ends with its signal", async () => {
  const stopping = new AbortController();
  const url = await serving(() => stopping.abort());
  expect(await whyUnreachable(connect({ url }).walk({}, stopping.signal).next())).toContain("no usable answer");
});

test("over https, the certificate must be for the host's name", async () => {
  const [api, { put, settings }] = await Promise.all([service.tenant(), open()]);
  await put({ one: "walrus" });
  const url = await before(settings.url);
  const unnamed = await api.attach("webdav", "unnamed", { ...settings, url: url.replace("localhost", "127.0.0.1") });
  expect(unnamed.problem).toContain("ERR_TLS_CERT_ALTNAME_INVALID");
  await api.attach("webdav", "named", { ...settings, url });
  expect(await api.sync("named")).toMatchObject({ status: "done", seen: 1 });
});
