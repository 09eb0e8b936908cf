// Times a small query and a million-row fetch through the Node.js driver.
"use strict";

const { startServer, connect, execute, close } = require("./server");

async function time(label, repeats, work) {
  const times = [];
  const usage = process.cpuUsage();

  for (let i = 0; i < repeats; i++) {
    const start = performance.now();
    await work();
    times.push(performance.now() - start);
  }
  const { user, system } = process.cpuUsage(usage);
  const own = (user + system) / 1000 / repeats;
  console.log(`node ${label}: ${Math.min(...times).toFixed(1)} ms, and the driver's CPU time ${own.toFixed(1)} ms`);
}

async function main() {
  const server = await startServer();
  const connection = await connect(server.settings);

  await execute(
    connection,
    `CREATE TABLE t AS SELECT SEQ4() AS n, 'row ' || n AS s, (n / 4)::NUMBER(10,2) AS d
     FROM TABLE(GENERATOR(ROWCOUNT => 1000000))`,
  );
  await time("SELECT 1", 200, () => execute(connection, "SELECT 1"));
  await time("a million rows", 3, () => execute(connection, "SELECT * FROM t"));
  await close(connection);
  await server.stop();
}

main();
