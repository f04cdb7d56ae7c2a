#!/usr/bin/env node
// The command that npm installs: it runs the bundled command line on the Deno that came with the package.
const { spawn } = require("node:child_process");
const { join } = require("node:path");
const process = require("node:process");

// Nothing is fetched, and no deno.json of the user's applies. The permissions are those of `deno task metacog`.
const FLAGS = [
  ...["--quiet", "--no-config", "--no-lock", "--no-remote", "--node-modules-dir=manual"],
  ...["ffi", "read", "write", "env", "sys", "net", "run"].map((name) => `--allow-${name}`),
];

function fail(error) {
  console.error(`error: Deno could not be started: ${error.message.split("\n")[0]}`);
  console.error("  Install metacog again, without leaving out optional dependencies.");
  process.exit(2);
}

try {
  // This entry point is internal, which is why package.json pins Deno's version.
  const deno = require("deno/install_api.cjs").runInstall();
  const child = spawn(deno, ["run", ...FLAGS, join(__dirname, "../.dist/bundles/cli.js"), ...process.argv.slice(2)], {
    stdio: "inherit",
    env: { ...process.env, METACOG_LAUNCHER: process.pid },
  });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
  child.on("error", fail).on("exit", (code, signal) => {
    if (!signal) process.exit(code);
    process.removeAllListeners(signal).kill(process.pid, signal);
  });
} catch (error) {
  fail(error);
}
