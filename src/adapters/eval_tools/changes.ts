/**
 * What happens when a sample is in the store already. A changed log revises it; changed options are refused.
 *
 * @module
 */
import { InputError, shown } from "../../errors.ts";
import { canonicalJson } from "../../events/ids.ts";
import type { Episode, Outcome, Signal } from "../../events/schema.ts";
import type { Settings } from "../../events/settings.ts";
import { COMPARED, refOf, REFS, type StoredEpisode } from "./stored.ts";
import type { Sample } from "./tool.ts";

/** No log changes these, so they differ only through the user's options. */
const CHOSEN = ["model", "task_family", "prediction_source", "is_synthetic"] as const;

const tagsOf = ({ tags }: StoredEpisode): Record<string, string> => JSON.parse(tags ?? "{}") ?? {};

/** Refuses an import that would replace or lose what the user said at an earlier one. It may add to that. */
export function refuseOtherOptions(sample: Sample, episode: Episode, stored: StoredEpisode, settings: Settings): void {
  const fields = [...CHOSEN, ...COMPARED.filter((field) => field in settings)];
  const field = fields.find((field) =>
    stored[field] != null && stored[field] !== episode[field] &&
    !(field === "model" && stored.model === sample.formerModel && !settings.model)
  );
  const tag = Object.keys(tagsOf(stored)).find((name) => episode.tags?.[name] === undefined);
  if (!field && !tag) return;
  const here = field && episode[field] != null ? shown(episode[field]) : "absent";
  throw new InputError(
    `${sample.where}: the store holds this sample with ` +
      (field ? `${field} ${shown(stored[field])}, which is ${here} here` : `the tag ${tag}, which is absent here`),
    `Give --set and the other options as at the first import, or take that one back with \`metacog undo ${stored.batch}\`.`,
  );
}

/** The names of the fields that differ. */
export function changedFields(sample: Sample, episode: Episode, stored: StoredEpisode): string[] {
  const listed = (signals?: Signal[] | null): string =>
    JSON.stringify((signals ?? []).map(({ source, name, value }) => [source, name, value]).sort());
  const outcome = outcomeOf(sample, stored)?.outcome ?? stored.outcome;
  return [
    ...COMPARED.filter((field) => (stored[field] ?? null) !== (episode[field] ?? null)),
    ...listed(stored.signals) === listed(episode.signals) ? [] : ["signals"],
    ...canonicalJson(tagsOf(stored)) === canonicalJson(episode.tags ?? {}) ? [] : ["tags"],
    ...outcome === stored.outcome || stored.is_labelled ? [] : ["outcome"],
  ];
}

/** The outcome event of a sample. An unknown outcome seldom needs one, and never overrules a label that the user added. */
export function outcomeOf({ episode, result, doubt, editedAt }: Sample, stored?: StoredEpisode): Outcome | undefined {
  const event = { type: "outcome", episode_id: episode.episode_id } as const;
  const edit = editedAt ?? "0";
  const outcome_refs = [{ kind: REFS.correction, id: edit }];
  // Kept with its time, so that a copy from before the invalidation cannot bring the grade back.
  if (!stored && doubt === "invalidated") return { ...event, outcome: "unknown", outcome_refs };
  if (!stored || stored.is_labelled) return result && { ...event, ...result };
  const said = result ?? (doubt && stored.outcome !== "unknown" ? { outcome: "unknown" as const } : undefined);
  if (!said) return;
  if (said.outcome === stored.outcome) return { ...event, ...said, outcome_refs: stored.outcome_refs };
  // The time of the edit lets a log go back to an earlier grade, which a stale copy of it cannot.
  if (edit >= (refOf(stored.outcome_refs, REFS.correction) ?? "0")) return { ...event, ...said, outcome_refs };
}
