/**
 * What the tools of the known agents do, by their names and arguments.
 *
 * @module
 */
import { isObject } from "../json.ts";
import { filesInPatch } from "./shell.ts";
import type { ToolCall } from "./steps.ts";

export type ToolKind = "shell" | "read" | "edit" | "editor" | "poll";

/** Names are in lower case, without `_`. An `editor` reads or edits, as its `command` says. */
const NAMES: Record<ToolKind, string> = {
  shell: "bash shell sh terminal powershell bashcommand bashsession shellcommand execcommand executebash " +
    "executecommand localshell localshellcall runcommand runshellcommand runterminalcmd writestdin exec",
  read: "read readfile readmanyfiles view viewimage open goto scrollup scrolldown notebookread grep grepfiles " +
    "grepsearch glob ls list listdir listdirectory listfiles find findfile searchdir searchfile searchfilecontent " +
    "webfetch websearch googlewebsearch",
  edit: "edit multiedit notebookedit editfile write writefile writetofile create createfile insert replace " +
    "strreplace replaceinfile applypatch patch",
  editor: "strreplaceeditor strreplacebasededittool texteditor fileeditor",
  poll: "bashoutput taskoutput wait",
};
const KINDS = new Map(
  Object.entries(NAMES).flatMap(([kind, names]) => names.split(" ").map((name) => [name, kind as ToolKind] as const)),
);

export function kindOf({ name }: ToolCall): ToolKind | undefined {
  return KINDS.get(name.toLowerCase()) ?? KINDS.get(name.toLowerCase().replace(/^.*\.|_/g, ""));
}

/** The arguments of a call, which some producers write as JSON text. */
export function argumentsOf({ input }: ToolCall): Record<string, unknown> {
  try {
    const value = typeof input === "string" && input[0] === "{" ? JSON.parse(input) : input;
    return isObject(value) ? value : {};
  } catch {
    return {}; // A model may write arguments that are no JSON.
  }
}

/** What was typed into a shell. */
export function commandOf(call: ToolCall): string | undefined {
  const { command, cmd, keystrokes, chars, input } = argumentsOf(call);
  const script = typeof call.input === "string" && call.input[0] !== "{" ? call.input : input;
  if (typeof script === "string") return call.name === "exec" ? commandsInScript(script) ?? script : script;
  const typed = command ?? cmd ?? keystrokes ?? chars;
  if (!Array.isArray(typed)) return typeof typed === "string" ? typed : undefined;
  return /^-\w*c$/.test(typed[1]) ? `${typed[2]}` : typed.join(" ");
}

const IN_SCRIPT = /\btools\.(apply_patch|write_stdin)\(|\bcmd"?:\s*(["'`])((?:\\.|(?!\2)[^\\])*)\2/gs;

/** In its code mode, Codex writes JavaScript that calls the tools. */
function commandsInScript(script: string): string | undefined {
  if (!script.includes("tools.")) return undefined;
  return [...script.matchAll(IN_SCRIPT)].map(([, tool, , literal]) => {
    if (tool) return tool === "apply_patch" ? `apply_patch <<END\n${script}\nEND` : "";
    return literal!.replace(/\\(.)/gs, (_, letter) => letter === "n" ? "\n" : letter);
  }).join("\n") || (script.includes("write_stdin") ? "" : "script");
}

/** Whether a call only waits for a command that is still running. */
export function isPoll(call: ToolCall): boolean {
  const kind = kindOf(call);
  if (kind !== "shell") return kind === "poll";
  return (commandOf(call) ?? (call.name === "write_stdin" ? "" : "unknown")).trim() === "";
}

/** The files that an editing tool was given; undefined if they cannot be told. */
export function filesOf(call: ToolCall): string[] | undefined {
  const { file_path, filePath, path, notebook_path, absolute_path, input, patch, patchText } = argumentsOf(call);
  const file = file_path ?? filePath ?? path ?? notebook_path ?? absolute_path;
  const files = typeof file === "string" ? [file] : filesInPatch(`${input ?? patch ?? patchText ?? call.input}`);
  return files.length ? files : undefined;
}
