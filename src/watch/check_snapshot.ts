/**
 * A copy of a project's files as they are now. Git only lists them, so the project, its index and its refs stay as
 * they are.
 *
 * @module
 */
import { createHash } from "node:crypto";
import { lstatSync, type Stats } from "node:fs";
import { basename, dirname, join } from "node:path";
import { DOCUMENT } from "../adapters/transcripts/classify.ts";
import { foldersOf } from "../harness/room/changes.ts";
import { discard } from "../harness/room/files.ts";
import { runHostCommand } from "../host_command.ts";
import { holds } from "../text/paths.ts";

export interface Snapshot extends AsyncDisposable {
  /** Hashes of the names and contents of the code and of the documentation. Ignored files are in neither. */
  id: string;
  /** Why it may not show the project as it was at the hand-back. */
  doubt?: string;
  folder: string;
  /** The project's ignored files and folders, which are not in the copy. */
  ignored: string[];
}

/** The time that a snapshot is to show. For a hand-back, also that of the agent's last tool call. */
export interface Moment {
  at: number;
  lastCallAt?: number;
}

interface Listing {
  files: string[];
  ignored: string[];
}

const LIMITS = { files: 200_000, bytes: 2 * 2 ** 30 };
/** Ignored, unless tracked, also where no `.gitignore` says so. */
const DEPENDENCIES = ["node_modules", ".venv", "venv", "target", ".tox", ".gradle"];
/** Left out altogether. They would only make a check depend on earlier runs. */
const CACHES = ["__pycache__", ".pytest_cache", ".DS_Store"];
/** Linux stamps files by a clock that ticks 100 to 1,000 times a second. */
const FILE_CLOCK_LAG_MS = 12;
const STILL_WRITING_MS = 100;

/** @param scratch Gets the copy. `leaveOut` are absolute paths. */
export async function takeSnapshot(
  project: string,
  scratch: string,
  leaveOut: string[],
  moment: Moment,
): Promise<Snapshot> {
  const folder = Deno.makeTempDirSync({ dir: scratch });
  const snapshot = { id: "", folder, ignored: [], [Symbol.asyncDispose]: () => discard(folder) };
  const isWanted = (path: string): boolean =>
    !CACHES.includes(basename(path)) && !leaveOut.some((top) => holds(top, join(project, path)));
  try {
    const listing = await list(project, scratch);
    const files = listing.files.filter(isWanted);
    const id = copy(project, files, folder);
    const ignored = new Set(listing.ignored);
    const folders = foldersIn(project, (path) => isWanted(path) && !ignored.has(path));
    const hasMovedOn = await changedSince(moment, [...files, ...folders].map((path) => join(project, path)), scratch);
    const doubt = hasMovedOn ? "the files moved on before the snapshot" : undefined;
    return { ...snapshot, id, doubt, ignored: listing.ignored.filter(isWanted) };
  } catch (error) {
    if (!(error instanceof Error)) throw error;
    return { ...snapshot, id: crypto.randomUUID(), doubt: `no snapshot could be taken: ${error.message}` };
  }
}

async function list(project: string, scratch: string): Promise<Listing> {
  const git = async (...args: string[]): Promise<string[] | undefined> => {
    // The agent may have written the repository's config, and a file system monitor is a command.
    const words = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", ...args];
    const { code, stdout, isTruncated } = await runHostCommand(words, { cwd: project, seconds: 60, maxBytes: 2 ** 27 });
    return code === 0 && !isTruncated
      ? stdout.split("\0").filter(Boolean).map((path) => path.replace(/\/$/, ""))
      : undefined;
  };
  const lsFiles = [
    "ls-files",
    "-z",
    "--others",
    "--exclude-standard",
    ...[...DEPENDENCIES, ...CACHES].flatMap((name) => ["-x", name]),
  ];
  let repository: string[] = [];
  let paths = await git(...lsFiles, "--cached");
  if (!paths?.length) {
    // An empty repository elsewhere lets git read the .gitignore files of a plain folder.
    repository = ["--git-dir", join(scratch, "empty.git"), "--work-tree", "."];
    await git("init", "--quiet", "--bare", repository[1]!);
    paths = await git(...repository, ...lsFiles);
  }
  const ignored = await git(...repository, ...lsFiles, "--ignored", "--directory");
  if (!paths || !ignored) throw new Error("git could not list the files");
  if (paths.length > LIMITS.files) {
    throw new Error(`the project has over ${LIMITS.files} files that git does not ignore`);
  }
  const all = new Set(ignored);
  const listing: Listing = { files: [], ignored: ignored.filter((path) => !foldersOf(path).some((up) => all.has(up))) };
  for (const path of [...new Set(paths)].sort()) {
    // A submodule, or a repository inside this one, is listed as one name.
    const isRepository = path !== "." && infoOf(join(project, path))?.isDirectory() &&
      infoOf(join(project, path, ".git"));
    const inner = isRepository ? await list(join(project, path), scratch) : { files: [""], ignored: [] };
    for (const name of inner.files) listing.files.push(join(path, name));
    for (const name of inner.ignored) listing.ignored.push(join(path, name));
  }
  return listing;
}

