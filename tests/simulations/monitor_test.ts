import assert from "node:assert/strict";
import { fitMonitor } from "../../src/monitor/mod.ts";
import { scoreEpisode } from "../../src/monitor/score.ts";
import { query, scratch } from "../support.ts";
import { addRows, IS_FULL, normal, show, sigmoid, uniform } from "../monitor/support.ts";

// Each seed is a task family, so that one fit runs them all.
const SEEDS = IS_FULL ? 200 : 40;
const labels = {
  episode_id: "concat_ws('-', seed, task, trial)",
  task_family: "seed::varchar",
  task_id: "task::varchar",
};
const share = (rows, holds) => rows.filter(holds).length / rows.length;

const USELESS = {
  "noise": { tasks: 300, repeats: "1", spread: 0, input: (n) => uniform("seed", "task", "trial", n) },
  "inputs that only identify the task": {
    tasks: 150,
    repeats: "5",
    spread: 3,
    input: (n) => uniform("seed", "task", n),
  },
  ...IS_FULL && {
    "the task, with 1 to 30 repeats": {
      ...{ tasks: 80, repeats: `ceil(30 * pow(${uniform("seed", "task", 9)}, 3))::integer`, spread: 10 },
      input: (n) => uniform("seed", "task", n),
    },
  },
};

for (const [name, { tasks, repeats, spread, input }] of Object.entries(USELESS)) {
  Deno.test(`a fit finds no ranking in ${name}`, async () => {
    using tmp = scratch();
    await addRows(
      tmp.store,
      `select *, unnest(range(${repeats})) as trial from range(${SEEDS}) seeds(seed), range(${tasks}) tasks(task)`,
      {
        ...labels,
        prediction_source: "'stated'",
        predicted_success: input(1),
        steps: `50 * ${input(2)}`,
        output_tokens: `exp(10 * ${input(3)})`,
        outcome: `if(${spread} * ${normal("seed", "task", 4)} + ${
          normal("seed", "task", "trial", 5)
        } > -0.3, 'success', 'failure')`,
      },
    );
    const { slices } = await fitMonitor(tmp.store);
    const rows = await query(tmp.store, "select ranking_verdict from metrics_by_source where signal_source = 'fitted'");
    const [better, inverted] = ["better_than_chance", "inverted"].map((verdict) =>
      rows.filter(({ ranking_verdict }) => ranking_verdict === verdict).length / SEEDS
    );
    const learned = share(slices, ({ verdict }) => verdict === "fitted");
    show(name, { better, inverted, learned });
    assert.equal(rows.length, Math.round(learned * SEEDS), "a fit that learned nothing shows no ranking");
    assert.ok(better <= 0.05 && inverted <= 0.05 && learned <= 0.15, JSON.stringify({ better, inverted, learned }));
  });
}

Deno.test("a shuffled record earns no ranking and no trust", async () => {
  using tmp = scratch();
  // Each model finds other tasks hard, and is wrong in about 16% of them.
  await addRows(
    tmp.store,
    `from range(${SEEDS}) seeds(seed), range(300) tasks(task), range(5) trials(trial)`,
    {
      ...labels,
      model: "'m' || trial",
      outcome: `if(${normal("seed", "task", "trial", 1)} > -1, 'success', 'failure')`,
    },
  );
  const { slices } = await fitMonitor(tmp.store);
  const [found] = await query(
    tmp.store,
    `select (select count(*) from metrics_by_model where ranking_verdict = 'better_than_chance') as better,
      (select count(*) from trust where verdict like 'trust%') as trusted`,
  );
  const used = share(slices, ({ uses_record }) => uses_record);
  show("shuffled records", { used, ...found, of: slices.length });
  assert.ok(
    used <= 0.1 && found.better <= 0.05 * slices.length && found.trusted === 0,
    JSON.stringify({ used, found }),
  );
});

