import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { text } from "node:stream/consumers";
import { afterAll, expect, test } from "@jest/globals";
import getPort from "get-port";
import { openEgress } from "../../src/net/egress.ts";
import { answer, networkOf, raw, useSite } from "../support/sites.ts";

const site = await useSite();
const failures = Array.of<string>();
const egress = await openEgress(networkOf(), (_, { message }) => failures.push(message));
afterAll(() => egress.close());

async function through(url, body?) {
  const sent = request(egress.url, {
    path: url,
    method: body ? "POST" : "GET",
    headers: { host: "as-given" },
    agent: false,
  });
  const [response] = (await once(sent.end(body), "response")) as [IncomingMessage];
  return { status: response.statusCode, cookies: response.headers["set-cookie"], body: await text(response) };
}

async function tunnel(authority, { url } = egress) {
  const [{ statusCode }, socket] = await once(request(url, { method: "CONNECT", path: authority }).end(), "connect");
  return { status: statusCode, socket };
}

test("a request and its reply pass through as they are", async () => {
  const echo = (response, incoming) => incoming.pipe(response.writeHead(201, { "set-cookie": ["a=1", "b=2"] }));
  const reply = await through(site.serve("/echo?q=1", echo, "public.test"), "posted");
  expect(reply).toEqual({ status: 201, cookies: ["a=1", "b=2"], body: "posted" });
  expect(site.requests.at(-1)).toMatchObject({ path: "/echo?q=1", host: "as-given" });
});

test("a tunnel carries bytes both ways", async () => {
  site.serve("/inside", answer("tunnelled"));
  const { status, socket } = await tunnel(`public.test:${site.port}`);
  socket.write("GET /inside HTTP/1.0\r\n\r\n");
  expect([status, await text(socket)]).toEqual([200, expect.stringMatching(/tunnelled$/)]);
});

test("a refused address or scheme gets 403", async () => {
  const replies = [
    await through(`${site.origin("private.test")}/secret`),
    await through("file:///secret"),
    await tunnel(`private.test:${site.port}`),
  ];
  expect([replies.map(({ status }) => status), site.hits("/secret")]).toEqual([[403, 403, 403], 0]);
});

test("a server that is down or makes no sense gets 502", async () => {
  const down = `public.test:${await getPort()}`;
  expect([(await through(`http://${down}/`)).status, (await tunnel(down)).status]).toEqual([502, 502]);
  expect(failures).toContain(`The connection to http://${down} failed (ECONNREFUSED).`);
  for (const reply of [
    "",
    "HTTP/1.1 099 Low\r\n\r\n",
    "HTTP/1.1 101 Go\r\nConnection: upgrade\r\nUpgrade: x\r\n\r\n",
  ]) {
    expect((await through(site.serve("/odd", raw(reply)))).status).toBe(502);
  }
});

test("closing the proxy closes its tunnels", async () => {
  const own = await openEgress(networkOf(), () => undefined);
  const { socket } = await tunnel(`public.test:${site.port}`, own);
  own.close();
  expect(await text(socket)).toBe("");
});
