import { text } from "node:stream/consumers";
import { describe, expect, test } from "@jest/globals";
import { Webhook } from "standardwebhooks";

import { READERS } from "../support/backends.ts";
import { clientFor } from "../support/client.ts";
import { composed } from "../support/mail.ts";
import { startModelServer } from "../support/model-server.ts";
import { until, useService } from "../support/service.ts";
import { answer, neverEnding, redirect, useSite } from "../support/sites.ts";

const [site, other, unlisted] = [await useSite(), await useSite(), await useSite()];
const machine = await startModelServer();
const allowed = [site.origin(), new URL(machine.url).origin];
const service = useService({ XIXO_PRIVATE_ORIGINS: [...allowed, other.origin()].join() });

const add = (api, conditions, actions, more = {}) => api.post("/rules", { name: "r", conditions, actions, ...more });
const ran = async (api, rule, what, body = {}) =>
  api.get(`/runs/${(await api.post(`/rules/${rule.id}/${what}`, body)).run_id}?wait=150`);
const tagsOf = async (api, { id }) => (await api.get(`/feeds/${id}`)).tags;
const deliveriesOf = async (api, { id }) => (await api.get(`/rules/${id}/deliveries`)).deliveries;

/** Waits until a rule's newest delivery is as described, and gives it. */
async function delivery(api, rule, holds) {
  await until(async () => (await deliveriesOf(api, rule)).slice(0, 1).some(holds));
  return (await deliveriesOf(api, rule))[0];
}
/** Every workflow's id ends in the instance's. */
const webhookOf = ({ id }, { workflow_id }) => `webhook-rule-${id}-${workflow_id.split("-").at(-1)}`;
const arrived = ({ status }) => status === "delivered";

/** A receiver that answers as its `respond` says at the time. */
function receiver(path, respond = answer("")) {
  const hook = { respond, calls: JSON.parse("[]"), url: "" };
  hook.url = site.serve(path, async (response, request) => {
    hook.calls.push({ headers: request.headers, body: await text(request) });
    hook.respond(response);
  });
  return hook;
}
const verified = (secret, { body, headers }) => new Webhook(secret).verify(body, headers);

/** Feeds that were read long ago. */
const backlog = (api, count) =>
  service.sql(
    `insert into feeds (tenant_id, type, key, path, mime, digest, size)
     select $1, 'xixo:file', n || '.txt', (array['even', 'odd'])[n % 2 + 1] || '/' || n || '.txt', 'text/plain', n, 1
     from generate_series(1, $2) as n`,
    api.id,
    count,
  );

