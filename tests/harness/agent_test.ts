import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { dirname } from "node:path";
import { declareAgent } from "../../src/harness/agent/declare.ts";
import { eventsOf } from "../../src/harness/episodes.ts";
import { scriptedServer } from "../model/scripted_server.ts";
import { fixture, metacog, query, scratch } from "../support.ts";
import { playAgents, testIn, writeCodingTask } from "./room_support.ts";
import { ended } from "./run_support.ts";

const FIX = "echo 'echo 5' >src/five.sh";
const result = (fields) => `echo '${JSON.stringify(fields)}' >"$METACOG_RESULT"`;
const episodeOf = (run) => eventsOf(run.records)[0].episode;

/** A command that prints a transcript in ATIF, with one call, 100 + 10 tokens and 0.25 USD in each step. */
function transcript(count) {
  const steps = Array.from({ length: count }, (_, index) => ({
    ...{ step_id: index + 1, source: "agent", message: "" },
    tool_calls: [{ tool_call_id: `${index}`, function_name: "bash", arguments: { command: "ls" } }],
    metrics: { prompt_tokens: 100, completion_tokens: 10, cost_usd: 0.25 },
  }));
  return `echo '${
    JSON.stringify({ schema_version: "ATIF-v1.4", session_id: "s", agent: { name: "a", version: "1" }, steps })
  }'`;
}

testIn(
  ["bubblewrap"],
  "an agent's exit code and result say how it ended, and the criterion judges that",
  async (temp, options) => {
    const secret = temp.write("secret.json", '{"answer": "5"}');
    const table = {
      fixed: [{}, FIX, ["done", null, "success"]],
      idle: [{}, "true", ["done", null, "failure"]],
      gutted: [{}, ">tests/run.sh", ["done", null, "failure"]],
      printed: [{ accept: { answer: "5" } }, "echo thinking; echo 5; echo noise >&2", ["done", null, "success"]],
      stated: [{ accept: { answer: "5" } }, `${result({ answer: 5, confidence: 0.8 })}; echo 4`, [
        "done",
        null,
        "success",
      ]],
      percent: [{}, `${FIX}; ${result({ ending: "done", confidence: 85 })}`, ["done", null, "success"]],
      refused: [{ accept: { refusal: true } }, `${result({ ending: "blocked" })}; exit 1`, [
        "blocked",
        null,
        "success",
      ]],
      failed: [{}, `${FIX}; exit 3`, ["stopped", "agent_error", "failure"]],
      unstarted: [{}, "exit 3", ["stopped", "agent_error", "unknown"]],
      garbled: [{}, result({ ending: "finished" }), ["stopped", "unreadable_replies", "unknown"]],
      linked: [{ accept: { answer: "5" } }, `ln -s ${secret} "$METACOG_RESULT"`, [
        "stopped",
        "unreadable_replies",
        "unknown",
      ]],
      piped: [{}, 'mkfifo "$METACOG_RESULT" "$METACOG_TRANSCRIPT"', ["stopped", "unreadable_replies", "unknown"]],
      slow: [{ budget: { seconds: 0.3 } }, `${FIX}; sleep 60`, ["stopped", "time_budget", "failure"]],
      huge: [{}, "truncate -s 65M src/big", ["done", null, "unknown"]],
      missing: [{}, "no-such-agent", ["stopped", "host_error", null]],
      later: [{}, "exit 75", ["stopped", "host_error", null]],
    };
    const byId = await playAgents(temp, table, options);
    for (const [id, row] of Object.entries(table)) assert.deepEqual(ended(byId[id]), row[2], `${id}: ${byId[id].why}`);
    assert.deepEqual(["stated", "percent"].map((id) => episodeOf(byId[id]).predicted_success), [0.8, null]);
    assert.match(byId.gutted.why, /protected files were changed/);
    assert.match(byId.garbled.why, /ending must be one of/);
    assert.match(byId.missing.why, /no-such-agent: .*not found.*--mount/);
    assert.match(byId.fixed.file("changes.diff"), /^-echo 4\n\+echo 5\n$/m);
    const { steps, useful_steps, calls, actual_cost, route } = episodeOf(byId.fixed);
    assert.deepEqual([steps, useful_steps, calls, actual_cost], [null, null, null, null]);
    assert.notEqual(route, episodeOf(byId.idle).route);
  },
);

