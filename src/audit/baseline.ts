/**
 * The rules of an audit and the state that changes are measured from. Checks take their rules from here and never
 * from the files under audit, so work done after the baseline cannot change what it is judged by.
 *
 * @module
 */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { InputError, shown } from "../errors.ts";
import { parseJson, readJson } from "../text/files.ts";
import { parseWith } from "../text/issues.ts";
import { scratchDir } from "../text/paths.ts";
import {
  type Config,
  CONFIG_FILE,
  configSchema,
  type Decision,
  decisionSchema,
  entriesOf,
  readRegistry,
} from "./config.ts";
import { git, hashTree, isCheckout, listTree } from "./tree.ts";

/** Plain JSON, so that it can be hashed and kept out of the agent's reach. */
export interface Baseline {
  version: 1;
  config: Config;
  claims: unknown[];
  decisions: Decision[];
  rejected: Rejected[];
  /** Files that hold the rules, protected on top of `config.protected`. */
  ruleFiles: string[];
  hashes: Record<string, string>;
  usesGit: boolean;
}

const rejectedSchema = z.object({ id: z.string().trim(), mechanism: z.string().trim(), status: z.literal("rejected") });
type Rejected = z.output<typeof rejectedSchema>;

/** The rejected ones among the entries of an adoptions registry. */
export function rejectedAmong(entries: unknown[]): Rejected[] {
  return entries.flatMap((entry) => rejectedSchema.safeParse(entry).data ?? []);
}

/** The folder as it is now, which need not be a git checkout. Take it before an agent starts work there. */
export async function takeBaseline(root: string, configFile: string = join(root, CONFIG_FILE)): Promise<Baseline> {
  if (!existsSync(configFile)) {
    throw new InputError(`${configFile}: no such file`, "Create it. With {} in it, secrets and links are checked.");
  }
  const config = parseWith(configSchema, await readJson(configFile), configFile);
  const decisions = (await readRegistry(root, config.decisions))
    .map((entry, index) => parseWith(decisionSchema, entry, `${config.decisions}: entry ${index + 1}`));
  const usesGit = isCheckout(root);
  return {
    version: 1,
    config,
    claims: await readRegistry(root, config.claims),
    decisions,
    rejected: rejectedAmong(await readRegistry(root, config.adoptions)),
    ruleFiles: [CONFIG_FILE, ...(config.decisions ? [config.decisions] : [])],
    hashes: await hashTree(await listTree(root, usesGit)),
    usesGit,
  };
}

/** The checkout as it was at a commit, for work that has been done since. */
export async function baselineAt(root: string, revision: string, configFile?: string): Promise<Baseline> {
  const commit = await commitOf(root, revision);
  if (!commit) {
    const advice = "In a shallow clone, fetch that commit first.";
    throw new InputError(`--base ${shown(revision)} is not a commit of the repository at ${root}`, advice);
  }
  const baseline = await withFilesAt(root, commit, (folder) =>
    takeBaseline(folder, configFile).catch((error) => {
      if (!(error instanceof InputError) || !error.message.includes(folder)) throw error;
      throw new InputError(error.message.replace(`${folder}/`, `${revision}:`), "The rules must be in that commit.");
    }));
  const rejected = [...baseline.rejected, ...await everRejected(root, commit, baseline.config)];
  return { ...baseline, rejected, usesGit: true };
}

/** For the owner's own work: the rules as they are now, and changes measured from the last commit. */
export async function ownersBaseline(root: string, configFile?: string): Promise<Baseline> {
  const baseline = { ...await takeBaseline(root, configFile), ruleFiles: [] };
  const commit = await commitOf(root, "HEAD");
  if (!commit) return baseline;
  return {
    ...baseline,
    rejected: await everRejected(root, commit, baseline.config),
    hashes: await withFilesAt(root, commit, async (folder) => await hashTree(await listTree(folder, false))),
  };
}

async function commitOf(root: string, revision: string): Promise<string | undefined> {
  if (!isCheckout(root)) return undefined;
  const args = ["rev-parse", "--verify", "--quiet", "--end-of-options", `${revision}^{commit}`];
  return await git(root, args).then((id) => id.trim(), () => undefined);
}

// Comparing real files, unlike `git diff`, does not trust the index, which can be told to overlook a change.
async function withFilesAt<T>(root: string, commit: string, work: (folder: string) => Promise<T>): Promise<T> {
  using temporary = scratchDir({ prefix: "metacog-audit-" });
  const folder = join(temporary.path, "files");
  const env = { GIT_INDEX_FILE: join(temporary.path, "index"), GIT_NO_REPLACE_OBJECTS: "1" };
  await Deno.mkdir(folder);
  await git(root, ["read-tree", "--no-sparse-checkout", commit], env);
  await git(root, ["checkout-index", "--all", `--prefix=${folder}/`], env);
  return await work(folder);
}

async function everRejected(root: string, commit: string, { adoptions }: Config): Promise<Rejected[]> {
  if (!adoptions) return [];
  const rejected: Rejected[] = [];
  for (const id of (await git(root, ["rev-list", "--full-history", commit, "--", adoptions])).match(/\w+/g) ?? []) {
    try {
      const json = await git(root, ["cat-file", "blob", `${id}:${adoptions}`]);
      rejected.push(...rejectedAmong(entriesOf(parseJson(json, adoptions), adoptions)));
    } catch (error) {
      // A commit that deleted the file, or broke it, holds no entries.
      if (!(error instanceof InputError)) throw error;
    }
  }
  return rejected;
}
