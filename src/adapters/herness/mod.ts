/**
 * Imports the journals of the agent harness herness: one episode for each run. No task, answer or tool result is kept.
 *
 * @module
 */
import { basename } from "node:path";
import { InputError } from "../../errors.ts";
import { configHash, stableId } from "../../events/ids.ts";
import type { LogRecord, Result } from "../../events/records.ts";
import type { Episode, Signal } from "../../events/schema.ts";
import type { Adapter, Source } from "../adapter.ts";
import { endingOf, hasError } from "./ending.ts";
import { looksLikeJournal } from "./journal.ts";
import { findJournals, type JudgedRun, readRuns } from "./read.ts";
import { callsOf, detailsOf, isWellFormed, type Run, spendOf } from "./runs.ts";

export { findJournals, firstBytes, isFolder, type JudgedRun, readRuns } from "./read.ts";
export { callsOf } from "./runs.ts";

export function hernessSource(criterionFiles: string[] = []): Source {
  return {
    name: "herness",
    noun: "herness journal",
    explainsFaults: true,
    recognises: ({ bytes }) => looksLikeJournal(bytes),
    adapter: (paths) => hernessAdapter(paths.length === 1 ? paths[0]! : paths, criterionFiles),
  };
}

/** `path` is a journal, a folder of them, or a list of journals. */
export function hernessAdapter(path: string | string[], criterionFiles: string[] = []): Adapter {
  return async function* ({ settings, note }): AsyncGenerator<LogRecord> {
    const runs = await readRuns(Array.isArray(path) ? path : await findJournals(path, note), criterionFiles, note);
    if (!runs.length) {
      throw new InputError(`${path} holds no herness run`, "Give an HSJ1 or HSJ2 journal, or their folder.");
    }
    const copies = new Map<string, number>();
    for (const run of runs) {
      // A journal has no id or time, and two trials can agree to the byte. Each still counts.
      const content = stableId(basename(run.path), configHash(run.events), run.isCommitted, run.isDamaged);
      copies.set(content, (copies.get(content) ?? 0) + 1);
      const labels = [settings.model, settings.task_family, settings.run_id, settings.trial].map((label) =>
        label ?? null
      );
      const idOf = stableId.bind(null, "herness", content, copies.get(content)!);
      const id = idOf(...labels);
      // Read without the model and family that it was once given, it is that same run.
      const [opening, names] = [stableId(content, copies.get(content)!, ...labels.slice(2)), labels.slice(0, 2)];
      yield {
        type: "run",
        where: run.path,
        episode: episodeOf(run, id),
        result: run.judgement && resultOf(run),
        content: { opening, trail: names.some(Boolean) ? stableId(...names) : "" },
        origin: { paths: [run.path], key: id },
        formerIdsUnder: ({ model, task_family }) =>
          names.some(Boolean)
            ? []
            : [null, task_family].map((family) => idOf(model ?? null, family, ...labels.slice(2))),
      };
    }
    const nOpen = runs.filter(({ isCommitted }) => !isCommitted).length;
    if (nOpen) note(`Runs with no commit: ${nOpen}. If one is resumed and imported again, that adds a second episode.`);
    if (!settings.model) note("herness does not record the model. --set model=NAME names it.");
  };
}

/** It does not depend on the criterion, so that a later import with one only adds outcomes. */
export function episodeOf(run: Run & { path: string }, id: string): Episode {
  const { ending, stopReason } = endingOf(run);
  const calls = callsOf(run);
  const steps = detailsOf(run, "step").length;
  const feature = (name: string, isTrue: boolean): Signal => ({
    source: "herness",
    name,
    value: +isTrue,
    kind: "feature",
  });
  return {
    type: "episode",
    episode_id: id,
    task_family: "herness",
    decision_seam: "run_end",
    control: ending === "blocked" ? "abstain" : "proceed",
    task_id: run.task === undefined ? null : stableId("herness", run.task),
    refs: [{ kind: "journal", id: basename(run.path).replace(/\p{Cc}/gu, "?") }],
    signals: [
      feature("is_well_formed", isWellFormed(run)),
      ...(ending === "done" ? [feature("is_grounded", detailsOf(run, "claim/anchored").length > 0)] : []),
    ],
    ending,
    stop_reason: stopReason,
    calls: calls.length,
    steps,
    // A run that breaks off has a last call with no step.
    useful_steps: calls.slice(0, steps).filter(({ isUseful }) => isUseful).length,
    // No run is free: a spend of 0 is one that was never reported.
    actual_cost: hasError(run, "cost_unknown") || run.isDamaged ? null : spendOf(run) || null,
  };
}

function resultOf({ criterion, judgement }: JudgedRun): Result {
  const { outcome, hernessVerdict } = judgement!;
  return {
    outcome,
    outcome_source: outcome === "unknown" ? null : "deterministic_checker",
    outcome_refs: [{ kind: "criterion", id: configHash(criterion) }, { kind: "herness_verdict", id: hernessVerdict }],
  };
}
