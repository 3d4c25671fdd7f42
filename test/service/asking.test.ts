import { describe, expect, test } from "@jest/globals";
import { ALLOW_LOOPBACK, withBackend } from "../support/backends.ts";
import { clientFor } from "../support/client.ts";
import { failure, toolCall } from "../support/model-server.ts";
import { until, useService } from "../support/service.ts";
import { settled } from "../support/folders.ts";
import { startStandIn } from "../support/stand-in.ts";

const service = useService({ ...ALLOW_LOOPBACK, XIXO_EDGE_WAIT_SECONDS: "1" });

const TITLED = JSON.stringify({ title: "Mooring fees", summary: "What the berth costs." });
const isTitling = ({ prompt }) => prompt.startsWith("You title");
const resultsIn = ({ body }) =>
  body.messages.filter(({ role }) => role === "tool").map(({ content }) => JSON.parse(content));
const toolsIn = ({ body }) => (body.tools ?? []).map((tool) => tool.function.name);

/** A tenant with these files, whose model then says each of a script's turns in order. */
async function withFiles(files, settings = {}) {
  const { api, machine } = await withBackend(service, { models: { transcription: "ears" } });
  const ids = await Promise.all(Object.keys(files).map(async (path) => (await api.analyze(path, files[path])).feed.id));
  await api.patch("/resources/models", { settings: { models: { agent: "large" }, ...settings } });
  return {
    ...{ api, machine, ids },
    turns: () => machine.calls.filter((call) => !isTitling(call)),
    script: (...turns) => {
      machine.calls.length = 0;
      machine.answer = (call) => {
        const turn = isTitling(call) ? TITLED : turns.shift();
        return turn instanceof Function ? turn(call) : turn;
      };
    },
    ask: async (question, feed_id?) => {
      const opened = await api.post("/asks", { question, feed_id });
      return { ...opened, ...(await api.get(`/asks/${opened.feed_id}?wait=100`)).exchanges.at(-1) };
    },
  };
}

