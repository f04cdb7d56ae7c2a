import assert from "node:assert/strict";
import { runHostCommand } from "../src/host_command.ts";
import { scratch } from "./support.ts";

const run = (command, options = {}) => runHostCommand(command, { cwd: ".", seconds: 60, ...options });

/** Waits until the process is gone, or is a zombie that nobody has collected. */
async function assertEnds(pid) {
  for (let tries = 0; tries < 200; tries++) {
    const { stdout } = await run(["ps", "-o", "stat=", "-p", pid.trim()]);
    if (/^\s*(Z|$)/.test(stdout)) return;
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
  assert.fail(`process ${pid} is still running`);
}

Deno.test("a host command gives its exit code and both outputs", async () => {
  assert.deepEqual(await run("echo out; echo err >&2; cat; exit 3"), {
    code: 3,
    isTimedOut: false,
    stdout: "out\n",
    stderr: "err\n",
    isTruncated: false,
  });
});

Deno.test("a list of words is not expanded by the shell", async () => {
  assert.equal((await run(["printf", "%s", "$HOME; `id` *"])).stdout, "$HOME; `id` *");
});

Deno.test("a missing program exits with 127, and a missing folder is bad input", async () => {
  assert.equal((await run(["no-such-program"])).code, 127);
  await assert.rejects(run("true", { cwd: "/no/such/folder" }), { name: "InputError" });
});

Deno.test("the time limit ends the command and its children", async () => {
  const result = await run("trap '' TERM; sleep 600 & echo $!; wait", { seconds: 1 });
  assert.deepEqual([result.code, result.isTimedOut], [null, true]);
  await assertEnds(result.stdout);
});

Deno.test("a child left behind by a finished command is ended", async () => {
  const result = await run("sleep 600 & echo $!");
  assert.equal(result.code, 0);
  await assertEnds(result.stdout);
});

Deno.test("the command ends when the process that started it is killed", async () => {
  using temp = scratch();
  const module = JSON.stringify(import.meta.resolve("../src/host_command.ts"));
  const script = temp.write(
    "parent.ts",
    `const { runHostCommand } = await import(${module});
     await runHostCommand("echo $$ > pid; kill -s KILL " + Deno.pid + "; sleep 600", { cwd: ".", seconds: 600 });`,
  );
  const parent = await new Deno.Command(Deno.execPath(), { args: ["run", "-A", script], cwd: temp.dir }).output();
  assert.equal(parent.signal, "SIGKILL");
  await assertEnds(Deno.readTextFileSync(temp.path("pid")));
});

Deno.test("output past the limit is dropped, and the command still finishes", async () => {
  const result = await run("yes | head -c 3000000", { maxBytes: 10 });
  assert.deepEqual([result.code, result.stdout, result.isTruncated], [0, "y\ny\ny\ny\ny\n", true]);
});

Deno.test("credentials are kept from the command", async () => {
  const variables = { HOST_TEST_API_KEY: "first", HOST_TEST_TOKEN: "second", HOST_TEST_PLAIN: "third" };
  for (const [name, value] of Object.entries(variables)) Deno.env.set(name, value);
  try {
    const { stdout } = await run("env | grep HOST_TEST | sort", { env: { HOST_TEST_ADDED: "fourth" } });
    assert.equal(stdout, "HOST_TEST_ADDED=fourth\nHOST_TEST_PLAIN=third\n");
  } finally {
    for (const name of Object.keys(variables)) Deno.env.delete(name);
  }
});
