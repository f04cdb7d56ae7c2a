/**
 * What makes a claim doubtful before anyone has checked it: as numbers for the forecast, and in words for the reviewer.
 *
 * @module
 */
import { scaleInput } from "../monitor/scales.ts";
import type { Labels } from "./bound.ts";
import type { Facts, Input } from "./claims.ts";
import type { Evidence } from "./forecast.ts";

/** The first of these that is known measures how long a run was. */
const EFFORTS = ["output_tokens", "steps", "calls", "seconds"];

// What each adds to the log-odds of being false, until labels say otherwise.
const PER_DEVIATION_OF_EFFORT = 0.35;
const PER_DEVIATION_OF_CONFIDENCE = -0.7;
const PER_LOG_ODDS_OF_OTHER_MODELS = -0.4;
// A task on which others claimed falsely is more of a danger than one that they gave up.
const PER_LOG_ODDS_OF_OTHER_CLAIMS = -0.7;
const PER_LOG_ODDS_OF_EARLIER_RUNS = -0.9;
const FOR_A_FAILED_CHECK = 2;
const FOR_UNTESTED_EDITS = 0.3;

// How much the log-odds are thought to vary between models, between tasks, and between models on one task.
const MODEL_VARIANCE = 0.5;
const TASK_VARIANCE = 1.5;
const REPEAT_VARIANCE = 2;

/** `claims` has a gap where a claim has been withdrawn. Their own outcomes are not looked at. */
export function evidenceOf(claims: (Facts | undefined)[], earlier: Facts[], inputs: Input[]): Evidence {
  const rows = [...claims, ...earlier];
  const everyRow = Int32Array.from(rows.keys());
  const column = (read: (facts: Facts) => number | null | undefined): Float64Array =>
    Float64Array.from(rows, (facts) => (facts && read(facts)) ?? NaN);
  const standardised = new Map(inputs.flatMap((input) => {
    const scaled = scaleInput({ ...input, values: column(({ inputs }) => inputs[input.input]) }, everyRow);
    return scaled?.sd ? [[input.input, scaled.values.map((value) => (value - scaled.mean) / scaled.sd || 0)]] : [];
  }));
  const effort = standardised.get(EFFORTS.find((name) => standardised.has(name))!);
  const confidences = [...standardised].filter(([name]) => name.startsWith("signal:")).map(([, values]) => values);
  const others = centred(column(({ other_models }) => other_models));
  const otherClaims = centred(
    column((row) =>
      row.other_models === null ? null : Math.log((row.n_other_right! + 0.5) / (row.n_other_wrong! + 0.5))
    ),
  );
  const own = centred(column(({ earlier_runs }) => earlier_runs));
  const failedCheck = centred(column(({ evidence }) => Number(evidence === "failed")));
  const untested = centred(column(({ evidence }) => Number(evidence === "stale" || evidence === "none")));
  const parts: [number, Float64Array | undefined][] = [
    [PER_DEVIATION_OF_EFFORT, effort],
    ...confidences.map((values): [number, Float64Array] => [PER_DEVIATION_OF_CONFIDENCE / confidences.length, values]),
    [PER_LOG_ODDS_OF_OTHER_MODELS, others],
    [PER_LOG_ODDS_OF_OTHER_CLAIMS, otherClaims],
    [PER_LOG_ODDS_OF_EARLIER_RUNS, own],
    [FOR_A_FAILED_CHECK, failedCheck],
    [FOR_UNTESTED_EDITS, untested],
  ];
  const groups = (keyOf: (facts: Facts) => string | null): Int32Array => {
    const numbers = new Map<string, number>();
    return Int32Array.from(rows, (facts, row) => {
      const key = facts && keyOf(facts);
      return key ? numbers.getOrInsert(key, row) : -1;
    });
  };
  return {
    guess: Float64Array.from(rows, (_, row) => parts.reduce((sum, [by, values]) => sum + by * (values?.[row] ?? 0), 0)),
    inputs: [
      ...standardised.values(),
      ...[others, otherClaims, own, failedCheck, untested].filter((values) => values.some(Boolean)),
    ],
    groupings: [
      { group: groups(({ model }) => model), variance: MODEL_VARIANCE },
      { group: groups(({ task_id }) => task_id), variance: TASK_VARIANCE },
      { group: groups(({ task_id, model }) => task_id && `${task_id}\n${model}`), variance: REPEAT_VARIANCE },
    ],
    earlier: earlier.map(({ y }) => (y ? "right" : "wrong")),
  };
}

/** With 0 for unknown. */
function centred(values: Float64Array): Float64Array {
  const known = values.filter(Number.isFinite);
  const mean = known.reduce((sum, value) => sum + value, 0) / known.length;
  return values.map((value) => value - mean || 0);
}

/** What speaks against a claim, as sentences. */
export function doubtsAbout(claim: Facts, batch: (Facts | undefined)[], labels: Labels): string[] {
  const { n_other_runs, n_other_successes, n_earlier_runs, n_earlier_successes, task_id, inputs } = claim;
  const shareOfBatch = (name: string, holds: (other: number, own: number) => boolean): number => {
    const known = batch.flatMap((other) => other?.inputs[name] ?? []);
    return Math.floor(100 * known.filter((other) => holds(other, inputs[name]!)).length / known.length);
  };
  const known = Object.keys(inputs).filter((name) => inputs[name] !== null);
  const effort = EFFORTS.find((name) => known.includes(name));
  const confidence = known.find((name) => name.startsWith("signal:"));
  const shorter = effort ? shareOfBatch(effort, (other, own) => other < own) : 0;
  const surer = confidence ? shareOfBatch(confidence, (other, own) => other > own) : 0;
  const nWrong =
    batch.filter((other, at) => other !== claim && other?.task_id === task_id && labels[at] === "wrong").length;
  return [
    claim.evidence === "failed" && "The last test run that was recognised failed.",
    claim.evidence === "stale" && "It edited code after the last test run that was recognised.",
    claim.evidence === "none" && "No test run was recognised.",
    task_id && nWrong && `You found ${nWrong} other ${nWrong === 1 ? "claim" : "claims"} on this task to be false.`,
    claim.other_models! < 0 &&
    `The task is hard: other models solved it in ${n_other_successes} of ${n_other_runs} runs.`,
    claim.n_other_wrong! > claim.n_other_right! && claim.n_other_wrong! + claim.n_other_right! < n_other_runs! &&
    `Other models claimed this task falsely ${claim.n_other_wrong} times, and rightly ${claim.n_other_right}.`,
    claim.earlier_runs! < 0 &&
    `This model solved the task in ${n_earlier_successes} of ${n_earlier_runs} earlier runs.`,
    surer >= 70 && `Its ${confidence!.slice("signal:".length)} is lower than in ${surer}% of this batch.`,
    shorter >= 70 && `It took more ${effort!.replace("_", " ")} than ${shorter}% of this batch.`,
  ].filter((sentence) => typeof sentence === "string");
}
