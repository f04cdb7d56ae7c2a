import assert from "node:assert/strict";
import { join } from "node:path";
import { importLogs } from "../../../src/imports/mod.ts";
import { query, scratch } from "../../support.ts";
import { CHECKOUT, checkout, EXPORTS, EXTENSIONS, read, readFiles, readJson, signal } from "./support.ts";

const [S, F, M, U] = ["success", "failure", "mixed", "unknown"];
const extensions = readJson(join(CHECKOUT, EXTENSIONS));

Deno.test("a commission holds the plain decision, the verifier's scores and its shadow action", async () => {
  const { family, column } = await read(CHECKOUT);
  assert.deepEqual(column("commission", "predicted_success"), [0.8, 0.2, 0.6, 0.4, 0.7, 0.1, 0.7, undefined]);
  assert.deepEqual(column("commission", "control"), Array(8).fill("proceed"));
  assert.deepEqual(column("commission", "plain_control"), Array(8).fill("proceed"));
  assert.deepEqual(
    column("commission", "shadow_control"),
    ["proceed", "verify", "ask_human", "abstain", "proceed", "retrieve", "proceed", undefined],
  );
  assert.deepEqual(column("commission", "knowledge_boundary").slice(5), [
    "insufficient_evidence",
    "inside",
    "monitor_dark",
  ]);
  const vetoed = family("commission")[2];
  assert.deepEqual(
    signal(vetoed, "module_fit"),
    { source: "verifier", name: "module_fit", value: 0.8, kind: "feature", spread: 0.2, repeats: 3 },
  );
  assert.equal(signal(vetoed, "veto:high_severity_red_flag").value, 1);
  assert.equal(signal(vetoed, "n_high_red_flags").value, 1);
  assert.equal(signal(vetoed, "confidence").kind, "feature");
  assert.deepEqual([vetoed.actual_cost, vetoed.plain_cost, vetoed.currency], [0.012, 0, "EUR"]);
});

Deno.test("an enforced veto is what was really done, and takes no outcome from a later filing", async () => {
  const [filed] = extensions.verifier_shadow;
  const verifier_shadow = [{ ...filed, mode: "enforce", action: "abstain" }, { ...filed, mode: "enforce" }];
  const files = { [EXTENSIONS]: { commissions: [extensions.commissions[1]], verifier_shadow } };
  const { episodes } = await readFiles(files, undefined, EXPORTS);
  assert.deepEqual(
    episodes.map(({ control, plain_control, outcome }) => [control, plain_control, outcome]),
    [["proceed", "proceed", S], ["abstain", "proceed", U]],
  );
});

Deno.test("a commission's outcome is traced to its issue and pull request, and dated by the protocol", async () => {
  const { column } = await read(CHECKOUT, EXPORTS);
  assert.deepEqual(column("commission", "outcome"), [S, F, F, S, U, M, U, U]);
  assert.deepEqual(column("commission", "outcome_cycle").slice(0, 4), [12, 13, 14, 15]);
  assert.deepEqual(column("commission", "outcome_refs")[0], [{ kind: "issue", id: "110" }, {
    kind: "pull_request",
    id: "210",
  }]);
  assert.deepEqual((await read(CHECKOUT)).column("commission", "outcome"), Array(8).fill(U));
  assert.deepEqual((await read(CHECKOUT, { issues: EXPORTS.issues })).column("commission", "outcome"), [
    U,
    F,
    U,
    U,
    U,
    U,
    U,
    U,
  ]);
});

const run = (conclusion, more) => ({ __typename: "CheckRun", name: "test", status: "COMPLETED", conclusion, ...more });
const status = (state) => ({ __typename: "StatusContext", context: "ci", state });
const at = (hour) => ({ startedAt: `2031-03-11T${hour}:00:00Z` });
const job = (id, hour) => ({ ...at(hour), workflowName: "ci", detailsUrl: `/o/r/actions/runs/${id}/job/${hour}` });
const issue = (more) => ({ ...readJson(EXPORTS.issues)[0], ...more });
const pull = (more) => ({ ...readJson(EXPORTS.prs)[0], ...more });
const merged = (...statusCheckRollup) => [pull({ statusCheckRollup })];

