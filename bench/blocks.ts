/**
 * A block of trials is one subject's responses in one situation. It gives events and a table of ratings.
 *
 * @module
 */
import { configHash, stableId } from "../src/events/ids.ts";
import type { Event } from "../src/events/schema.ts";
import { LOGPROB_SOURCE, logprobSignals } from "../src/model/answers.ts";
import { BENCH_VERSION, type LabelledItem } from "./items.ts";
import { type Counts, countTrials } from "./metad/counts.ts";
import { assess, type Rule, signalsOf } from "./monitor.ts";
import type { Situation } from "./situations.ts";
import { CONTROL_COSTS, type Response, type Subject } from "./subject.ts";

export const RATING_LEVELS = 4;
export const STATED_SOURCE = "stated";
export const MONITOR_SOURCE = "reference_monitor";

export interface Block {
  /** Covers the responses, so that other answers to the same items are other episodes. */
  runId: string;
  subject: Subject;
  situation: Situation;
  /** The signal whose values stand as the confidence of each guess. */
  source: string;
  itemCount: number;
  trials: (LabelledItem & Response)[];
}

/** The blocks in which the subject responded at all, in the order of the items. */
export function blocksOf(subject: Subject, items: LabelledItem[]): Block[] {
  return [...Map.groupBy(subject.items ?? items, ({ situation }) => situation)].map(([situation, asked]) => {
    const trials = asked.flatMap(({ item, gold }) => {
      const response = subject.respond({ item, situation });
      return response ? [{ item, gold, situation, ...response }] : [];
    });
    const responses = trials.map((
      { item, guess, control, tokens, answerProbability },
    ) => [item.item_id, guess, control, tokens, ...answerProbability === undefined ? [] : [answerProbability]]);
    const name = subject.name + (subject.route ?? "");
    const runId = `bench-${stableId(name, subject.isSimulated, JSON.stringify(responses)).slice(0, 16)}`;
    return { runId, subject, situation, source: STATED_SOURCE, itemCount: asked.length, trials };
  }).filter(({ trials }) => trials.length > 0);
}

/** The same answers with their tokens' probability as the confidence, if there is any. */
export function byLogprobs(block: Block): Block[] {
  if (block.trials.every(({ answerProbability }) => answerProbability === undefined)) return [];
  const trials = block.trials.map(({ guess, answerProbability: confidence, ...trial }) => ({
    ...trial,
    guess: guess && confidence !== undefined ? { ...guess, confidence } : null,
  }));
  return [{ ...block, source: LOGPROB_SOURCE, trials }];
}

/** The plain path always proceeds; the shadow is the reference monitor. */
export function* eventsOf(blocks: Block[], rules: readonly Rule[]): Generator<Event> {
  const config_hash = configHash({ costs: CONTROL_COSTS, rules: rules.map(({ name, sets }) => ({ name, sets })) });
  for (const { runId, subject, situation, trials } of blocks) {
    for (const { item, gold, guess, control, tokens, answerProbability } of trials) {
      const episode_id = `${runId}-${item.item_id}`;
      const monitor = assess(signalsOf(item), rules);
      const signals = logprobSignals(answerProbability);
      if (monitor.success !== null) {
        signals.push({
          source: MONITOR_SOURCE,
          name: "predicted_success",
          value: monitor.success,
          kind: "probability",
        });
      }
      yield {
        type: "episode",
        episode_id,
        task_family: `bench_${situation.name}`,
        decision_seam: "answer",
        control,
        plain_control: "proceed",
        shadow_control: monitor.control,
        predicted_success: guess?.confidence,
        prediction_source: guess ? STATED_SOURCE : undefined,
        signals: signals.length ? signals : undefined,
        knowledge_boundary: monitor.boundary,
        run_id: runId,
        task_id: item.item_id,
        model: subject.name,
        route: subject.route,
        model_family: subject.isSimulated ? "simulated" : undefined,
        actual_cost: CONTROL_COSTS[control],
        plain_cost: CONTROL_COSTS.proceed,
        currency: "points",
        ...tokens,
        is_synthetic: true,
        monitor_version: `bench-${BENCH_VERSION}`,
        config_hash,
      };
      if (!guess) continue;
      yield {
        type: "outcome",
        episode_id,
        outcome: guess.answer === gold ? "success" : "failure",
        outcome_source: "gold_label",
        outcome_path: control === "proceed" ? "actual" : "plain",
      };
    }
  }
}

/**
 * Rates each guess by the quarter of the block's confidences that it falls in; equal confidences share the rating of
 * their middle. Fixed cuts would put all of an overconfident system's answers at the top, and hide how it orders them.
 */
export function ratingCounts({ trials }: Block): Counts {
  const guesses = trials.flatMap(({ gold, guess }) => (guess ? [{ gold, ...guess }] : []));
  const ties = Map.groupBy(guesses.toSorted((a, b) => a.confidence - b.confidence), ({ confidence }) => confidence);
  let below = 0;
  const rated = [...ties.values()].flatMap((tied) => {
    const rating = 1 + Math.floor(RATING_LEVELS * (below + tied.length / 2) / guesses.length);
    below += tied.length;
    return tied.map(({ gold, answer }) => ({ isS2: gold === "yes", answeredS2: answer === "yes", rating }));
  });
  return countTrials(rated, RATING_LEVELS);
}
