// Snowflake's Node.js driver against millrace-cli serve.
"use strict";

const assert = require("node:assert/strict");
const { after, before, test } = require("node:test");
const { setTimeout: sleep } = require("node:timers/promises");
const { startServer, connect, execute, close } = require("./server");

let server;
let connection;

const run = (sql, options) => execute(connection, sql, options);
const rowsOf = async (sql, options) => (await run(sql, options)).rows;

before(async () => {
  server = await startServer();
  connection = await connect({ ...server.settings, clientSessionKeepAlive: true, representNullAsStringNull: false });
  await run("ALTER SESSION SET TIMEZONE = 'Europe/Berlin'");
});

after(async () => {
  await close(connection);
  assert.equal(await server.stop(), 0);
});

test("a wrong password is refused", async () => {
  await assert.rejects(connect({ ...server.settings, password: "wrong" }), { code: "390100" });
  assert.ok(await connection.isValidAsync());
});

const same = (value) => value;
const iso = (value) => value.toISOString();
const shown = (value) => value.toJSON();

// The type, what is bound, how to read the result, and what that gives if not what was bound.
for (const [type, bind, read, expected = bind] of [
  ["BOOLEAN", true, same],
  ["BOOLEAN", false, same],
  ["INT", -Number.MAX_SAFE_INTEGER, same],
  ["NUMBER(10,2)", 1.25, same],
  ["FLOAT", 0.1, same],
  ["FLOAT", "-inf", same, -Infinity],
  ["FLOAT", "NaN", same, NaN],
  ["VARCHAR", "it's \"x\" \\ \n Grüße 🦆", same],
  ["VARCHAR", "", same],
  ["BINARY", "00FF", (value) => [...value], [0, 255]],
  ["DATE", "1969-12-31", shown],
  ["TIME", "09:30:01", same],
  ["TIMESTAMP_NTZ", "1969-12-31 23:59:59.500", shown],
  ["TIMESTAMP_LTZ", "2027-07-01T07:00:00.250Z", shown, "2027-07-01 09:00:00.250 +0200"],
  ["TIMESTAMP_TZ", "2027-03-01 09:00:00.250 +0530", shown],
  ["TIMESTAMP_TZ(3)", new Date(1e12), iso, "2001-09-09T01:46:40.000Z"],
  ["VARIANT", { a: [1, "é", null] }, same],
  ["OBJECT", { a: { b: 1.5 } }, same],
  ["ARRAY", { a: 1 }, same, [{ a: 1 }]],
]) {
  test(`${type} both ways: ${JSON.stringify(bind)}`, async () => {
    await run(`CREATE OR REPLACE TABLE t (v ${type})`);
    await run(`INSERT INTO t SELECT ?::${type} UNION ALL SELECT ?`, { binds: [bind, null] });

    const [[value], [nothing]] = await rowsOf("SELECT v FROM t ORDER BY v IS NULL");
    assert.deepEqual(read(value), expected);
    assert.equal(nothing, null);
  });
}

test("38 digits arrive whole as a BigInt", async () => {
  const digits = "9".repeat(38);
  const parameters = { JS_TREAT_INTEGER_AS_BIGINT: true };

  assert.equal(String((await rowsOf("SELECT ?::NUMBER", { binds: [digits], parameters }))[0][0]), digits);
  assert.deepEqual(await rowsOf("SELECT 1"), [[1]]);
});

// Left to itself the driver would upload over 100,000 values; told to, it tries and falls back.
for (const [count, settings] of [[3, {}], [60_000, {}], [100, { arrayBindingThreshold: 10 }]]) {
  test(`a batch of ${count} rows`, async () => {
    const own = await connect({ ...server.settings, ...settings });
    const binds = Array.from({ length: count }, (_, n) => [n / 4, n % 3 ? `it's ${n}` : null]);

    await run("CREATE OR REPLACE TABLE t (n NUMBER(10,2), s VARCHAR)");
    await execute(own, "INSERT INTO t VALUES (?, ?)", { binds });
    await close(own);
    assert.deepEqual(await rowsOf("SELECT * FROM t ORDER BY n"), binds);
  });
}

