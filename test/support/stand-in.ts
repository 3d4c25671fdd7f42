// A server on loopback for a stand-in to answer from. It has a clock of its own, and ends with its test file.
import { once } from "node:events";
import { createServer, type Server } from "node:http";
import { text } from "node:stream/consumers";
import { afterAll } from "@jest/globals";
import getPort from "get-port";

const servers = Array.of<Server>();
afterAll(() => servers.forEach((server) => server.close().closeAllConnections()));

/** `answer` returns a status, headers and a body, or a function that takes over the response. */
export async function startStandIn(answer) {
  const port = await getPort();
  const server = createServer((request, response) => void serve(request, response));
  const standIn = {
    url: `http://127.0.0.1:${port}`,
    requests: JSON.parse("[]"),
    /** Replies that go out in turn, ahead of `answer`. */
    next: JSON.parse("[]"),
    now: Date.parse("2024-03-01T09:00:00Z"),
    time: () => new Date(standIn.now).toISOString().replace(".000", ""),
    /** Lets ten minutes pass. */
    later: () => (standIn.now += 600_000),
    count: (pattern) => standIn.requests.filter(({ path }) => pattern.test(path)).length,
    up: () => once(server.listen(port, "127.0.0.1"), "listening"),
    down: () => server.close().closeAllConnections(),
  };

  async function serve(incoming, response) {
    const { pathname: path, searchParams } = new URL(incoming.url, standIn.url);
    const { method, headers } = incoming;
    const request = { method, path, headers, query: Object.fromEntries(searchParams), body: await text(incoming) };
    standIn.requests.push(request);
    const reply = standIn.next.shift() ?? (await answer(request));
    if (typeof reply === "function") return reply(response);
    const isJson = typeof reply.body === "object" && !Buffer.isBuffer(reply.body);
    const usual = { date: new Date(standIn.now).toUTCString(), ...(isJson && { "content-type": "application/json" }) };
    response.writeHead(reply.status ?? 200, { ...usual, ...reply.headers });
    response.end(isJson ? JSON.stringify(reply.body) : reply.body);
  }

  servers.push(server);
  await standIn.up();
  return standIn;
}

export const contentsOf = ({ content }) => JSON.parse(String(content));

/** What the catalog would say that it knows, after a walk that gave these entries. */
export const knowing = (entries) => () => Promise.resolve(new Map(entries.map(({ path, version }) => [path, version])));

/** Walks to the end, asking `known` as a sync does, and calls `between` after each page. */
export async function walkOn(source, from, between?) {
  const entries = JSON.parse("[]");
  const walk = source.walk(from, new AbortController().signal);
  for (let next = await walk.next(); ; next = await walk.next()) {
    if (next.done) return { entries, paths: entries.map(({ path }) => path), ...next.value };
    entries.push(...next.value.entries);
    between?.();
  }
}