describe("in an analysis", () => {
  test("rules run in order on the whole text, take back only their own edges, and cannot keep each other going", async () => {
    const api = await service.tenant();
    const home = await api.analyze("home.txt", "The flat.");
    expect(home.analysis.steps).not.toHaveProperty("rules");

    await add(api, { tag: "Due_Soon" }, { tags: ["bills"] });
    const conditions = { mime: "Text/*", path: "post/*.TXT", text: 'invoices "council tax"' };
    const first = await add(api, conditions, { tags: ["Bills", "mine"], connect: [home.feed.id] });
    const second = await add(api, { tag: "bills" }, { tags: ["due soon"] });
    await add(api, { text: "bills" }, { tags: ["not from a tag"] });
    await add(api, { text: "fill" }, { tags: ["not from half a word"] });
    await add(api, { mime: "*/*" }, { tags: ["disabled"] }, { enabled: false });

    const { analysis, feed } = await api.analyze("Post/a.txt", `An invoice. ${"filler ".repeat(2000)} Council tax.`);
    expect(analysis.steps.rules.result.matched).toEqual([
      { rule_id: first.id, name: "r", tags: ["bills", "mine"], connected: [home.feed.id], delivery_id: null },
      { rule_id: second.id, name: "r", tags: ["due soon"], connected: [], delivery_id: null },
    ]);
    expect([feed.tags, feed.details, await api.found("due soon")]).toEqual([
      ["bills", "due soon", "mine"],
      [],
      ["a.txt"],
    ]);

    await api.post(`/feeds/${feed.id}/tags`, { tags: ["mine"] });
    expect((await api.analyze("Post/a.txt", "An invoice from the council, with no tax.")).feed.tags).toEqual(["mine"]);
    expect((await api.get(`/feeds?connected_to=${home.feed.id}&type=file`)).total).toBe(0);
  });

  test("they reach attachments, and outlive a feed that they connect to", async () => {
    const api = await service.tenant();
    await backlog(api, 1);
    const [{ id }] = (await api.get("/feeds")).feeds;
    const rule = await add(api, { path: "*.txt" }, { tags: ["attached"], connect: [id] });
    await service.sql("delete from feeds where id = $1", id);
    const attachments = [{ filename: "a.txt", content: "Inside." }];
    const { feed } = await api.analyze("mail.eml", await composed({ text: "See it.", attachments }));
    expect([feed.tags, await tagsOf(api, feed.children[0])]).toEqual([[], ["attached"]]);
    expect((await api.get(`/rules/${rule.id}`)).actions).toEqual({ tags: ["attached"] });
  });

  test("a tenant's first rule reaches a file that is already waiting for its summary", async () => {
    const api = await service.tenant();
    await api.attach("openai-compatible", "models", { base_url: machine.url, models: READERS });
    const release = machine.hold();
    const opened = await api.upload("a.txt", "Pay by March.");
    await until(() => machine.calls.length > 0);
    await add(api, { kind: "LETTER", tag: "boats" }, { tags: ["harbour"] });
    await add(api, { kind: "invoice" }, { tags: ["no"] });
    release();
    expect((await api.outcome(opened)).feed.tags).toEqual(["boats", "harbour"]);
  });
});

test("a rule is applied to the catalog and withdrawn from it, with no analysis", async () => {
  const [api, neighbour] = [await service.tenant(), await service.tenant()];
  await Promise.all([backlog(api, 60), backlog(neighbour, 2)]);
  const tagged = async (client) => (await client.get("/feeds?tag=picked")).total;
  const rule = await add(api, { path: "odd/" }, { tags: ["picked"] });
  expect(await ran(api, rule, "apply")).toMatchObject({ kind: "apply", status: "done", seen: 60, changed: 30 });
  expect(await ran(api, rule, "apply")).toMatchObject({ seen: 60, changed: 0 });

  await api.patch(`/rules/${rule.id}`, { conditions: { path: "?.txt" } });
  expect([await tagged(api), await tagged(neighbour)]).toEqual([30, 0]);
  expect(await ran(api, rule, "apply")).toMatchObject({ changed: 25 + 4 });
  expect([(await api.found("picked")).length, await api.count("queued,running,done")]).toEqual([9, 0]);

  expect(await ran(api, rule, "withdraw")).toMatchObject({ status: "done", changed: 9 });
  expect([await tagged(api), await api.found("picked")]).toEqual([0, []]);
  expect((await api.call("POST", `/rules/${rule.id}/apply`)).body.error.code).toBe("rule_disabled");

  await api.patch(`/rules/${rule.id}`, { enabled: true });
  await ran(api, rule, "apply");
  await api.call("DELETE", `/rules/${rule.id}`);
  expect([await tagged(api), (await api.get("/rules")).rules]).toEqual([9, []]);
});