describe("a question", () => {
  test("is refused without a model, with the way to attach one", async () => {
    const { status, body } = await (await service.tenant()).call("POST", "/asks", { question: "Why?" });
    expect([status, body.error.code]).toEqual([422, "no_backend"]);
    expect(body.error.message).toContain("XIXO_MODEL_URL");
  });

  test("is answered from evidence before its note has a title, and a follow-up continues the note", async () => {
    const filler = "The tide came in and went out again. ".repeat(400);
    const { api, ids, machine, script, turns, ask } = await withFiles({
      "letters/harbour.txt": `${filler}The mooring fee is 1,250.00 crowns, due on 2031-03-05. ${filler}`,
      "recipes/bread.txt": "Flour, water and salt.",
    });
    const said = `The quoted fee is 1250 crowns [feed ${ids[0]}].`;
    script(said.replace("].", `, feed ${ids[1]}].`), `On 5 March 2031 (Feed ${ids[0]}).`, "I did not find it.", "No.");
    const titling = new AbortController();
    const scripted = machine.answer;
    machine.answer = (call) =>
      isTitling(call) ? until(() => titling.signal.aborted).then(() => TITLED) : scripted(call);

    const first = await ask("How much is the mooring fee, please?");
    const drew_on = [{ feed_id: ids[0], title: "harbour.txt" }];
    expect(first).toMatchObject({ status: "done", answer: said, drew_on, source: "catalog", unverified: [] });
    expect(turns()[0].prompt).toContain("The mooring fee is 1,250.00 crowns");
    expect(turns()[0].prompt).not.toContain("Flour");
    expect(toolsIn(turns()[0])).toEqual(["look"]);
    const { analysis, feed, text } = await api.outcome(first);
    expect(analysis).toMatchObject({
      cause: "ask",
      steps: { answer: { result: { said } }, drew_on: { result: drew_on } },
    });
    expect(feed).toMatchObject({ type: "xixo:note", title: "How much is the mooring fee, please?", references: [] });
    expect(text).toBe(`Q: How much is the mooring fee, please?\n\nA: ${said}`);

    titling.abort();
    await until(async () => (await api.get(`/feeds/${feed.id}`)).title === "Mooring fees");
    expect(await api.get(`/feeds/${feed.id}`)).toMatchObject({ summary: "What the berth costs." });
    expect((await api.get(`/feeds?connected_to=${feed.id}`)).feeds).toMatchObject([{ id: ids[0] }]);

    expect((await ask("And by when?", feed.id)).answer).toBe(`On 5 March 2031 [feed ${ids[0]}].`);
    expect(turns()[1].prompt).toContain(`A: ${said}`);
    expect(await api.get(`/feeds/${feed.id}/text`)).toContain(`${said}\n\nQ: And by when?`);
    expect(await api.found("quoted")).toEqual([feed.key]);

    const other = await ask("What was quoted for mooring?");
    expect(turns()[2].prompt).not.toContain("The quoted fee");
    const again = await api.again({ id: other.feed_id });
    expect([again.analysis.cause, again.text]).toEqual(["ask", "Q: What was quoted for mooring?\n\nA: No."]);
    expect((await api.get("/asks")).asks).toMatchObject([{ feed_id: other.feed_id }, { feed_id: feed.id }]);
    expect((await api.call("POST", "/asks", { question: "Hm?", feed_id: ids[0] })).body.error.code).toBe("not_asked");
  });

  test("finds its evidence by meaning too, and is answered by a model that takes no tools", async () => {
    const models = { smart: "large", embedding: "small" };
    const { api, machine, ids, ask } = await withFiles(
      { "a.txt": "Car repair", "b.txt": "The doctor called" },
      { models },
    );
    await until(async () => (await api.found("automobile")).length > 0);
    machine.answer = ({ body, prompt }) =>
      body.tools
        ? failure(400, "large does not support tools")
        : prompt.includes("Car repair")
          ? `Yes [feed ${ids[0]}].`
          : undefined;
    expect(await ask("Automobile?")).toMatchObject({ drew_on: [{ title: "a.txt" }] });
  });

  test("about a ledger gets the exact sum of every row, and an invented figure is sent back once", async () => {
    const cents = Array.from({ length: 50_000 }, (_, row) => (row * 7919) % 100_003);
    const total = cents.reduce((sum, amount) => sum + amount) / 100;
    const rows = cents.map((amount, row) => `Entry ${row},${(amount / 100).toFixed(2)}`);
    const { ids, script, turns, ask } = await withFiles({ "ledger.csv": ["Item,Amount", ...rows].join("\n") });
    const sum = [toolCall("compute", { feed_id: ids[0], op: "sum", column: "amount" })];
    script("It is 31,415,926.53.", sum, (call) => `It is ${resultsIn(call)[0].value.toLocaleString("en")}.`);

    expect(await ask("What is the total of the ledger?")).toMatchObject({
      answer: `It is ${total.toLocaleString("en")}. [feed ${ids[0]}]`,
      drew_on: [{ feed_id: ids[0] }],
      unverified: [],
    });
    expect(turns()[0].prompt).toContain("A table of 50000 rows");
    expect(turns()[1].body.messages.at(-1).content).toContain("31,415,926.53");
    expect(resultsIn(turns()[2])).toMatchObject([{ value: total, rows: 50_000 }]);

    script("It is 31,415,926.53.", "It is 27,182,818.28.");
    expect(await ask("What is the total of the ledger?")).toMatchObject({ unverified: ["27,182,818.28"] });
    expect(turns()).toHaveLength(2);
  });

  test("about the world goes to the web alone, where the catalog is closed and more time can be had", async () => {
    const { api, script, turns, ask } = await withFiles({ "diary.txt": "The lighthouse key is under the zinnia." });
    const results = [{ title: "Lighthouses", url: "https://example.org/", content: "The tallest is 133 metres." }];
    const engine = await startStandIn(() => ({ body: { results } }));
    await api.attach("search", "engine", { provider: "searxng", base_url: engine.url });
    script(
      "Under the zinnia.",
      [toolCall("ask_the_web", { query: "zinnia" })],
      [toolCall("more_time", { minutes: 100_000 }), toolCall("look", { words: "key" })],
      [toolCall("resource", { do: "search", query: "tallest lighthouse" })],
      "It is 133 metres.",
    );

    const { feed_id } = await ask("Where is the lighthouse key?");
    const asked = await ask("How tall is the tallest lighthouse?", feed_id);
    expect(asked).toMatchObject({ answer: "It is 133 metres.", source: "web", drew_on: [], unverified: [] });
    expect(turns()[1].prompt).toContain("zinnia");
    expect(JSON.stringify(turns().slice(2))).not.toMatch(/zinnia|lighthouse key/);
    expect(toolsIn(turns()[2])).toEqual(["resource", "more_time"]);
    const [time, look] = resultsIn(turns()[3]);
    expect(time.minutes_left).toBeGreaterThan(1400);
    expect(time.minutes_left).toBeLessThanOrEqual(1440);
    expect(look.error).toContain("no such tool");
  });

  test("gets one last turn when its time is up, says why a model failed, and waits for its turn", async () => {
    const { api, machine, script, turns, ask } = await withFiles({});
    async function overrun() {
      await service.sql("update analyses set deadline_at = now() where tenant_id = $1", api.id);
      return [toolCall("look", { words: "boat" })];
    }
    script(overrun, "I did not find it.", failure(500, "out of memory"));
    const { feed_id, answer } = await ask("Where is the boat?");
    expect([answer, turns().map(toolsIn)]).toEqual(["I did not find it.", [["look"], []]]);
    expect(await ask("Sure?", feed_id)).toMatchObject({
      answer: null,
      error: expect.stringContaining("out of memory"),
    });

    const release = machine.hold();
    const { analysis_id } = await api.post("/asks", { question: "Really?", feed_id });
    expect((await api.call("POST", "/asks", { question: "Well?", feed_id })).body.error.code).toBe("still_answering");
    await api.post(`/analyses/${analysis_id}/cancel`);
    release();
    expect((await api.get(`/asks/${feed_id}`)).exchanges.map(({ status }) => status)).toEqual([
      "done",
      "done",
      "cancelled",
    ]);

    script("Quite sure.");
    const [, failed] = (await api.get(`/asks/${feed_id}`)).exchanges;
    await api.ended(await api.post(`/analyses/${failed.analysis_id}/replay`));
    expect((await api.get(`/asks/${feed_id}`)).exchanges).toMatchObject([
      {},
      { answer: "Quite sure.", error: null },
      { answer: null },
    ]);
  });
});

