/**
 * Tells the user what was read, and what would make its figures easy to misread.
 *
 * @module
 */
import type { Note } from "../../text/notes.ts";
import type { Decision } from "./decision.ts";
import type { Layer9 } from "./layer9.ts";
import type { Protocol } from "./protocol.ts";
import { RUNNING_RATE } from "./running_rate.ts";

export function summarize(run: string, decisions: Decision[], note: Note): void {
  const families = Map.groupBy(decisions, ({ episode }) => episode.task_family);
  const counts = [...families].map(([family, { length }]) => `${length} ${family}`);
  note(counts.length > 0 ? `run ${run}: ${counts.join(", ")}.` : "the checkout holds no decisions yet.");

  const hasOwnPrediction = ({ episode }: Decision): boolean =>
    (episode.prediction_source ?? RUNNING_RATE) !== RUNNING_RATE;
  const silent = [...families].filter(([, members]) => !members.some(hasOwnPrediction)).map(([family]) => family);
  if (silent.length > 0) note(`Joni states no prediction for: ${silent.join(", ")}.`);
  if (["hypothesis", "trial", "call"].some((family) => families.has(family))) {
    note(`${RUNNING_RATE} is metacog's baseline from earlier outcomes, not Joni's self-assessment.`);
  }
  if (families.has("trial")) note("trial: a simulator decides these, so they are marked synthetic.");
}

export function noteEvictions(layer9: Layer9, protocol: Protocol, note: Note): void {
  const failed = [...layer9.creationOf].filter(([, { episode, results }]) =>
    episode.task_family === "hypothesis" && results[0]?.outcome === "failure"
  );
  const evicted = failed.filter(([claim]) => protocol.moves.get(claim)?.at(-1)?.kind === "evicted");
  if (evicted.length === 0) return;
  note(
    `hypothesis: ${evicted.length} of ${failed.length} failures are evictions from a full backlog, not refutations.`,
  );
}
