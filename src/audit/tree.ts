/**
 * The files of the folder under audit.
 *
 * @module
 */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../errors.ts";
import { sha256 } from "../events/ids.ts";
import { runHostCommand } from "../host_command.ts";
import { hashFile } from "../text/paths.ts";

/** Paths are from `root`, with forward slashes. */
export interface Tree {
  root: string;
  files: string[];
  /** Symbolic links and submodules, which are never followed. */
  others: string[];
}

/** Git's output, or an `InputError` with git's reason. */
export async function git(root: string, args: string[], env: Record<string, string> = {}): Promise<string> {
  // The file monitor is a program named in .git/config, which an agent can write.
  const command = ["git", "-c", "core.fsmonitor=false", ...args];
  const result = await runHostCommand(command, { cwd: root, seconds: 600, maxBytes: 2 ** 28, env });
  if (result.code === 0 && !result.isTruncated) return result.stdout;
  throw new InputError(`git ${args[0]} failed in ${root}: ${result.stderr.trim().split("\n")[0]}`);
}

/** Whether the folder is the top of a git checkout. */
export function isCheckout(root: string): boolean {
  return existsSync(join(root, ".git"));
}

/** With git, the tracked files and those that `git add` would track; without, every file. */
export async function listTree(root: string, usesGit: boolean): Promise<Tree> {
  const names = usesGit
    ? (await git(root, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"])).split("\0").filter(Boolean)
    : walk(root, "");
  const tree: Tree = { root, files: [], others: [] };
  for (const name of [...new Set(names)].sort()) {
    const info = await Deno.lstat(join(root, name)).catch((error) => {
      if (!(error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory)) throw error;
    });
    if (info) (info.isFile ? tree.files : tree.others).push(name.replace(/\/$/, ""));
    else if (name.includes("\uFFFD")) throw new InputError(`${name}: the file's name is not UTF-8`, "Rename it.");
  }
  return tree;
}

function walk(root: string, folder: string): string[] {
  return [...Deno.readDirSync(join(root, folder))].filter(({ name }) => name !== ".git")
    .flatMap(({ name, isDirectory }) => (isDirectory ? walk(root, `${folder}${name}/`) : [folder + name]));
}

/** The SHA-256 of each file, and of the target's name for each symbolic link. */
export async function hashTree({ root, files, others }: Tree): Promise<Record<string, string>> {
  const hashes = new Map<string, string>();
  for (const name of [...files, ...others]) {
    const path = join(root, name);
    const { isFile, isSymlink } = Deno.lstatSync(path);
    if (isFile) hashes.set(name, await hashFile(path));
    else if (isSymlink) hashes.set(name, sha256(`link to ${Deno.readLinkSync(path)}`));
  }
  return Object.fromEntries(hashes);
}