test("a rule that cannot work is refused with the reason, and only its own tenant sees one", async () => {
  const [api, neighbour] = [await service.tenant(), await service.tenant()];
  await backlog(neighbour, 1);
  const [theirs] = (await neighbour.get("/feeds")).feeds;
  for (const [changes, reason] of [
    [{ conditions: {} }, "needs a condition"],
    [{ conditions: { title: "a" } }, "title"],
    [{ conditions: { mime: "pdf" } }, "such as application/pdf"],
    [{ conditions: { text: "?!" } }, "from 1 to 30 words"],
    [{ conditions: { path: "{1..99}*" } }, "alternatives"],
    [{ actions: { tags: [] } }, "needs an action"],
    [{ actions: { tags: [" _"] } }, "from 1 to 100"],
    [{ actions: { connect: [theirs.id] } }, `no file, note or address ${theirs.id}`],
    [{ actions: { webhook: "not a URL" } }, "http and https"],
    [{ actions: { webhook: unlisted.origin() } }, "private or reserved"],
  ]) {
    const given = Object.assign({ name: "r", conditions: { tag: "a" }, actions: { tags: ["b"] } }, changes);
    const { status, body } = await api.call("POST", "/rules", given);
    expect([status, body.error.message]).toEqual([422, expect.stringContaining(reason as string)]);
  }
  expect((await api.get("/rules")).total).toBe(0);

  const { id } = await add(api, { tag: "a" }, { webhook: `${site.origin()}/hidden` });
  const scopes = ["xixo:catalog:read", "xixo:catalog:write"];
  const writer = clientFor(api.url, (await api.post("/tokens", { name: "writer", scopes })).token);
  const changing = ["PATCH ", "DELETE ", "POST /apply", "POST /withdraw", "POST /secret", "POST /deliveries/retry"];
  const statuses = (client, calls) =>
    Promise.all(
      calls.map(async (call) => (await client.call(...call.replace(" ", ` /rules/${id}`).split(" "))).status),
    );
  expect(new Set(await statuses(neighbour, [...changing, "GET ", "GET /deliveries"]))).toEqual(new Set([404]));
  expect(new Set(await statuses(writer, changing))).toEqual(new Set([403]));
  await expect(add(writer, { tag: "a" }, { webhook: site.origin() })).rejects.toThrow("xixo:resources:command");
  expect((await writer.get("/rules")).rules).toMatchObject([{ actions: { webhook: `${site.origin()}/…` } }]);
});

test("rules follow a tag that is given another name", async () => {
  const api = await service.tenant();
  await add(api, { tag: "bill" }, { tags: ["bill", "bills", "due"] });
  await add(api, { path: "bill" }, { tags: ["bill"] });
  await api.analyze("bill.txt", "A bill.");
  await api.patch("/tags/bill", { name: "bills" });
  expect((await api.get("/rules")).rules.map(({ conditions, actions }) => [conditions, actions.tags])).toEqual([
    [{ tag: "bills" }, ["bills", "due"]],
    [{ path: "bill" }, ["bills"]],
  ]);
});

