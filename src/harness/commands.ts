/**
 * Commands that a task declares: hooks, and the checker of its acceptance.
 *
 * @module
 */
import { existsSync, statSync } from "node:fs";
import { delimiter, isAbsolute, resolve } from "node:path";
import { InputError, shown } from "../errors.ts";
import { sha256 } from "../events/ids.ts";
import { type HostCommandOptions, type HostCommandResult, runHostCommand } from "../host_command.ts";
import { HostError } from "./host_error.ts";

export interface DeclaredCommand {
  /** The program and its arguments. A word that starts with `./` or `../` has become a path beside the task file. */
  words: string[];
  /** Those paths. */
  paths: string[];
  /** The files among those paths, with the hash of each when the task was read. */
  files: Map<string, string>;
  /** Covers the words as declared and the contents of the files. */
  hash: string;
}

/** Resolves a command. One that could never start on the host is refused now, so that it cannot fail a run later. */
export function declareCommand(
  declared: string[],
  taskFolder: string,
  where: string,
  isConfined = false,
): DeclaredCommand {
  const paths: string[] = [];
  const files = new Map<string, string>();
  const words = declared.map((word) => {
    if (!/^\.\.?\/./.test(word)) return word;
    const path = resolve(taskFolder, word);
    const info = statSync(path, { throwIfNoEntry: false });
    if (!info) {
      const advice = "A word that starts with ./ or ../ is a path from the task file. Name a room's files without it.";
      throw new InputError(`${where}: ${shown(word)} does not exist`, advice);
    }
    if (info.isFile()) files.set(path, sha256(Deno.readFileSync(path)));
    paths.push(path);
    return path;
  });
  if (!isConfined && !findProgram(words[0]!)) {
    const advice = 'Give a list of words that begins with a program on the PATH, such as ["sh", "./check.sh"].';
    throw new InputError(`${where}: ${shown(declared[0])} is not a program that can be run`, advice);
  }
  return { words, paths, files, hash: sha256(JSON.stringify([declared, [...files.values()]])) };
}

/** Runs a command on the host. */
export function runDeclared(command: DeclaredCommand, options: HostCommandOptions): Promise<HostCommandResult> {
  return runHostCommand(wordsOf(command), options);
}

/** The words of a command, unless one of its files is no longer as it was declared. */
export function wordsOf({ words, files }: DeclaredCommand): string[] {
  for (const [path, hash] of files) {
    if (existsSync(path) && sha256(Deno.readFileSync(path)) === hash) continue;
    throw new HostError(`${path} has changed since the task was read`);
  }
  return words;
}

/** The path of an executable file, given as absolute or as a name on the PATH. */
export function findProgram(name: string): string | undefined {
  const folders = (Deno.env.get("PATH") ?? "").split(delimiter).filter(isAbsolute);
  return (isAbsolute(name) ? [name] : folders.map((folder) => resolve(folder, name))).find((path) => {
    try {
      const { isFile, mode } = Deno.statSync(path);
      return isFile && (mode! & 0o111) !== 0;
    } catch {
      return false;
    }
  });
}
