// A server on a new project, and connections to it through Snowflake's Node.js driver.
"use strict";

const { execFileSync, spawn } = require("node:child_process");
const { randomUUID } = require("node:crypto");
const { once } = require("node:events");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");

if (Object.keys(os.networkInterfaces()).join() !== "lo")
  throw new Error("Run this through build-aux/test-clients, which leaves it only loopback.");

// The driver probes cloud metadata addresses as it loads.
process.env.SNOWFLAKE_DISABLE_PLATFORM_DETECTION = "true";
process.env.SF_TELEMETRY_DISABLE_CONNECTION_SHAPE = "true";
process.env.SNOWFLAKE_DISABLE_MINICORE = "true";

// Its other telemetry has no switch, so each such request becomes a heartbeat.
require("snowflake-sdk/dist/lib/telemetry/inband_telemetry").buildInbandTelemetryRequest = () => ({
  method: "POST",
  url: "/session/heartbeat",
});

const snowflake = require("snowflake-sdk");
snowflake.configure({ logLevel: "OFF" });

async function startServer() {
  const cli = process.env.MILLRACE_CLI;
  const project = fs.mkdtempSync(path.join(os.tmpdir(), "millrace-node-"));
  const password = randomUUID();

  execFileSync(cli, ["run", "--project", project, "-"], { input: "SELECT 1" });
  const server = spawn(cli, ["serve", "--project", project, "--port", "0"], {
    env: { ...process.env, MILLRACE_SECRET_SERVE_PASSWORD: password },
    stdio: ["ignore", "pipe", "ignore"],
  });
  const [announcement] = await once(server.stdout, "data");

  return {
    settings: { accessUrl: String(announcement).match(/url: (\S+)/)[1], password },
    async stop() {
      server.kill();
      const [status] = await once(server, "exit");
      fs.rmSync(project, { recursive: true });
      return status;
    },
  };
}

function connect(settings) {
  const connection = snowflake.createConnection({ account: "millrace", username: "millrace", ...settings });

  return new Promise((resolve, reject) =>
    connection.connect((error) => (error ? reject(error) : resolve(connection))),
  );
}

function execute(connection, sqlText, options = {}) {
  return new Promise((resolve, reject) =>
    connection.execute({
      sqlText,
      rowMode: "array",
      ...options,
      complete: (error, statement, rows) => (error ? reject(error) : resolve({ statement, rows })),
    }),
  );
}

function close(connection) {
  return new Promise((resolve) => connection.destroy(resolve));
}

module.exports = { startServer, connect, execute, close };
