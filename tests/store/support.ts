import { EventSpool } from "../../src/store/event_spool.ts";
import { append, appendEvents } from "../../src/store/mod.ts";
import { hashFile } from "../../src/text/paths.ts";
import { episode, outcome } from "../support.ts";

export const add = (store, ...events) => appendEvents(store, events, { source: "test" });

/** Stores events whose episodes replace the stored ones whatever they say, as version 0.2 let an importer do. */
export const overwrite = (store, events) =>
  append(store, { source: "test" }, (db, workDir) => {
    const spool = new EventSpool(db, `${workDir}/events`);
    for (const [index, event] of events.entries()) {
      spool.add({ ...event }, index + 1);
      if (event.type === "episode") spool.mark(event.episode_id, "restored");
    }
    return spool.finish(String);
  });

export const forecast = (id, p, fields = {}) =>
  episode(id, { predicted_success: p, prediction_source: "verbal", ...fields });

/** An episode at 0.8 with its outcome. */
export const answered = (id, result = "success", fields = {}) => [forecast(id, 0.8, fields), outcome(id, result)];

/** The hash of every file under a folder, by its path there. */
export async function fileHashes(dir, prefix = "") {
  const hashes = {};
  for (const { name, isDirectory } of Deno.readDirSync(dir)) {
    if (isDirectory) Object.assign(hashes, await fileHashes(`${dir}/${name}`, `${prefix}${name}/`));
    else hashes[prefix + name] = await hashFile(`${dir}/${name}`);
  }
  return hashes;
}

export const signal = (episode_id, source, value, fields = {}) => ({
  type: "signal",
  episode_id,
  source,
  name: "confidence",
  value,
  kind: "probability",
  ...fields,
});
