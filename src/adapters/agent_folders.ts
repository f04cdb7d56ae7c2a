import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** Where this user's coding agents keep their logs, by the agents' own variables or defaults. Only what exists. */
export function agentFolders(): string[] {
  const set = (name: string, ...fallback: string[]): string => Deno.env.get(name) || join(homedir(), ...fallback);
  const inside = (folder: string): string[] =>
    existsSync(folder) ? readdirSync(folder).sort().map((name) => join(folder, name)) : [];
  const opencode = join(set("XDG_DATA_HOME", ".local", "share"), "opencode");
  return [
    join(set("CLAUDE_CONFIG_DIR", ".claude"), "projects"),
    ...["sessions", "archived_sessions"].map((name) => join(set("CODEX_HOME", ".codex"), name)),
    // Beside its chats, Gemini CLI keeps other copies of the same messages.
    ...inside(join(set("GEMINI_CLI_HOME"), ".gemini", "tmp")).map((project) => join(project, "chats")),
    resolve(opencode, Deno.env.get("OPENCODE_DB") || "opencode.db"),
    join(set("OPENHANDS_PERSISTENCE_DIR", ".openhands"), "conversations"),
    join(set("PI_CODING_AGENT_DIR", ".pi", "agent"), "sessions"),
  ].filter((path) => existsSync(path));
}
