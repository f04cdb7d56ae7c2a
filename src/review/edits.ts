/**
 * A run's edits as diffs, worked out from its calls alone. The files themselves are never read.
 *
 * @module
 */
import { basename } from "node:path";
import { structuredPatch } from "diff";
import type { CallText } from "../adapters/read_run.ts";
import { partsOf } from "../adapters/transcripts/shell.ts";

export interface Edit {
  call: number;
  /** A file's name, or empty for a patch or a command. */
  file: string;
  note: string;
  /** Each begins with `+`, `-` or a space; with `@` for a heading or a gap; or with `$` for a line of a command. */
  lines: string[];
  /** Whether a later call wrote the whole file again. */
  isReplaced: boolean;
}

/** With `before`, a part of the file was replaced. Without it, `after` is the whole file. */
type Change = { file: string; before?: string; after: string } | { lines: string[] };

const MOST_LINES = 1000;
/** Comparing takes time in the square of this. */
const MOST_DIFFERENCES = 300;
const HERE_DOCUMENT =
  /^((?:[^\n]{0,300}&& *)?cat [^\n]{0,300}?(?<!<)<< *['"]?(\w+)\b[^\n]*)\n(.*?)(?:\n\2$|$(?!\n))/gms;

/** The changes that the last `most` editing calls made. */
export function editsOf(calls: CallText[], most: number): Edit[] {
  const editors = calls.filter(({ edited }) => edited);
  const changes = editors.slice(-most).flatMap((call) => changesOf(call).map((change) => ({ call, change })));
  return changes.map(({ call: { call, is_error }, change }, at): Edit => {
    const failure = is_error ? "the call ended in an error" : "";
    if ("lines" in change) return { call, file: "", note: failure, lines: cut(change.lines), isReplaced: false };
    const { file, before, after } = change;
    const isReplaced = changes.slice(at + 1).some(({ call, change: later }) =>
      !call.is_error && "file" in later && later.file === file && later.before === undefined
    );
    // Only a reading before the first edit shows the file as the agent found it.
    const first = editors.find(({ input }) => input.includes(basename(file)))?.call ?? call;
    const read = before === undefined
      ? calls.find((other) => other.call < first && other.input === `cat ${file}` && other.output && !other.is_error)
      : undefined;
    const origin = read ? `compared with what call ${read.call} read` : before === undefined && "whole file";
    const note = [isReplaced ? "written again later" : origin, failure].filter(Boolean).join(", ");
    return { call, file, note, lines: cut(diff(before ?? read?.output ?? "", after)), isReplaced };
  });
}

function changesOf({ input, args, files }: CallText): Change[] {
  const textIn = (from: Record<string, unknown>, ...names: string[]): string | undefined =>
    names.map((name) => from?.[name]).find((value) => typeof value === "string");
  const patch = textIn(args, "patch", "patchText", "diff", "input") ?? input;
  if (/^(\*\*\* (Add|Update|Delete) File:|@@ -\d)/m.test(patch) && !textIn(args, "content", "file_text")) {
    const lines = patch.split("\n").filter((line) => !/^\*\*\* (Begin|End) Patch/.test(line));
    const marked = (line: string): string => /^(\*\*\*|---|\+\+\+|@@)/.test(line) ? `@${line}` : `$${line}`;
    return [{ lines: lines.map((line) => /^(?!(---|\+\+\+) )([-+ ]|$)/.test(line) ? line : marked(line)) }];
  }
  const changes = (Array.isArray(args.edits) ? args.edits : [args]).flatMap((part): Change[] => {
    const before = textIn(part, "old_string", "oldString", "old_str", "oldText");
    const after = textIn(part, "new_string", "newString", "new_str", "newText", "insert_text");
    const whole = textIn(part, "content", "file_text");
    if (!files || (before ?? after ?? whole) === undefined) return [];
    const file = files[0]!;
    return [whole === undefined ? { file, before: before ?? "", after: after ?? "" } : { file, after: whole }];
  });
  if (changes.length) return changes;

  // A command may write files from here-documents, and make other edits between them.
  let end = 0;
  const asCommand = (text: string): Change => ({ lines: text.trim().split("\n").map((line) => `$${line}`) });
  const addCommand = (text: string): unknown =>
    partsOf(text).some(({ action }) => action === "edit") && changes.push(asCommand(text));
  for (const { 0: all, 1: head, 3: after, index } of input.matchAll(HERE_DOCUMENT)) {
    const [, earlier = "", arrow, file] = /^(.*&& *)?cat +(?:<<\s*\S+ +)?(>>?) *['"]?([^\s'"<]+)[^|;&]*$/.exec(head!) ??
      [];
    if (!file) continue;
    addCommand(input.slice(end, index) + earlier);
    changes.push({ file, before: arrow === ">>" ? "" : undefined, after: after! });
    end = index + all.length;
  }
  addCommand(input.slice(end));
  return end ? changes : [asCommand(input)];
}

function diff(before: string, after: string): string[] {
  const linesOf = (text: string): string[] => (text ? text.replace(/\n$/, "").split("\n") : []);
  const [old, now] = [linesOf(before), linesOf(after)];
  const options = { context: 3, maxEditLength: MOST_DIFFERENCES };
  const patch = before && after &&
    structuredPatch("", "", `${old.join("\n")}\n`, `${now.join("\n")}\n`, "", "", options);
  if (!patch) return [...old.map((line) => `-${line}`), ...now.map((line) => `+${line}`)];
  return patch.hunks.length ? patch.hunks.flatMap(({ lines }) => ["@…", ...lines]).slice(1) : ["@No difference."];
}

function cut(lines: string[]): string[] {
  const nMore = lines.length - MOST_LINES;
  return nMore > 0 ? [...lines.slice(0, MOST_LINES), `@… and ${nMore} more lines, which the timeline has`] : lines;
}
