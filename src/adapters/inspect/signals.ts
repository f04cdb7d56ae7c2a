/**
 * The signals that an Inspect log gives without a stated confidence.
 *
 * @module
 */
import type { Signal } from "../../events/schema.ts";
import { isLogProbability, NO_LOG_PROBABILITY } from "../eval_tools/grades.ts";
import type { ReadContext } from "../eval_tools/tool.ts";
import type { LoggedSample } from "./log.ts";
import { textOf } from "./system.ts";

/** The probability of a long answer is near 0 however sure the model is, so the mean per token is kept as well. */
export function logprobSignals({ output }: LoggedSample, { tally }: ReadContext): Signal[] {
  const logprobs = output?.choices?.[0]?.logprobs?.content?.map(({ logprob }) => logprob) ?? [];
  if (logprobs.length === 0) return [];
  if (!logprobs.every(isLogProbability)) {
    tally(NO_LOG_PROBABILITY);
    return [];
  }
  const total = logprobs.reduce((sum, logprob) => sum + Math.min(0, logprob), 0);
  const signals: Signal[] = [
    { source: "answer_probability", name: "logprobs", value: Math.exp(total), kind: "probability" },
    { source: "mean_logprob", name: "logprobs", value: total / logprobs.length, kind: "rank" },
  ];
  return signals.filter(({ value }) => Number.isFinite(value));
}

/** For each epoch, the share of the sample's other epochs with the same answer, ignoring case and spacing. */
export function agreementSignals(samples: LoggedSample[], checker: string | undefined): Map<LoggedSample, Signal[]> {
  const answerOf = ({ scores, output }: LoggedSample): string =>
    ((scores?.[checker ?? ""] ?? Object.values(scores ?? {})[0])?.answer ?? output?.completion ??
      textOf(output?.choices?.[0]?.message))
      .toLowerCase().normalize().replace(/\s+/g, "");
  const answered = samples.filter((sample) =>
    sample.error == null && sample.invalidation == null && !sample.transcript.isReplay && answerOf(sample)
  );
  const signals = new Map<LoggedSample, Signal[]>();
  for (const epochs of Map.groupBy(answered, ({ id }) => id).values()) {
    if (epochs.length < 2) continue;
    for (const alike of Map.groupBy(epochs, answerOf).values()) {
      const value = (alike.length - 1) / (epochs.length - 1);
      for (const sample of alike) {
        signals.set(sample, [{ source: "agreement", name: "agreement", value, kind: "rank", repeats: epochs.length }]);
      }
    }
  }
  return signals;
}
