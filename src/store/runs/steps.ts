/**
 * Moves responses between runs, and counts a run again when it has gained or lost some.
 *
 * @module
 */
import type { Steps } from "../../events/records.ts";
import type { Episode } from "../../events/schema.ts";

type Response = Steps["responses"][number];

/** What a run counts in another: numbers of steps and of turns. */
export interface Copied {
  steps: number[];
  turns: number[];
}

/** For each response with an id, a key that its copies share. A gateway may give other responses the same id. */
export function responseKeys({ responses, calls }: Steps): Map<string, Response> {
  const tools: string[] = [];
  for (const { step, tool } of calls) tools[step] ??= tool;
  return new Map(
    responses.filter(({ response_id }) => response_id !== null).map((response) => [
      `${response.response_id} ${response.input_tokens ?? ""} ${tools[response.step] ?? ""}`,
      response,
    ]),
  );
}

/** These steps, and the turns that have no other. */
export function copiedAmong({ responses }: Steps, steps: Set<number>): Copied {
  const turns = [...Map.groupBy(responses, ({ turn }) => turn)].filter(([, all]) =>
    all.every(({ step }) => steps.has(step))
  );
  return { steps: [...steps].sort((a, b) => a - b), turns: turns.map(([turn]) => turn) };
}

function without({ responses, calls, turns }: Steps, copied: Copied): Steps {
  const [steps, goneTurns] = [new Set(copied.steps), new Set(copied.turns)];
  return {
    responses: responses.filter(({ step }) => !steps.has(step)),
    calls: calls.filter(({ step }) => !steps.has(step)),
    turns: turns.filter(({ turn }) => !goneTurns.has(turn)),
  };
}

/** The episode of a run that began with a copy of another's history. A producer's totals include that, and so go. */
export function withoutCopied(episode: Episode, steps: Steps, copied: Copied): Episode {
  const own = without(steps, copied);
  const start = startOf(own);
  const end = Date.parse(episode.observed_at ?? "") + (episode.seconds ?? NaN) * 1000;
  const seconds = Math.round(end - Date.parse(start ?? "")) / 1000;
  return {
    ...recounted(episode, steps, own, []),
    ...start && { observed_at: start, seconds: seconds >= 0 ? seconds : undefined },
  };
}

interface Part {
  episode: Episode;
  steps: Steps;
}

/** A run with the responses that only another part of it holds, as after a resume. Undefined if there are none. */
export function united(main: Part, other: Part): Part | undefined {
  const ids = new Set(main.steps.responses.map(({ response_id }) => response_id));
  const shared = other.steps.responses.filter(({ response_id }) => response_id === null || ids.has(response_id));
  if (shared.length === other.steps.responses.length) return;
  const extra = without(other.steps, copiedAmong(other.steps, new Set(shared.map(({ step }) => step))));
  // Without times, a producer's running total shows which part came later.
  const order = (part: Part, steps: Steps): string =>
    startOf(steps) ?? String(part.episode.input_tokens ?? 0).padStart(16, "0");
  const steps = order(other, extra) < order(main, main.steps) ? joined(extra, main.steps) : joined(main.steps, extra);
  const spans = [main, other].map((
    { episode },
  ) => [Date.parse(episode.observed_at ?? ""), (episode.seconds ?? 0) * 1000]);
  const [start, end] = [Math.min(...spans.map(([at]) => at!)), Math.max(...spans.map(([at, length]) => at! + length!))];
  const times = end > start && { observed_at: new Date(start).toISOString(), seconds: Math.round(end - start) / 1000 };
  return { episode: { ...recounted(main.episode, main.steps, steps, [main.episode, other.episode]), ...times }, steps };
}

/** One part after the other, numbered anew. A turn that both hold is one. */
function joined(...parts: Steps[]): Steps {
  const all: Steps = { responses: [], calls: [], turns: [] };
  let nTurns = 0;
  for (const { responses, calls, turns } of parts) {
    const [turnOf, stepOf] = [new Map<number, number>(), new Map<number, number>()];
    for (const turn of turns) {
      const same = turn.turn_id === null ? undefined : all.turns.find(({ turn_id }) => turn_id === turn.turn_id);
      turnOf.set(turn.turn, same?.turn ?? ++nTurns);
      if (!same) all.turns.push({ ...turn, turn: nTurns });
    }
    const turn = (number: number): number => turnOf.get(number) ?? Math.max(1, nTurns);
    for (const response of responses) {
      stepOf.set(
        response.step,
        all.responses.push({ ...response, turn: turn(response.turn), step: all.responses.length + 1 }),
      );
    }
    for (const call of calls) {
      all.calls.push({ ...call, turn: turn(call.turn), step: stepOf.get(call.step)!, call: all.calls.length + 1 });
    }
  }
  return all;
}

function startOf({ turns, responses }: Steps): string | undefined {
  const [first] = responses;
  return turns.find(({ turn }) => turn === first?.turn)?.started_at ?? first?.responded_at ?? undefined;
}

const sum = ({ responses }: Steps, field: "input_tokens" | "cached_tokens" | "output_tokens" | "cost_usd"): number =>
  responses.reduce((total, response) => total + (response[field] ?? 0), 0);

/** The features of the source `trajectory` that are sums over steps. */
const COUNTS: Record<string, (steps: Steps) => number> = {
  tool_calls: ({ calls }) => calls.length,
  tool_errors: ({ calls }) => calls.filter(({ is_error }) => is_error).length,
  repeated_calls: ({ calls }) => calls.filter(({ is_repeat }) => is_repeat).length,
  cached_tokens: (steps) => sum(steps, "cached_tokens"),
  requests: ({ turns }) => turns.length,
};

/** @param totals Episodes whose usage the run's cannot be below. */
function recounted(episode: Episode, before: Steps, after: Steps, totals: Episode[]): Episode {
  const spent = (field: "input_tokens" | "output_tokens" | "actual_cost", summed: number): number | undefined =>
    Math.max(summed, ...totals.map((total) => total[field] ?? 0)) || undefined;
  const actual_cost = spent("actual_cost", sum(after, "cost_usd"));
  return {
    ...episode,
    steps: episode.steps && Math.max(0, episode.steps + after.responses.length - before.responses.length),
    input_tokens: spent("input_tokens", sum(after, "input_tokens")),
    output_tokens: spent("output_tokens", sum(after, "output_tokens")),
    actual_cost,
    currency: actual_cost === undefined ? undefined : episode.currency ?? "USD",
    signals: episode.signals?.map((signal) => {
      const count = signal.source === "trajectory" ? COUNTS[signal.name] : undefined;
      return count ? { ...signal, value: Math.max(0, signal.value + count(after) - count(before)) } : signal;
    }),
  };
}
