/**
 * Names the model of a trial from the other trials of its job. A trial that fails often names none, and would drop
 * out of its model's figures. The trials are read where they lie, so it does not matter which were imported together.
 *
 * @module
 */
import { dirname, join, resolve } from "node:path";
import { InputError } from "../../errors.ts";
import { valueAt } from "../json.ts";
import { fileAt } from "../names.ts";
import { documentOf } from "../records.ts";
import { commonestModel, QUIET } from "../transcripts/transcript.ts";
import { entriesBeside } from "../walk.ts";
import { transcriptIn } from "./logs.ts";

export class JobModels {
  readonly #byJob = new Map<string, Promise<Set<string>>>();

  /** @param named The model that the trial's own result or transcript names. */
  async modelOf(result: unknown, folder: string, named: string | undefined): Promise<string | undefined> {
    if (named && !named.startsWith("@")) return named;
    const key = `${dirname(resolve(folder))}\n${groupOf(result)}`;
    const models = await this.#byJob.getOrInsertComputed(key, () => modelsBeside(folder, groupOf(result)));
    // Some gateways put @ before the provider, and answer without it.
    if (named) return models.has(named.slice(1)) ? named.slice(1) : named;
    const distinct = [...models].filter((name) => !(name.startsWith("@") && models.has(name.slice(1))));
    return distinct.length === 1 ? distinct[0] : undefined;
  }
}

/** A job may try several agents, each with its own model. */
const groupOf = (result: unknown): string =>
  [["config", "job_id"], ["agent_info", "name"]].map((keys) => valueAt(result, keys)).join();

export function modelIn(result: unknown): string | undefined {
  const name = valueAt(result, ["agent_info", "model_info", "name"]);
  return typeof name === "string" && name ? name : undefined;
}

async function modelsBeside(trial: string, group: string): Promise<Set<string>> {
  const job = dirname(resolve(trial));
  const models = new Set<string>();
  for (const { path: folder, isFile } of entriesBeside(job)) {
    const path = !isFile && fileAt(join(folder, "result.json"));
    if (!path) continue;
    try {
      const result = await documentOf(path);
      if (groupOf(result) !== group) continue;
      const transcript = modelIn(result) ? undefined : await transcriptIn(folder, QUIET);
      const model = modelIn(result) ?? (transcript?.model || commonestModel(transcript?.steps ?? []));
      if (model) models.add(model);
    } catch (error) {
      if (!(error instanceof InputError)) throw error; // The import itself reports a broken trial.
    }
  }
  return models;
}
