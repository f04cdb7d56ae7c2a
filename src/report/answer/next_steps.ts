/**
 * What to do next, most pressing first. No command holds a user's text, so each can be pasted into a shell.
 *
 * @module
 */
import { code, type Step, strong, type Text, text } from "../document.ts";
import type { Finding, Topic } from "../findings/rule.ts";
import { count, counted, roughCount } from "../numbers.ts";
import { agentKey, distinct, fittedTest, isThin, MIN_OUTCOMES, type Results, type Subject, total } from "../rows.ts";
import { casesOf } from "./sentences.ts";
import { caseNamer, moreOutcomes } from "./verdicts.ts";

const MOST_STEPS = 4;
/** With more episodes to check than this, a random sample is the practical way. */
const SAMPLE = 100;

type Advice = (results: Results, findings: Finding[]) => Step | false;

const step = (action: string, why: Text, ...commands: string[]): Step => ({
  text: text`${strong(action)} ${why}`,
  commands,
});

const supplyOutcomes: Advice = ({ task_families }, findings) => {
  if (!casesOf(findings, ["unresolved"]).length) return false;
  const [missing, known] = [
    total(task_families, (row) => row.n_episodes - row.n),
    total(task_families, (row) => row.n),
  ];
  return step(
    known ? "Supply the missing outcomes." : "Supply outcomes.",
    text`Draw episodes to check, fill in the column ${code("outcome")} from tests or a review, and import the table.`,
    `metacog sample --n ${Math.min(SAMPLE, missing)} --out outcomes.csv`,
    "metacog import outcomes outcomes.csv --id episode_id --outcome outcome --outcome-source human_decision",
    ...(missing > SAMPLE ? ["metacog estimate"] : []),
  );
};

const splitPooled: Advice = ({ drift, trust, metrics_by_model }, findings) => {
  if (drift.some(({ alarm }) => alarm)) {
    const why = text`Then report on the later part alone, with ${code("--where")}.`;
    return step("Find out what changed.", why, 'metacog sql "from drift where alarm"');
  }
  const hasRoutes = trust.some((row) => row.n_routes! > 1);
  const field = hasRoutes ? "route" : "run_id";
  return (hasRoutes || findings.some(({ isPooled }) => isPooled)) && step(
    `Look at each ${hasRoutes ? "route" : "run"} by itself.`,
    text`The option ${code("--where")} gives a report on one of them.`,
    metrics_by_model.length
      ? `metacog metrics --by model ${field}`
      : `metacog sql "from agent_reliability_by(['${field}'])"`,
  );
};

const useThreshold: Advice = (results) => {
  const rows = results.trust.filter(({ verdict }) => verdict === "trust_above_threshold");
  return rows.some((row) => !fittedTest(results)(row)) && step(
    "Check the answers below each threshold.",
    text`Before a threshold steers the agent, test it on later episodes with the adoption gate.`,
    `metacog thresholds --target ${rows[0]!.target}`,
    "metacog gate example",
  );
};

const fitMonitor: Advice = (results, findings) => {
  if (casesOf(findings, ["fitted"], ({ level }) => level === "good").length) {
    return step(
      "Save the fitted monitor, and let it pick the new runs to review.",
      text`Saving certifies a threshold of its own. Apply it after importing new runs.`,
      "metacog fit --out monitor.json",
      "metacog apply monitor.json",
    );
  }
  if (results.fitted_signals.length) return false;
  const isMiscalibrated = casesOf(findings, ["too_high", "too_low", "uneven"]).length > 0;
  // A fit learns nothing from a signal that does not rank.
  const ranks = casesOf(findings, ["ranks"], ({ level }) => level === "good").length > 0;
  return isMiscalibrated && ranks &&
    step("Fit a monitor.", text`It turns the stated confidence into a probability that holds.`, "metacog fit");
};

const collectMore: Advice = ({ trust }) => {
  const rows = trust.filter((row) => moreOutcomes(row) !== null && row.n === row.n_answers)
    .sort((a, b) => moreOutcomes(a)! - moreOutcomes(b)!);
  const [nearest] = rows;
  return !!nearest && step(
    "Run more tasks.",
    text`About ${roughCount(moreOutcomes(nearest)!)} more checked answers would settle ${
      trust.length > 1 ? caseNamer(trust)(nearest) : "the verdict"
    }${rows.length > 1 && `, the nearest of ${count(rows.length)} open cases`}.${
      nearest.n_tasks < Math.min(nearest.n, MIN_OUTCOMES) &&
      ` They must be new tasks: a verdict needs ${MIN_OUTCOMES}, and there ${nearest.n_tasks === 1 ? "is" : "are"} ${
        count(nearest.n_tasks)
      }.`
    } Then scan again.`,
  );
};

const logConfidence: Advice = ({ trust }, findings) => {
  const dark = casesOf(findings, ["dark"]);
  return dark.length > 0 && step(
    "Log a confidence.",
    text`Have the agent state its chance of success before the result is known, and record it as
      ${code("predicted_success")} with a ${code("prediction_source")}.${
      dark.length < trust.length && ` It is often missing in ${count(dark.length)} of ${counted(trust.length, "case")}.`
    }`,
  );
};

const readFailures: Advice = ({ confident_failures: failures }, findings) => {
  // The highest scores of a signal that does not rank are no better a pick than any others.
  const signalKey = (row: Subject): string => agentKey(row) + row.signal_source;
  const listed = new Set(failures.map(signalKey));
  const ranks = (wanted: Topic): boolean =>
    findings.some(({ topic, isPooled, cases }) =>
      topic === wanted && !isPooled && cases.some(({ row }) => listed.has(signalKey(row!)))
    );
  const action = ranks("ranks")
    ? "Read the failures of which it was surest."
    : failures.some(({ signal_source }) => signal_source === null)
    ? 'Read the runs whose "done" was false.'
    : ranks("fitted") && "Read the failures that the fitted monitor missed.";
  return action && step(action, text`Each model's section lists them by id.`, 'metacog sql "from confident_failures"');
};

const compareModels: Advice = ({ ranks, trust, task_families }) => {
  if (ranks.some((row) => row.n_models > 1 && !isThin(row))) {
    return step("Choose a model.", text`This ranks them on the tasks that they share.`, "metacog rank");
  }
  const hasRivals = distinct(trust, agentKey).length > task_families.length;
  return hasRivals && task_families.every((row) => row.n_with_task_id === 0) &&
    step("Log the task.", text`Models can be compared only on episodes that share a ${code("task_id")}.`);
};

const ADVICE = [
  supplyOutcomes,
  splitPooled,
  useThreshold,
  fitMonitor,
  collectMore,
  compareModels,
  readFailures,
  logConfidence,
];

export function nextSteps(results: Results, findings: Finding[]): Step[] {
  const steps = ADVICE.map((advice) => advice(results, findings)).filter((found) => found !== false);
  if (steps.length) return steps.slice(0, MOST_STEPS);
  return [step("Keep watching.", text`Scan new logs into the same store; the report then says if the figures drift.`)];
}
