import { readFile } from "node:fs/promises";
import { NoSuchKey } from "@aws-sdk/client-s3";
import { expect, test } from "@jest/globals";
import { execa } from "execa";
import fc from "fast-check";
import { APIError } from "openai";
import pg from "pg";
import { createLogger, temporalLog } from "../../src/cli/logging.ts";

const MARK = "zq7marker";

function written(write) {
  let line = "";
  write(createLogger("info", { write: (text) => (line += text) }));
  expect(line).not.toContain(MARK);
  return JSON.parse(line);
}
const logged = (err) => written((logger) => logger.error({ err }, "failed")).err;
const thrownBy = (work) => Promise.resolve().then(work).then(null, logged);
const fromPostgres = (message, fields) => Object.assign(new pg.DatabaseError(message, 0, "error"), fields);

test("an error is logged by its type, code and stack, without what it was about", async () => {
  const program = ["-c", `echo ${MARK}; echo ${MARK} >&2; exit 3`];
  expect(await thrownBy(() => execa("sh", program))).toMatchObject({ type: "ExecaError", exitCode: 3 });
  expect(await thrownBy(() => readFile(`${MARK}.txt`))).toMatchObject({ code: "ENOENT", syscall: "open" });
  expect(await thrownBy(() => new URL(`http://user:${MARK}@`))).toMatchObject({ code: "ERR_INVALID_URL" });
  expect(await thrownBy(() => JSON.parse(MARK))).toMatchObject({ type: "SyntaxError" });
  expect(await thrownBy(() => JSON.parse("null")[MARK])).toMatchObject({
    message: "Cannot read properties of null",
    stack: expect.arrayContaining([expect.stringContaining("logging.test.ts")]),
  });

  const said = { error: { message: MARK, code: MARK, param: MARK } };
  const model = APIError.generate(400, said, MARK, new Headers({ "x-request-id": MARK }));
  const store = Object.assign(new NoSuchKey({ message: MARK, $metadata: { httpStatusCode: 404 } }), { Key: MARK });
  expect(logged(new AggregateError([model, store], MARK, { cause: MARK })).causes).toMatchObject([
    { type: "string" },
    { type: "BadRequestError", status: 400 },
    { type: "NoSuchKey", httpStatusCode: 404 },
  ]);
});

test("an error of Postgres keeps its words and loses its values", () => {
  const twice = 'duplicate key value violates unique constraint "feeds_pkey"';
  const row = { code: "23505", table: "feeds", detail: `Key (path)=(${MARK})`, where: MARK, internalQuery: MARK };
  expect(logged(fromPostgres(twice, row))).toMatchObject({ message: twice, code: "23505", table: "feeds" });
  expect(logged(fromPostgres(`syntax error in tsquery: "${MARK}"`, { code: "42601" })).message).toMatch(/tsquery$/);
  expect(logged(fromPostgres(`value "${MARK}" is out of range`, { code: "22003" })).code).toBe("22003");
});

test("no message is logged, though it looks like a stack or its error is its own cause", () => {
  const around = fc.array(fc.oneof(fc.string(), fc.constantFrom("\n", "\n    at ", " (file:///a.js:1:2)", ":1:2")));
  const property = fc.property(around, around, (before, after) => {
    const error = new Error([...before, MARK, ...after].join(""));
    expect(logged(Object.assign(error, { cause: error })).type).toBe("Error");
  });
  fc.assert(property, { seed: 1 });
});

test("an entry of Temporal's keeps its ids and loses its task", () => {
  const meta = { workflowId: "analysis-7", task: MARK, taskEncoded: MARK, error: new Error(MARK) };
  const entry = written((logger) => temporalLog(logger)({ level: "ERROR", message: "No.", timestampNanos: 0n, meta }));
  expect(entry).toMatchObject({ msg: "No.", workflowId: "analysis-7", err: { type: "Error" } });
});
