import { expect, test } from "@jest/globals";
import { useService } from "../support/service.ts";

const service = useService();

test("a computation covers the rows that `tables` does not keep, and a bad question is told why", async () => {
  const api = await service.tenant();
  const rows = Array.from({ length: 6000 }, (_, n) => `Item ${n};${n % 2 ? "Oslo" : "Bergen"};0,10`);
  const { analysis, feed } = await api.analyze("ledger.csv", ["Item;City;Amount", ...rows, "Total;;600,00"].join("\n"));
  expect(analysis.steps.tables.result[0].rows).toHaveLength(5000);

  const compute = (question) => api.call("POST", `/feeds/${feed.id}/compute`, question);
  expect((await compute({ op: "sum", column: "amount" })).body).toEqual({ value: 600, rows: 6000 });
  expect((await compute({ op: "count", where: { City: "oslo" } })).body).toEqual({ value: 3000, rows: 3000 });
  const unknown = await compute({ op: "sum", column: "Price" });
  expect([unknown.status, unknown.body.error.message]).toEqual([422, expect.stringContaining("Amount")]);

  const note = await api.outcome(await api.post("/notes", { body: "No table." }));
  expect((await api.call("POST", `/feeds/${note.feed.id}/compute`, { op: "count" })).status).toBe(422);
});