test("transactions and row counts", async () => {
  const other = await connect(server.settings);

  await run("CREATE OR REPLACE TABLE t (n INT) AS SELECT 1 UNION ALL SELECT 2");
  await run("BEGIN");
  assert.equal((await run("UPDATE t SET n = n * 10")).statement.getNumUpdatedRows(), 2);
  assert.deepEqual((await execute(other, "SELECT SUM(n) FROM t")).rows, [[3]]);
  await run("ROLLBACK");
  await run("BEGIN");
  assert.equal((await run("DELETE FROM t WHERE n = 1")).statement.getNumUpdatedRows(), 1);
  await run("COMMIT");
  assert.deepEqual((await execute(other, "SELECT SUM(n) FROM t")).rows, [[2]]);
  await close(other);
});

test("errors have their codes", async () => {
  await assert.rejects(run("SELECT 1 / 0"), { code: "100051", sqlState: "22012" });
  await assert.rejects(run("SELECT * FROM nowhere"), { code: "002003", message: /does not exist/ });
  await assert.rejects(run("CALL SYSTEM$RUN_COMMAND('true')"), { code: "003001" });
});

test("several statements", async () => {
  const found = [];

  await new Promise((resolve, reject) =>
    connection.execute({
      sqlText: "SELECT 1 AS n; SELECT 2 AS n",
      parameters: { MULTI_STATEMENT_COUNT: 2 },
      complete(error, statement, rows) {
        if (error) return reject(error);
        found.push(...rows);
        return statement.hasNext() ? statement.NextResult() : resolve();
      },
    }),
  );
  assert.deepEqual(found, [{ N: 1 }, { N: 2 }]);
});

test("describing", async () => {
  const { statement, rows } = await run("SELECT (1 / 0)::NUMBER(5,2) AS n", { describeOnly: true });

  assert.deepEqual([statement.getColumn(0).getScale(), rows], [2, []]);
});

test("cancelling", async () => {
  let statement;
  const outcome = new Promise((complete) => {
    statement = connection.execute({ sqlText: "CALL SYSTEM$WAIT(600)", complete });
  });

  // It can only be cancelled once it has arrived.
  while (await new Promise((resolve) => statement.cancel(resolve))) await sleep(20);
  assert.equal((await outcome).code, "000604");
});

test("an async query", async () => {
  const queryId = (await run("SELECT 7 AS n", { asyncExec: true })).statement.getQueryId();
  const statement = await connection.getResultsFromQueryId({ queryId });

  assert.deepEqual(await statement.streamRows().toArray(), [{ N: 7 }]);
});

test("a million rows", async () => {
  const { statement } = await run(
    `SELECT n, 'row ' || n FROM (SELECT ROW_NUMBER() OVER (ORDER BY SEQ4()) AS n
     FROM TABLE(GENERATOR(ROWCOUNT => 1000000))) ORDER BY n`,
    { streamResult: true },
  );
  let count = 0;

  for await (const [n, text] of statement.streamRows()) assert.ok(n === ++count && text === `row ${n}`);
  assert.equal(count, 1_000_000);
});

test("an insert triggers a task", async () => {
  for (const sql of [
    "CREATE TABLE source (n INT)",
    "CREATE TABLE total (n INT)",
    "CREATE STREAM s ON TABLE source",
    "CREATE TASK add_up WHEN SYSTEM$STREAM_HAS_DATA('s') AS INSERT INTO total SELECT SUM(n) FROM s",
    "ALTER TASK add_up RESUME",
    "INSERT INTO source VALUES (20), (22)",
    "SELECT SYSTEM$AWAIT_TASKS()",
  ])
    await run(sql);
  assert.deepEqual(await rowsOf("SELECT n FROM total"), [[42]]);
});