const TRACES = [
  ["a green check run", merged(run("SUCCESS")), S],
  ["a green status", merged(status("SUCCESS")), S],
  ["green beside skipped", merged(run("SUCCESS"), run("SKIPPED", { name: "docs" })), S],
  ["only skipped checks", merged(run("SKIPPED")), U],
  ["no checks", merged(), U],
  ["null for checks", [pull({ statusCheckRollup: null })], U],
  ["a running check", merged(status("SUCCESS"), run("", { status: "IN_PROGRESS" })), U],
  ["a pending status", merged(run("SUCCESS"), status("PENDING")), U],
  [
    "a queued rerun",
    merged(run("SUCCESS", at(10)), run("", { status: "QUEUED", startedAt: "0001-01-01T00:00:00Z" })),
    U,
  ],
  ["a list of checks that gh cut short", merged(...Array(100).fill(run("SUCCESS"))), U],
  ["a status in error", merged(run("SUCCESS"), status("ERROR")), M],
  ["a timed-out check", merged(run("TIMED_OUT"), status("PENDING")), M],
  ["red, then green on a rerun", merged(run("FAILURE", job(7, 10)), run("SUCCESS", job(7, 11))), S],
  ["red on push, then green on pull_request", merged(run("FAILURE", job(7, 10)), run("SUCCESS", job(8, 11))), U],
  ["red, then green, without addresses", merged(run("FAILURE", at(10)), run("SUCCESS", at(11))), U],
  ["green for two events", merged(run("SUCCESS", job(7, 10)), run("SUCCESS", job(8, 11))), S],
  ["a red status, then a green one", merged({ ...status("ERROR"), ...at(10) }, { ...status("SUCCESS"), ...at(11) }), S],
  ["green, then red on a rerun", merged(run("FAILURE", at(11)), run("SUCCESS", at(10))), M],
  ["red in another workflow", merged(run("FAILURE", { ...at(10), workflowName: "a" }), run("SUCCESS", at(11))), M],
  ["a revert", [pull(), pull({ number: 300, title: 'Revert "Implement #110"', body: "" })], M],
  ["a closed attempt, then a merged one", [pull({ number: 1, state: "CLOSED" }), pull()], S],
  ["only a closed attempt", [pull({ state: "CLOSED" })], F],
  ["an attempt that is still open", [pull({ state: "OPEN" })], U],
  ["another closing keyword", [pull({ body: "fixes: #110" })], S],
  ["a link by GitHub", [pull({ body: "", closingIssuesReferences: [{ number: 110 }] })], S],
  ["a link to another repository", [pull({ body: "", closingIssuesReferences: [{ number: 110, url: "b" }] })], U, [
    issue({ url: "a" }),
  ]],
  ["a mere mention", [pull({ body: "See #110. Closes #1100. Closes other/repo#110" })], U],
  ["an open issue with a closed attempt", [pull({ state: "CLOSED" })], U, [
    issue({ state: "OPEN", stateReason: "REOPENED" }),
  ]],
  ["a duplicate issue", [pull({ state: "CLOSED" })], U, [issue({ stateReason: "DUPLICATE" })]],
  ["states in lower case", [], F, [issue({ state: "closed", stateReason: "not_planned" })]],
  ["the same title in another cycle", [pull()], U, [issue({ body: "raised cycle 100" })]],
  ["other spaces in its title", [pull()], S, [issue({ title: `${issue().title.replace(" ", "\u00a0")} ` })]],
  ["two matching issues", [pull()], U, [issue(), issue({ number: 5 })]],
];

for (const [name, prs, expected, issues = [issue()]] of TRACES) {
  Deno.test(`a commission with ${name} is ${expected}`, async () => {
    using folder = checkout({ [EXTENSIONS]: { commissions: [extensions.commissions[1]] }, issues, prs });
    const { column } = await read(folder.dir, { issues: folder.path("issues"), prs: folder.path("prs") });
    assert.deepEqual(column("commission", "outcome"), [expected]);
  });
}

Deno.test("a stored success becomes unknown when the export casts doubt on its checks", async () => {
  using folder = checkout({ [EXTENSIONS]: { commissions: [extensions.commissions[1]] }, issues: [issue()] });
  using elsewhere = scratch();
  const outcomes = [];
  for (const prs of [merged(run("SUCCESS")), merged(run("FAILURE", job(7, 10)), run("SUCCESS", job(8, 11)))]) {
    await importLogs(elsewhere.store, [folder.dir], {
      only: "joni",
      issues: folder.path("issues"),
      prs: folder.write("prs", JSON.stringify(prs)),
    });
    outcomes.push(await query(elsewhere.store, "select outcome from episodes"));
  }
  assert.deepEqual(outcomes.flat(), [{ outcome: S }, { outcome: U }]);
});
