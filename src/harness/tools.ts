/**
 * The tools as the model is told of them. The wording is part of an episode's `config_hash`.
 *
 * @module
 */

export interface ToolDescription {
  usage: string;
  meaning: string;
  /** False when all that follows the name is the call's text, and its path is ".". */
  hasPath?: false;
  /** The text may span lines, or be a fenced block. */
  hasBody?: true;
  /** The call has a second text, its `replacement`. */
  hasReplacement?: true;
}

export type ToolName = "search" | "list" | "read" | "write" | "seal" | "edit" | "exec";

export const TOOLS: Record<ToolName, ToolDescription> = {
  search: { usage: "PATH TEXT", meaning: "lines that hold TEXT, in any letter case, with a count for each file" },
  list: { usage: "PATH [FIRST_ENTRY]", meaning: "what a folder holds" },
  read: { usage: "PATH [FIRST_LINE]", meaning: "one page of a file" },
  write: {
    usage: "work/NAME TEXT",
    meaning: 'create or replace a file under work/; for several lines use a JSON string, such as "one\\ntwo"',
    hasBody: true,
  },
  seal: { usage: "PATH", meaning: 'the SHA-256 of the text of a file, up to any "## Seal" heading' },
  edit: {
    usage: 'PATH "OLD" "NEW"',
    meaning: "replace the one place where OLD stands in a file by NEW; both are JSON strings",
    hasReplacement: true,
  },
  exec: {
    usage: "COMMAND",
    meaning: "run a shell command in the top folder, with no network",
    hasPath: false,
    hasBody: true,
  },
};

const WRITE_ANYWHERE: ToolDescription = {
  ...TOOLS.write,
  usage: "PATH TEXT",
  meaning: TOOLS.write.meaning.replace(" under work/", ""),
};

/** What a task lets an agent do. A `start` record is one. */
export interface Grant {
  tools: readonly string[];
  writable?: string[];
  protected?: string[];
}

/** The granted tools, in the order of `TOOLS`. */
export function toolsOf({ tools, writable }: Grant): [string, ToolDescription][] {
  return Object.entries(writable ? { ...TOOLS, write: WRITE_ANYWHERE } : TOOLS).filter(([name]) =>
    tools.includes(name)
  );
}

/** The lines of the system prompt that say which files may change. A task that names none has no such lines. */
export function rulesOnFiles({ writable, protected: kept }: Grant): string[] {
  return [
    ...writable ? [`You may change only: ${writable.join(", ") || "nothing"}`] : [],
    ...kept?.length ? [`The task fails if you change: ${kept.join(", ")}`] : [],
  ];
}