describe("a webhook", () => {
  test("is signed, is called once for each version of the bytes, and keeps its URL and secret to itself", async () => {
    const api = await service.tenant();
    const hook = receiver("/signed?key=hush", neverEnding);
    const rule = await add(api, { text: "rent" }, { webhook: hook.url });
    await add(api, { text: "rent" }, { tags: ["später"] });
    const { analysis, feed } = await api.analyze("a.txt", "The rent.");
    const sent = await delivery(api, rule, arrived);
    expect(verified(rule.secret, hook.calls[0])).toMatchObject({
      type: "rule.matched",
      data: { rule: { id: rule.id }, feed: { id: feed.id, path: "a.txt", digest: feed.digest, tags: ["später"] } },
    });
    expect(hook.calls[0].headers["webhook-id"]).toBe(sent.message_id);
    expect((await api.again(feed)).analysis.steps.rules.result.matched[0].delivery_id).toBe(sent.id);
    expect(await ran(api, rule, "apply")).toMatchObject({ changed: 0 });

    const { secret } = await api.post(`/rules/${rule.id}/secret`);
    expect(await api.patch(`/rules/${rule.id}`, { actions: { webhook: hook.url } })).not.toHaveProperty("secret");
    await api.analyze("a.txt", "The new rent.");
    await delivery(api, rule, (newest) => newest.id !== sent.id && arrived(newest));
    expect([hook.calls.length, secret === rule.secret]).toEqual([2, false]);
    expect(verified(secret, hook.calls[1])).toEqual(verified(rule.secret, hook.calls[1]));

    const asText = (_, value) => (typeof value?.data === "string" ? atob(value.data) : value);
    const histories = [analysis.workflow_id, webhookOf(rule, analysis)].map(async (id) =>
      JSON.stringify(await service.temporal.workflow.getHandle(id).fetchHistory(), asText),
    );
    const rows = JSON.stringify(await service.sql("select * from rules"));
    const seen = [...(await Promise.all(histories)), rows, service.log()].join();
    expect(seen).toContain("ruleId");
    expect(seen).not.toMatch(/key=hush|whsec_/);
    expect(JSON.stringify(await api.get("/rules"))).not.toContain("whsec_");
  });

  test("follows no redirect, gives up after ten attempts, heeds a 429 and a 410, and can be sent again", async () => {
    const api = await service.tenant();
    const hook = receiver("/moved?key=hush", redirect(site.serve("/elsewhere", answer(""))));
    await backlog(api, 1);
    const rule = await add(api, { mime: "text/plain" }, { webhook: hook.url });
    expect(await ran(api, rule, "apply", { webhook: false })).toMatchObject({ changed: 0 });
    await ran(api, rule, "apply");
    const first = await delivery(api, rule, ({ attempts }) => attempts > 0);
    expect(first).toMatchObject({ status: "pending", error: `${site.origin()} answered with status 302.` });

    // The days pass, and Temporal has lost the workflow.
    await service.temporal.workflow.getHandle(webhookOf(rule, await ran(api, rule, "apply"))).terminate();
    await until(async () => {
      const last = "attempts = 9, due_at = now() - interval '1h' where id = $1 and status = 'pending' returning id";
      return (await service.sql(`update deliveries set ${last}`, first.id)).length === 0;
    });
    expect(await deliveriesOf(api, rule)).toMatchObject([{ status: "failed", attempts: 10, due_at: null }]);

    hook.respond = answer("", { "retry-after": "1800" }, 429);
    await api.post(`/rules/${rule.id}/deliveries/retry`);
    const { attempted_at } = await delivery(api, rule, ({ error }) => error.includes("429"));
    const [{ rests_until }] = await service.sql("select rests_until from rules where id = $1", rule.id);
    expect(rests_until - Date.parse(attempted_at)).toBeGreaterThanOrEqual(1_800_000);

    hook.respond = answer("", {}, 410);
    expect(await api.post(`/rules/${rule.id}/deliveries/retry`)).toEqual({ queued: 1 });
    await until(async () => (await api.get(`/rules/${rule.id}`)).webhook_gone);
    hook.respond = answer("");
    await api.post(`/rules/${rule.id}/deliveries/retry`);
    expect(await delivery(api, rule, arrived)).toMatchObject({ error: null });
    expect(new Set(hook.calls.map(({ headers }) => headers["webhook-id"]))).toEqual(new Set([first.message_id]));
    expect(site.hits("/elsewhere")).toBe(0);
  });

  test("that hangs holds up nothing else, and after a restart each message arrives or meets the address check", async () => {
    const api = await service.tenant();
    const [slow, quick] = [receiver("/slow", () => undefined), receiver("/quick")];
    await backlog(api, 30);
    const stuck = await add(api, { mime: "text/*" }, { webhook: slow.url });
    await ran(api, stuck, "apply");
    await until(() => slow.calls.length >= 4);
    const rule = await add(api, { path: "new" }, { webhook: quick.url });
    const banned = await add(api, { path: "new" }, { webhook: other.serve("/down", answer("", {}, 500)) });
    expect((await api.analyze("new.txt", "News.")).analysis.status).toBe("done");
    await delivery(api, rule, arrived);
    await delivery(api, banned, ({ attempts }) => attempts > 0);

    await service.stop();
    slow.respond = answer("");
    const hits = other.hits("/down");
    await service.start({ XIXO_PRIVATE_ORIGINS: allowed.join() });
    await api.post(`/rules/${banned.id}/deliveries/retry`);
    await until(async () => (await api.get(`/rules/${stuck.id}/deliveries?status=delivered`)).total === 31);
    expect(new Set(slow.calls.map(({ headers }) => headers["webhook-id"])).size).toBe(31);
    await delivery(api, banned, ({ error }) => error.includes("private or reserved"));
    expect(other.hits("/down")).toBe(hits);
  });
});