Deno.test("a saved threshold keeps its target on fresh data", async () => {
  using tmp = scratch();
  const [target, repeats] = [0.2, IS_FULL ? 2 : 1];
  await addRows(
    tmp.store,
    `select *, 2 * ${normal("seed", "task", 1)} as told
    from range(${SEEDS}) seeds(seed), range(1800) tasks(task), range(${repeats}) trials(trial)`,
    {
      ...labels,
      prediction_source: "'stated'",
      predicted_success: "1 / (1 + exp(-2 - told))",
      outcome: `if(${uniform("seed", "task", 2)} < 1 / (1 + exp(-told)), 'success', 'failure')`,
    },
  );
  const { monitor } = await fitMonitor(tmp.store, { target });
  // The true error rate of what is kept, by integrating over the normal distribution.
  const riskOf = ({ task_family }, isKept) => {
    let [kept, errors] = [0, 0];
    for (let z = -5; z < 5; z += 0.005) {
      const episode = { task_family, prediction_source: "stated", predicted_success: sigmoid(2 + 2 * z) };
      if (!isKept(scoreEpisode(monitor, episode))) continue;
      kept += Math.exp(-z * z / 2), errors += Math.exp(-z * z / 2) * sigmoid(-2 * z);
    }
    return errors / kept;
  };
  const found = share(monitor.slices, ({ threshold }) => threshold.verdict === "threshold_found");
  const missed = share(monitor.slices, (slice) => riskOf(slice, ({ advice }) => advice === "keep") > target);
  show("saved thresholds", { found, missed });
  assert.ok(found > 0.3 && missed <= 0.05, JSON.stringify({ found, missed }));
  assert.equal(share(monitor.slices, (slice) => riskOf(slice, ({ p }) => p > 0.3) > target), 1, "a guessed one misses");
});

Deno.test("an estimate covers the true rate, whatever the judge", async () => {
  using tmp = scratch();
  const [seeds, size] = IS_FULL ? [1000, 300] : [60, 300];
  const judges = {
    "nearly perfect": "if(u < 0.02, 1 - y, y)",
    lenient: "if(u < 0.4, 1, y)",
    useless: "u",
    ...IS_FULL && { inverted: "1 - y", graded: "0.3 + 0.3 * y + 0.4 * u" },
  };
  for (const [rate, labelled] of IS_FULL ? [[0.5, 50], [0.9, 50], [0.7, 100]] : [[0.8, 50]]) {
    const store = tmp.path(`${rate}`);
    await addRows(
      store,
      `select *, 0 as trial, (${uniform("seed", "task", 1)} < ${rate})::integer as y, ${uniform("seed", "task", 2)} as u
      from range(${seeds}) seeds(seed), range(${size}) tasks(task)`,
      {
        ...labels,
        signals: `[${
          Object.entries(judges).map(([name, score]) =>
            `{source: '${name}', name: 'score', value: (${score})::double, kind: 'probability', spread: null, repeats: null}`
          )
        }]`,
        outcome: `if(task < ${labelled}, if(y = 1, 'success', 'failure'), null)`,
      },
    );
    const rows = await query(
      store,
      `select signal_source, avg((${rate} between success_rate_low and success_rate_high)::integer) as covered,
        avg((abs(success_rate - ${rate}) < 1.96 * success_rate_se)::integer) as covered_uncorrected,
        avg((success_rate_high - success_rate_low) / (labels_only_high - labels_only_low)) as width
      from success_estimates_by(assume_random := true) group by all order by all`,
    );
    show({ rate, labelled }, rows.map((row) => JSON.stringify(row)));
    assert.equal(rows.length, Object.keys(judges).length);
    // Sixty seeds cannot tell 95% from 90%.
    for (const row of rows) assert.ok(row.covered >= (IS_FULL ? 0.93 : 0.88), JSON.stringify(row));
    assert.ok(rows.find(({ signal_source }) => signal_source === "nearly perfect").width < 0.85);
  }
});