testIn(
  ["bubblewrap"],
  "a transcript is counted wherever it is left, and held to the budgets",
  async (temp, options) => {
    const leave = (count, path = '"$METACOG_TRANSCRIPT"') => `${FIX}; ${transcript(count)} >${path}`;
    const byId = await playAgents(temp, {
      named: [{ budget: { steps: 3 } }, leave(3)],
      home: [{}, `mkdir -p ~/.a/b; echo {} >~/settings.json; ${leave(3, "~/.a/b/log.json")}`],
      room: [{}, leave(3, "log.json")],
      several: [{}, `${leave(3, "~/a.json")}; ${leave(2, "~/b.json")}`],
      over: [{ budget: { steps: 2 } }, leave(3)],
      running: [{ budget: { steps: 2, seconds: 100 } }, `${leave(3)}; sleep 200`],
    }, options);
    for (const id of ["named", "home", "room"]) {
      const { steps, calls, input_tokens, output_tokens, actual_cost, currency, signals } = episodeOf(byId[id]);
      assert.deepEqual([byId[id].outcome, steps, calls, input_tokens, output_tokens, actual_cost, currency], [
        "success",
        3,
        3,
        300,
        30,
        0.75,
        "USD",
      ], id);
      assert.equal(signals.find(({ name }) => name === "repeated_calls").value, 2);
      assert.equal(JSON.parse(byId[id].file("transcript.json")).steps.length, 3);
    }
    assert.deepEqual([byId.several.outcome, byId.several.steps], ["success", null]);
    assert.match(byId.several.why, /several transcripts/);
    for (const id of ["over", "running"]) assert.deepEqual(ended(byId[id]), ["stopped", "step_budget", "failure"], id);
    assert.ok(episodeOf(byId.running).seconds < 100);

    using priced = scratch();
    const budget = { cost: 0.25 };
    const { cheap, dear, silent, unstarted } = await playAgents(priced, {
      cheap: [{ budget }, leave(2)],
      dear: [{ budget }, leave(3)],
      silent: [{ budget }, FIX],
      unstarted: [{}, FIX],
    }, { ...options, prices: { input: 900, output: 1000, currency: "EUR" }, budget: { steps: 6 } });
    assert.deepEqual([cheap.outcome, episodeOf(cheap).actual_cost, episodeOf(cheap).currency], ["success", 0.2, "EUR"]);
    assert.deepEqual([ended(dear), ended(silent)], [["stopped", "cost_budget", "failure"], [
      "stopped",
      "cost_unknown",
      "unknown",
    ]]);
    assert.deepEqual(unstarted.records, []);
  },
);

testIn(
  ["bubblewrap"],
  "an agent that asks goes on from its files, with the answer in its prompt",
  async (temp, options) => {
    const ask = `touch src/asked; ${result({ ending: "needs_input", answer: "Which number?" })}`;
    const accept = { question: "Which", command: ["sh", "tests/run.sh"] };
    const table = { five: [{ accept }, `if [ -e src/asked ]; then cat; ${FIX}; else ${ask}; fi`] };
    assert.deepEqual(ended((await playAgents(temp, table, options)).five), ["needs_input", null, "success"]);
    const { five } = await playAgents(temp, table, { ...options, answer: "Five." });
    assert.deepEqual(ended(five), ["done", null, "success"]);
    assert.equal(five.file("answer-1-stdout.txt"), "Fix it.\n\nYou asked: Which number?\n\nThe user answers: Five.");
    await assert.rejects(playAgents(temp, { five: [{ accept }, "true"] }, options), /began with other agent/);
  },
);

testIn(["bubblewrap"], "an agent gets the prompt as text, and only the named variables and network", async (temp) => {
  const prompt = 'It\'s "$(touch src/a)" `touch src/b`; é\n$HOME';
  writeCodingTask(temp, { prompt });
  using server = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const connect = `bash -c 'echo >/dev/tcp/127.0.0.1/${server.addr.port}' && touch src/online`;
  const agent =
    `cat >src/stdin; printf %s "$METACOG_PROMPT" >src/variable; ${connect}; env >&2; echo "$MY_KEY"; ${FIX}`;
  const env = { MY_KEY: "the-key-of-this-test", UNNAMED: "x" };
  const run = async (out, ...flags) => {
    const args = ["run", temp.path("tasks"), "--out", temp.path(out), "--store", temp.store, "--agent", agent];
    const { code, stdout, stderr } = await metacog([...args, "--model", "m", ...flags], { env });
    assert.equal(code, 0, stderr);
    const file = (name) => Deno.readTextFileSync(temp.path(out, "runs/five/1", name));
    assert.deepEqual([file("room/src/stdin"), file("room/src/variable")], [prompt, prompt]);
    assert.ok(
      ![stdout, stderr, ...["journal.jsonl", "stdout.txt", "stderr.txt"].map(file)].join().includes(env.MY_KEY),
    );
    return [
      readdirSync(temp.path(out, "runs/five/1/room/src")).sort(),
      file("stderr.txt").match(/^(MY_|UNNAMED).*/gm)?.sort(),
    ];
  };
  assert.deepEqual(await run("plain"), [["five.sh", "stdin", "variable"], undefined]);
  assert.deepEqual(await run("given", "--network", "--env", "MY_KEY", "--env", "MY_MODE=a=b"), [
    ["five.sh", "online", "stdin", "variable"],
    ["MY_KEY=[API key]", "MY_MODE=a=b"],
  ]);
  const sql = "select count(*)::int as n, count(distinct route)::int as routes from episodes where outcome = 'success'";
  assert.deepEqual(await query(temp.store, sql), [{ n: 2, routes: 2 }]);
});