export const haveSameCode = (id: string, other: string): boolean => id.split(" ")[0] === other.split(" ")[0];

/** Returns the id of what was copied. */
function copy(project: string, files: string[], folder: string): string {
  const [code, docs] = [createHash("sha256"), createHash("sha256")];
  const isRealFolder = new Map<string, boolean>();
  let bytes = 0;
  for (const path of files) {
    const [from, to] = [join(project, path), join(folder, path)];
    const info = infoOf(from);
    if (!info?.isFile() && !info?.isSymbolicLink()) continue;
    // The index may name a file whose folder has since become a link out of the project.
    if (!isRealFolder.has(dirname(path))) {
      isRealFolder.set(dirname(path), Deno.realPathSync(dirname(from)) === dirname(from));
      if (isRealFolder.get(dirname(path))) Deno.mkdirSync(dirname(to), { recursive: true });
    }
    if (!isRealFolder.get(dirname(path))) continue;
    if ((bytes += info.size) > LIMITS.bytes) throw new Error("the project has over 2 GiB that git does not ignore");
    const contents = info.isFile() ? Deno.readFileSync(from) : Deno.readLinkSync(from);
    const hash = DOCUMENT.test(path) ? docs : code;
    hash.update(`${path}\0${info.mode & 0o170100}\0${contents.length}\0`).update(contents);
    if (typeof contents === "string") Deno.symlinkSync(contents, to);
    else {
      Deno.writeFileSync(to, contents, { mode: info.mode & 0o777 });
      // Build tools hold these times against those of their ignored output.
      Deno.utimeSync(to, info.atime, info.mtime);
    }
  }
  return `${code.digest("hex")} ${docs.digest("hex")}`;
}

/** Every folder, an emptied one too, since a deletion shows only in its folder's time. */
function foldersIn(project: string, isWanted: (path: string) => boolean): string[] {
  const folders = ["."];
  for (const folder of folders) {
    try {
      for (const { name, isDirectory } of Deno.readDirSync(join(project, folder))) {
        if (isDirectory && name !== ".git" && isWanted(join(folder, name))) folders.push(join(folder, name));
      }
    } catch (error) {
      if (!(error instanceof Deno.errors.PermissionDenied)) throw error;
    }
  }
  return folders;
}

/** Goes by ctime, which every write, rename and chmod sets, and no program can set back. */
async function changedSince({ at, lastCallAt }: Moment, paths: string[], scratch: string): Promise<boolean> {
  const unsure = new Map<number, string[]>();
  for (const path of paths) {
    const { ctimeMs = 0, mtimeMs = 0, birthtimeMs = 0 } = infoOf(path) ?? {};
    // A change just after the hand-back can bear a time just before it, when the agent is seldom still writing.
    const mayBeOwn = lastCallAt === undefined || Math.min(lastCallAt, mtimeMs) > at - STILL_WRITING_MS;
    const limit = mayBeOwn ? at : at - FILE_CLOCK_LAG_MS;
    // Deno gives ctime in whole seconds, and some file systems keep no more than that.
    if (ctimeMs + 1000 <= limit) continue;
    if (ctimeMs > limit || (mtimeMs === ctimeMs && birthtimeMs % 1000 === 0)) return true;
    if (!unsure.get(limit)?.push(path)) unsure.set(limit, [path]);
  }
  for (const [limit, paths] of unsure) {
    const mark = join(scratch, "moment");
    Deno.writeTextFileSync(mark, "");
    Deno.utimeSync(mark, new Date(), new Date(limit + 1));
    while (paths.length) {
      const words = ["find", ...paths.splice(0, 500), "-prune", "-cnewer", mark];
      const { code, stdout } = await runHostCommand(words, { cwd: scratch, seconds: 60 });
      if (code !== 0 || stdout) return true;
    }
  }
  return false;
}

/** Of the path itself, even if it is a link. Undefined if it is gone. */
export function infoOf(path: string): Stats | undefined {
  try {
    return lstatSync(path);
  } catch (error) {
    if (!["ENOENT", "ENOTDIR"].includes((error as { code: string }).code)) throw error;
  }
}
