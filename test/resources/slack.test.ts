import { describe, expect, test } from "@jest/globals";
import { slack } from "../../src/resources/slack/index.ts";
import { connected } from "../support/connections.ts";
import { startSlack } from "../support/slack-server.ts";
import { NEVER, walked, whyUnreachable } from "../support/source-contract.ts";
import { contentsOf, knowing, walkOn } from "../support/stand-in.ts";

async function workspace(settings = {}) {
  const server = await startSlack();
  const ts = server.post("first", { text: "Who has the keys?" });
  return { server, ts, ...connected(slack, { ...server.settings, ...settings }) };
}

describe("a Slack record", () => {
  test("holds a message with every page of its thread, and names each person once", async () => {
    const { server, source, ts } = await workspace();
    for (let n = 1; n <= 20; n++) server.post(`reply${n}`, { thread_ts: ts, user: "U2", text: `Not in drawer ${n}` });
    server.post("reply20", { subtype: "thread_broadcast" });
    server.post("joined", { subtype: "channel_join", text: "<@U2> has joined" });
    const replies = Array.from({ length: 20 }, (_, n) => `Omar Haddad, ${server.time()}:\nNot in drawer ${n + 1}`);
    expect((await walked(source)).entries.map(contentsOf)).toEqual([
      {
        ...{ title: "Who has the keys?", author: "Inès Moreau", date: server.time() },
        url: "https://harbour.slack.example/archives/C00GENERAL/p1709283600000001",
        ...{ text: ["Who has the keys?", ...replies].join("\n\n"), fields: { channel: "#general", replies: 20 } },
      },
    ]);
    expect(server.count(/users\.info/)).toBe(2);
  });

  test("reads as it does in Slack, with what an app or a person attached", async () => {
    const { server, source } = await workspace();
    server.post("first", {
      text: "<!here> <@U2>, <@U9>: see <#C1|pilots> &amp; <https://port.example/t|the tides> &lt;now&gt;",
      ...{ username: "Tide bot", attachments: [{ title: "High water", text: "06:40" }], files: [{ name: "may.pdf" }] },
    });
    expect(contentsOf((await walked(source)).entries[0])).toMatchObject({
      author: "Tide bot",
      text: "@here @Omar Haddad, @U9: see #pilots & the tides (https://port.example/t) <now>\nHigh water\n06:40\nFile: may.pdf",
    });
  });

  test("is found by its path, its link or the link to a reply, in a chosen channel", async () => {
    const { server, source, ts } = await workspace();
    const reply = server.post("reply", { thread_ts: ts, text: "I do." });
    const elsewhere = server.post("other", { channel: "C000PILOTS", text: "Private." });
    const [entry] = (await walked(source)).entries;
    const link = `https://harbour.slack.example/archives/C00GENERAL/p${reply.replace(".", "")}`;
    for (const given of [`C00GENERAL/${ts}`, contentsOf(entry).url, link, `${link}?thread_ts=${ts}&cid=C00GENERAL`]) {
      expect(await source.find(given)).toEqual(entry);
    }
    for (const given of [`C000PILOTS/${elsewhere}`, "C00GENERAL/1.000000", "keys"]) {
      expect(await source.find(given)).toBeUndefined();
    }
  });
});

describe("a walk of Slack", () => {
  test("reads the old thread that has a new reply, and no other", async () => {
    const { server, source, ts } = await workspace();
    server.post("quiet reply", { thread_ts: server.post("quiet", { text: "Lunch?" }), text: "Yes." });
    const { entries, since } = await walked(source);
    server.now += 400 * 86_400_000;
    server.post("late", { thread_ts: ts, text: "Found them." });
    const read = (await walkOn(source, { since, known: knowing(entries) })).entries.filter(({ content }) => content);
    expect(read.map(contentsOf)).toMatchObject([{ text: expect.stringMatching(/keys[^]*Found them\.$/) }]);
    expect(server.count(/replies/)).toBe(2);
  });

  test("goes on past a channel that it cannot read, names it, and is not complete", async () => {
    const { server, source, check } = await workspace({ channels: ["board", "C00GENERAL", "typo", "Pilots"] });
    server.post("other", { channel: "C000PILOTS", text: "Private." });
    const problem = "The app cannot read board, typo. Check the name, and invite the app.";
    const paths = [expect.stringMatching(/^C00GENERAL/), expect.stringMatching(/^C000PILOTS/)];
    expect(await walked(source)).toMatchObject({ paths, problem, complete: false });
    expect(await check(NEVER)).toBe(problem);
  });

  test("takes nothing for gone that the plan hides, or that is older than its days", async () => {
    const { server, source } = await workspace();
    const recent = connected(slack, { ...server.settings, days: 30 }).source;
    expect(await walked(recent)).toMatchObject({ paths: [], complete: false });
    server.isLimited = true;
    expect((await walked(source)).complete).toBe(false);
  });

  test("waits out a rate limit", async () => {
    const { server, source } = await workspace();
    server.next.push({ status: 429, headers: { "retry-after": "0" }, body: { ok: false, error: "ratelimited" } });
    expect((await walked(source)).paths).toHaveLength(1);
  });

  test("names the scope that its token lacks, and quotes nothing of a page that is not Slack's", async () => {
    const { server, source } = await workspace();
    server.readsUsers = false;
    expect(await whyUnreachable(walked(source))).toContain("(missing_scope). The token needs users:read.");
    server.next.push({ body: `<p>Unknown token ${server.settings.token}` });
    expect(await whyUnreachable(walked(source))).toBe(`${server.url} did not send what Slack's API sends.`);
  });
});
