import assert from "node:assert/strict";
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { readJournal } from "../../src/harness/journal/read.ts";
import { fixture, metacog, query, ROOT, scratch, spawnMetacog } from "../support.ts";
import { hasBubblewrap } from "./room_support.ts";
import { byPrompt, READ, writeTask } from "./run_support.ts";
import { failure, scriptedServer, silence } from "../model/scripted_server.ts";

const command = (temp, name, ...more) => [
  ...["run", temp.path("tasks"), "--out", temp.path(name), "--store", temp.path(name, "store"), "--format", "json"],
  ...more,
];

Deno.test("five SIGKILLs in a campaign give the same verdicts, steps and costs as none", async () => {
  using temp = scratch();
  const scripts = {
    a: [READ, "TOOL list .", "DONE T-0042"],
    b: ["TOOL write work/x 1", "TOOL write work/x 2", READ, "DONE work/x"],
    c: ["TOOL search . absent"],
    d: [READ, "hm", "DONE T-0041"],
  };
  for (const id of ["a", "c", "d"]) writeTask(temp, { id });
  writeTask(temp, { id: "b", tools: ["read", "write"], accept: { command: ["grep", "-qx", "2", "work/x"] } });
  // Each attempt: the request at which it is killed, and how many milliseconds after the reply (null: before it).
  const kills = [[2, null], [3, 3], [4, 2], [4, 0], [4, 40]];
  let attempt = null;
  await using server = scriptedServer((request) => {
    if (!attempt || ++attempt.requests < attempt.at) return byPrompt(scripts)(request);
    const { child, at, delay, requests } = attempt;
    if (requests === at) setTimeout(() => child.kill("SIGKILL"), delay ?? 0);
    return requests === at && delay !== null ? byPrompt(scripts)(request) : silence(request);
  });
  const model = ["--endpoint", server.url, ..."--model m --input-price 1 --output-price 2 --repeat 2".split(" ")];
  const calm = await metacog(command(temp, "calm", ...model));
  for (const [index, [at, delay]] of kills.entries()) {
    const confinement = ["--confinement", index % 2 ? "deno_permissions" : "auto"];
    attempt = { child: spawnMetacog(command(temp, "killed", ...model, ...confinement)), at, delay, requests: 0 };
    assert.equal((await attempt.child.output()).signal, "SIGKILL");
  }
  attempt = null;
  const killed = await metacog(command(temp, "killed", ...model));

  const outcomes = ["success", "success", "failure", "failure"];
  assert.deepEqual([calm.code, JSON.parse(calm.stdout).map(({ outcome }) => outcome)], [1, [...outcomes, ...outcomes]]);
  assert.deepEqual([killed.code, killed.stdout], [calm.code, calm.stdout]);
  const sql = "select task_id, trial, outcome, steps, useful_steps, actual_cost from episodes order by all";
  assert.deepEqual(await query(temp.path("killed/store"), sql), await query(temp.path("calm/store"), sql));
  const { records } = await readJournal(temp.path("killed/runs/a/1/journal.jsonl"));
  assert.ok(records.some(({ kind }) => kind === "resume"));
});