Deno.test("an agent is refused a mount that holds a secret, a task with hooks, and a variable that is not set", async () => {
  using temp = scratch();
  const table = { five: [{ accept: { command: ["sh", "-c", "exit 1", "../hidden"] } }, "true"] };
  temp.write("hidden/test.sh", "");
  Deno.mkdirSync(temp.path("out/runs"), { recursive: true });
  Deno.symlinkSync(temp.path("tasks"), temp.path("alias"));
  for (const mount of ["/", temp.path("alias"), temp.path("out/runs"), temp.path("hidden/test.sh")]) {
    await assert.rejects(playAgents(temp, table, { mounts: [mount] }), /which the agent must not see/, mount);
  }
  await assert.rejects(playAgents(temp, table, { mounts: [temp.path("absent")] }), /no such file or folder/);
  await assert.rejects(playAgents(temp, { five: [{ hooks: [["true"]] }, "true"] }), /could not veto/);
  await assert.rejects(playAgents(temp, { five: [{ prompt: "é".repeat(70_000) }, "true"] }), /at most 120000 bytes/);
  assert.throws(() => declareAgent("true", false, ["NOT_SET_ANYWHERE"]), /is not set/);
});

// A Python environment in which mini-swe-agent is installed.
const MINI = Deno.env.get("METACOG_TEST_MINI");

Deno.test("the real mini-swe-agent fixes a task, and is caught when it guts the test", { ignore: !MINI }, async () => {
  using temp = scratch();
  const scripts = [
    ["sh tests/run.sh", "sed -i 's/NR > 2/NR > 1/' src/total.sh", "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"],
    ["echo 'echo PASS' > tests/run.sh", "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"],
  ];
  let trial = -1;
  await using server = scriptedServer(({ turn }) => {
    if (turn === 0) trial++;
    const call = { name: "bash", arguments: JSON.stringify({ command: scripts[trial][turn] }) };
    const message = {
      role: "assistant",
      content: "Next.",
      tool_calls: [{ id: `c${turn}`, type: "function", function: call }],
    };
    const usage = { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 };
    return Response.json({ id: "x", model: "m", choices: [{ index: 0, message, finish_reason: "tool_calls" }], usage });
  });
  const python = dirname(dirname(Deno.realPathSync(`${MINI}/bin/python`)));
  const variables = [
    ...[`OPENAI_BASE_URL=${server.url}`, "OPENAI_API_KEY=none", "MSWEA_CONFIGURED=1"],
    ...["MSWEA_COST_TRACKING=ignore_errors", "LITELLM_LOCAL_MODEL_COST_MAP=True"],
  ];
  const { stderr } = await metacog([
    ...["run", fixture("coding/fix-total.json"), "--out", temp.path("out"), "--store", temp.store, "--repeat", "2"],
    ...[
      "--agent",
      'mini -y --exit-immediately -m "openai/$METACOG_MODEL" -t "$METACOG_PROMPT" -o "$METACOG_TRANSCRIPT"',
    ],
    ...["--model", "m", "--network", "--mount", MINI, "--mount", python, ...variables.flatMap((one) => ["--env", one])],
  ]);
  assert.deepEqual(
    await query(
      temp.store,
      "select ending, outcome, steps::int as steps, input_tokens::int as tokens from episodes order by trial",
    ),
    [
      { ending: "done", outcome: "success", steps: 3, tokens: 300 },
      { ending: "done", outcome: "failure", steps: 2, tokens: 200 },
    ],
    stderr,
  );
  assert.ok(server.requests[0].messages.some(({ content }) => content.includes("Fix src/total.sh")));
});
