import { readLogs } from "../../src/adapters/auto.ts";
import { validateEvent } from "../../src/events/validate.ts";
import { standingsOf } from "../../src/store/runs/doubles.ts";
import { nameTasks } from "../../src/store/runs/task_names.ts";
import { labelled, merged, versionOf } from "../../src/store/runs/versions.ts";

/** The events that an empty store would make of these logs, without opening one. `runs` are the adapter's records. */
export async function eventsIn(logs, namedPaths, settings = {}) {
  const notes = [];
  const records = await Array.fromAsync(readLogs(logs, { settings, namedPaths, note: (text) => notes.push(text) }));
  const runs = records.filter(({ type }) => type === "run");
  const versions = [...Map.groupBy(runs, ({ episode }) => episode.episode_id).values()].map((copies) =>
    copies.map(({ steps, ...facts }) => versionOf({ ...facts, chosen: { ...facts.chosen, ...settings } }, steps))
      .reduce(merged)
  );
  const standings = standingsOf(versions, nameTasks(versions.map(({ facts }) => labelled(facts)), []).nameTask);
  const events = [
    ...versions.map((version) => standings.find((standing) => standing.version === version))
      .filter(({ double }) => !double).flatMap(({ episode, version: { facts: { result } } }) => [
        episode,
        ...result ? [{ type: "outcome", episode_id: episode.episode_id, ...result }] : [],
      ]),
    ...records.filter(({ type }) => type !== "run").map((record) => record.event ?? record),
  ];
  for (const event of events) validateEvent(event, "event");
  return { events, runs, notes: notes.join("\n") };
}
