import { cpSync } from "node:fs";
import { join } from "node:path";
import { joniSource } from "../../../src/adapters/joni/mod.ts";
import { validateEvent } from "../../../src/events/validate.ts";
import { importLogs } from "../../../src/imports/mod.ts";
import { sha256 } from "../../../src/events/ids.ts";
import { fixture, query, readLines, scratch } from "../../support.ts";

export const CHECKOUT = fixture("joni/checkout");
export const EXPORTS = { issues: fixture("joni/github/issues.json"), prs: fixture("joni/github/prs.json") };
export const PROTOCOL = "protocol/protocol.jsonl";
export const CALLS = "state/model_calls/calls.jsonl";
export const EXTENSIONS = "state/extensions.json";
export const SUPERVISOR = "state/metacognition.jsonl";

export const readJson = (path) => JSON.parse(Deno.readTextFileSync(path));
export const asLines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");

export const fixtureJournal = () =>
  [1, 2].flatMap((n) => readLines(join(CHECKOUT, `state/layer9.journal/chunk-00000${n}.jsonl`)));
export const journalFile = (journal) => ({ "state/layer9.json": { schema_version: 1, journal } });
export const entry = (operator, payload = {}, target_objects = [], origin_type = "deterministic_operator") => ({
  operator,
  payload,
  target_objects,
  provenance: { origin_type },
});

/** A checkout for `using`: a copy of `base` with these files replaced. Null removes a file. */
export function checkout(files, base) {
  const folder = scratch();
  if (base) cpSync(base, folder.dir, { recursive: true });
  for (const [name, content] of Object.entries(files)) {
    if (content === null) Deno.removeSync(folder.path(name));
    else if (typeof content === "string") folder.write(name, content);
    else folder.write(name, name.endsWith(".jsonl") ? asLines(content) : JSON.stringify(content));
  }
  return folder;
}

/** What the adapter yields, each episode with its last outcome laid over it. */
export async function read(dir, { settings = {}, ...options } = {}) {
  const notes = [];
  const [series] = await Array.fromAsync(
    joniSource(options).adapter([dir])({ settings, note: (text) => notes.push(text) }),
  );
  const yielded = [...series.recordsIn(settings.run_id ?? series.name ?? series.fallbackNames[0])]
    .filter(({ type }) => type !== "doubt").map((record) => record.event ?? record);
  const events = yielded.map((event) => JSON.parse(JSON.stringify(validateEvent(event, dir))));
  const outcomes = new Map(events.filter(({ type }) => type === "outcome").map((event) => [event.episode_id, event]));
  const episodes = events.filter(({ type }) => type === "episode")
    .map((event) => ({ outcome: "unknown", ...outcomes.get(event.episode_id), ...event }));
  const family = (name) => episodes.filter(({ task_family }) => task_family === name);
  const column = (name, field) => family(name).map((episode) => episode[field]);
  return { events, episodes, family, column, notes: notes.join("\n") };
}

export async function readFiles(files, base, options) {
  using folder = checkout(files, base);
  return await read(folder.dir, options);
}

export const signal = (episode, name) => episode.signals.find((candidate) => candidate.name === name);

export const importInto = async (store, dir, options) =>
  (await importLogs(store, [dir], { only: "joni", ...options })).summary;

export const storedEpisodes = (store) => query(store, "select * exclude (batch) from episodes order by episode_id");

/** Every name, time of change and byte under a folder. */
export function fingerprint(dir) {
  return [...Deno.readDirSync(dir)].sort((a, b) => (a.name < b.name ? -1 : 1)).map(({ name, isDirectory }) => {
    const path = join(dir, name);
    return [name, Deno.statSync(path).mtime, isDirectory ? fingerprint(path) : sha256(Deno.readFileSync(path))];
  });
}

/** Every stored value as text. Parquet is compressed, so searching its bytes would prove nothing. */
export async function storedText(store) {
  return JSON.stringify([await query(store, "from stored_episodes"), await query(store, "from stored_outcomes")]);
}