test("an address runs by hand within its turns, and on a Temporal Schedule that can be paused", async () => {
  const { api, ids, script, turns } = await withFiles({ "bill.txt": "The water bill." });
  const schedule = { cron: "0 8 1 1 *", time_zone: "europe/oslo" };
  const address = await api.post("/addresses", { key: "Bills", prompt: "List my bills.", turns: 3, schedule });
  expect(address).toMatchObject({ key: "/bills", schedule: { time_zone: "Europe/Oslo" }, paused: false, answer: null });
  expect((await api.call("POST", "/addresses", { key: "/bills", prompt: "Again." })).body.error.code).toBe("key_taken");
  expect((await api.call("POST", `/feeds/${ids[0]}/runs`)).body.error.code).toBe("not_an_address");

  const writer = await api.post("/tokens", { name: "writer", scopes: ["xixo:catalog:write"] });
  expect((await clientFor(api.url, writer.token).call("PATCH", `/addresses/${address.feed_id}`, {})).status).toBe(403);

  const path = `/addresses/${address.feed_id}`;
  script(
    [toolCall("search", { query: "bill" })],
    [toolCall("resource", { do: "read", url: api.url })],
    "Water.",
    "None.",
  );
  expect(await api.ended(await api.post(`/feeds/${address.feed_id}/runs`))).toMatchObject({
    cause: "manual",
    status: "done",
  });
  expect(turns()[0].prompt).toContain("List my bills.");
  expect(resultsIn(turns()[2])[1].error).toContain("the web is closed");
  expect([toolsIn(turns()[2]), (await api.get(path)).answer]).toEqual([[], "Water."]);

  const [{ name }] = await service.sql(
    "select 'address-' || addresses.id || '-' || instance.id as name from addresses, instance",
  );
  const handle = service.temporal.schedule.getHandle(name);
  const described = () => handle.describe().catch(() => undefined);
  await until(described);
  expect((await handle.describe()).info.nextActionTimes[0].toISOString()).toMatch(/-01-01T07:00:00/);
  await handle.trigger();
  await until(async () => (await api.get(path)).answer === "None.");
  expect((await api.get("/analyses?cause=schedule")).total).toBe(1);

  await api.patch(path, { paused: true });
  await until(async () => (await described())?.state.paused);
  await api.call("DELETE", `/feeds/${address.feed_id}`);
  await until(async () => !(await described()));
});

test("connecting a ring of ten feeds makes ten analyses, which start no others", async () => {
  const names = Array.from({ length: 10 }, (_, n) => `link${n}.txt`);
  const { api, ids, machine } = await withFiles(Object.fromEntries(names.map((name) => [name, name])));
  await Promise.all(ids.map((id, n) => api.post(`/feeds/${id}/connections`, { feeds: [ids[(n + 1) % 10]] })));
  await settled(api);

  const { analyses, total } = await api.get("/analyses?cause=edge&status=done");
  expect([total, await api.count("done,cancelled,failed"), machine.calls]).toEqual([10, 20, []]);
  expect((await api.get(`/feeds/${analyses[0].feed_id}`)).analysis_id).toBeLessThan(analyses.at(-1).id);
  expect((await api.found("link3")).sort()).toEqual(["link2.txt", "link3.txt", "link4.txt"]);
});