Deno.test("the key reaches the endpoint and nothing else, and ambient client settings reach nothing", async () => {
  using temp = scratch();
  const key = "the-key-of-this-test";
  const dump = (name) => ["sh", "-c", `env > ${temp.path("out", name)}`];
  writeTask(temp, {
    id: "a",
    hooks: [dump("hook.env")],
    accept: { command: ["sh", "-c", 'env; [ "$METACOG_ANSWER" ] && echo PASS'] },
  });
  writeTask(temp, { id: "b" });
  writeTask(temp, { id: "a2", prompt: `Use ${key}.`, room: "leaky" });
  temp.write("tasks/leaky/tickets.md", key);
  await using ambient = scriptedServer(["DONE x"]);
  await using server = scriptedServer(({ messages, turn, headers: { authorization } }) =>
    messages[1].content === "b" ? failure(401, authorization) : [READ, `DONE ${authorization}`][turn]
  );
  const env = {
    MY_MODEL: key,
    COPY_OF_IT: `Bearer ${key}`,
    OPENAI_API_KEY: "ambient",
    OPENAI_BASE_URL: ambient.url,
    OPENAI_ORG_ID: "ambient",
    OPENAI_PROJECT_ID: "ambient",
    OPENAI_CUSTOM_HEADERS: "X-Extra: ambient\nauthorization: ambient",
    OPENAI_LOG: "debug",
  };
  const model = ["--endpoint", server.url, "--model", "m", "--api-key-env", "MY_MODEL"];
  const { code, stdout, stderr } = await metacog(command(temp, "out", ...model), { env });

  assert.deepEqual([code, JSON.parse(stdout).map(({ outcome }) => outcome)], [1, ["success", "failure", null]]);
  assert.match(stderr, /a2.json: the prompt holds the API key/);
  assert.ok(!JSON.stringify(server.requests.map(({ messages }) => messages)).includes(key));
  assert.match(stderr, /401 Bearer \[API key\]/);
  assert.ok(server.requests.every(({ headers }) => headers.authorization === `Bearer ${key}`));
  assert.doesNotMatch(JSON.stringify(server.requests), /ambient/);
  assert.equal(ambient.requests.length, 0);
  // The room is a copy of the user's own files.
  Deno.removeSync(temp.path("out/runs/a2/1/room/tickets.md"));
  const files = readdirSync(temp.path("out"), { recursive: true, withFileTypes: true }).filter((file) => file.isFile());
  const texts = files.map(({ parentPath, name }) => Deno.readTextFileSync(join(parentPath, name)));
  const stored = JSON.stringify(await query(temp.path("out/store"), "from episodes"));
  assert.equal(texts.filter((text) => text.includes("OPENAI_ORG_ID=ambient")).length, hasBubblewrap ? 1 : 2);
  assert.ok(![stdout, stderr, stored, ...texts].some((text) => text.includes(key)));
});

Deno.test("with a broken bubblewrap, a scripted run passes offline and its journal says so", async () => {
  using temp = scratch();
  Deno.chmodSync(temp.write("bin/bwrap", "#!/bin/sh\necho no user namespaces >&2; exit 1"), 0o755);
  const args = ["run", fixture("tasks/open-ticket.json"), "--scripted", fixture("scripted_model.json"), "--out", "out"];
  const options = { cwd: temp.dir, env: { PATH: temp.path("bin"), METACOG_STORE: temp.store } };
  const demanding = await metacog([...args, "--confinement", "bubblewrap"], options);
  assert.deepEqual([demanding.code, /no room can be confined/.test(demanding.stderr)], [2, true]);
  assert.equal((await metacog(args, options)).code, 0);
  const [{ confinement }] = (await readJournal(temp.path("out/runs/open-ticket/1/journal.jsonl"))).records;
  assert.deepEqual([confinement.kind, confinement.refused.read_through_symlink], ["deno_permissions", false]);
  assert.match(confinement.note, /no user namespaces/);
  assert.deepEqual(await query(temp.store, "select is_synthetic from episodes"), [{ is_synthetic: true }]);
});

Deno.test("run and audit work from another folder when the package is under node_modules", async () => {
  using temp = scratch();
  const root = temp.path("lib with space/node_modules/metacog");
  for (const name of ["deno.json", "deno.lock", "src", "sql"]) {
    cpSync(join(ROOT, name), join(root, name), { recursive: true });
  }
  temp.write("lib with space/node_modules/metacog/package.json", '{"name": "metacog"}');
  // The user's own project settings must not reach a room's process.
  for (const name of ["package.json", "deno.json"]) temp.write(`tasks/files/${name}`, "{ broken");
  temp.write("tasks/files/.metacog-audit.json", "{}");
  writeTask(temp, { accept: { answer: "T-0042", audit: true } });
  temp.write("script.json", JSON.stringify({ version: 1, tasks: { open: [[READ, "DONE T-0042"]] } }));
  const deno = ["run", "-q", "--config", join(root, "deno.json"), "-P=metacog", join(root, "src/cli.ts")];
  for (const kind of ["auto", "deno_permissions"]) {
    const args = [...deno, ...command(temp, kind, "--scripted", "script.json", "--confinement", kind)];
    const { code, stdout, stderr } = await new Deno.Command(Deno.execPath(), { args, cwd: temp.dir }).output();
    assert.equal(code, 0, new TextDecoder().decode(stderr));
    assert.equal(JSON.parse(new TextDecoder().decode(stdout))[0].is_grounded, true);
  }
});

Deno.test("there is no default endpoint", async () => {
  using temp = scratch();
  await using ambient = scriptedServer(["DONE x"]);
  writeTask(temp);
  const { code, stderr } = await metacog(command(temp, "out", "--model", "m"), {
    env: { OPENAI_BASE_URL: ambient.url },
  });
  assert.deepEqual([code, ambient.requests.length], [2, 0]);
  assert.match(stderr, /Give --endpoint URL and --model NAME, or --scripted FILE/);
});
