import { describe, expect, test } from "@jest/globals";
import { github } from "../../src/resources/github/index.ts";
import { connected } from "../support/connections.ts";
import { startGithub } from "../support/github-server.ts";
import { NEVER, walked, whyUnreachable } from "../support/source-contract.ts";
import { contentsOf, knowing, startStandIn, walkOn } from "../support/stand-in.ts";

async function repository(issues, settings = {}) {
  const server = await startGithub();
  server.put(issues);
  return { server, ...connected(github, { ...server.settings, ...settings }) };
}

describe("a GitHub record", () => {
  test("holds a closed issue with its labels and every page of its comments", async () => {
    const { server, source } = await repository({ Leak: "Water in the bilge." });
    server.save("Leak", { state: "closed", labels: [{ name: "bug" }], assignees: [{ login: "omar" }], user: null });
    for (let n = 1; n <= 101; n++) server.remark("Leak", "issues/comments", { body: `Bucket ${n}` });
    const [entry] = (await walked(source)).entries;
    const { text, ...head } = contentsOf(entry);
    expect([entry.path, entry.title]).toEqual(["harbour/tides#1", "Leak"]);
    expect(head).toMatchObject({ author: "ghost", fields: { state: "closed", labels: ["bug"], assignees: ["omar"] } });
    expect(text).toMatch(/^Water in the bilge\.\n\nomar, 2024-03-01T09:10:00Z:\nBucket 1\n[^]*\nBucket 101$/);
  });

  test("holds a pull request with its reviews, but not one that is unsent", async () => {
    const { server, source } = await repository({ Pump: "Adds a pump." });
    server.save("Pump", { state: "closed", pull_request: { merged_at: server.time() } });
    server.remark("Pump", "pulls/reviews", { state: "CHANGES_REQUESTED", body: "" });
    server.remark("Pump", "pulls/reviews", { state: "PENDING", body: "A draft" });
    server.remark("Pump", "pulls/comments", { path: "pump.c", body: "Off by one." });
    expect(contentsOf(await source.find("1"))).toMatchObject({
      fields: { kind: "pull request", state: "merged" },
      text: `Adds a pump.\n\nomar, ${server.time()}, changes requested\n\nomar, ${server.time()}, on pump.c:\nOff by one.`,
    });
  });

  test("is found by its path, its number or its link, and only in its own repository", async () => {
    const { server, source } = await repository({ Leak: "Water.", Spam: "Buy." });
    const [entry] = (await walked(source)).entries;
    const link = "https://git.example/Harbour/Tides";
    for (const given of [entry.path, "#1", `${link}/issues/1#issuecomment-9`, `${link}/pull/1/files`]) {
      expect(await source.find(given)).toEqual(entry);
    }
    server.remove("Spam");
    for (const given of ["2", "3", "harbour/other#1", "../1"]) expect(await source.find(given)).toBeUndefined();
  });

  test("is not taken for absent when its repository is hidden", async () => {
    const { source } = await repository({}, { repository: "harbour/secret" });
    expect(await whyUnreachable(source.find("1"))).toContain("the token may not see it");
  });
});

describe("a walk of a repository", () => {
  test("asks only for what changed, by GitHub's clock", async () => {
    const { server, source } = await repository({ Leak: "Water.", Rust: "Brown." });
    const first = await walked(source);
    server.remark("Rust", "issues/comments", { body: "Painted." });
    const second = await walked(source, { since: first.since });
    expect([first.complete, second.complete, second.paths]).toEqual([true, false, ["harbour/tides#2"]]);
  });

  test("lists everything once a day, which shows deletions, and reads no comments that it has", async () => {
    const { server, source } = await repository({ Leak: "Water.", Spam: "Buy." });
    server.remark("Leak", "issues/comments", { body: "Fixed." });
    const { since, entries } = await walked(source);
    server.remove("Spam");
    const dayOld = { ...since, listedAt: Date.now() - 25 * 3_600_000 };
    const { complete, paths } = await walkOn(source, { since: dayOld, known: knowing(entries) });
    expect([complete, paths, server.count(/comments$/)]).toEqual([true, ["harbour/tides#1"], 1]);
  });

  test("does not send the token to the origin that a paging link names", async () => {
    const { server, source } = await repository(Object.fromEntries(Array.from({ length: 101 }, (_, n) => [n, "x"])));
    const other = await startStandIn(() => ({ body: [] }));
    server.linkOrigin = other.url;
    expect([(await walked(source)).paths.length, other.requests]).toEqual([101, []]);
  });

  test("waits out the primary and the secondary rate limit", async () => {
    const { server, source } = await repository({ Leak: "Water." });
    server.next.push(
      { status: 403, headers: { "x-ratelimit-remaining": "0", "x-ratelimit-reset": server.now / 1000 } },
      { status: 403, headers: { "retry-after": "0" } },
    );
    expect([(await walked(source)).paths, server.requests.length]).toEqual([["harbour/tides#1"], 3]);
  });

  test("does not blame GitHub for a failure of the catalog", async () => {
    const { source } = await repository({ Leak: "Water." });
    const away = new Error("Postgres is away.");
    await expect(walkOn(source, { known: () => Promise.reject(away) })).rejects.toBe(away);
  });
});

test.each([
  [{ status: 403, body: { message: "You have exceeded a secondary rate limit." } }, "for 60 s more"],
  [{ status: 403, body: { message: "Resource not accessible by personal access token" } }, "The token needs to read"],
  [{ headers: { "content-type": "text/html" }, body: "<p>Sign in" }, "did not send what GitHub's API sends"],
])("a check of GitHub says what is wrong (%#)", async (reply, why) => {
  const { server, check } = await repository({});
  server.next.push(reply);
  expect(await whyUnreachable(check(NEVER))).toContain(why);
});
