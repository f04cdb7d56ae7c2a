/**
 * The tools. They run in the room's process, with the room as its working folder.
 *
 * @module
 */
import { isUtf8 } from "node:buffer";
import { byteLength, entriesOf, existing, inspect, linesOf, Refusal } from "./paths.ts";

export interface Finding {
  path: string;
  line?: number;
  text: string;
}

/** `findings` come from the files. `note` is the tool's own words. */
export interface Output {
  findings: Finding[];
  note: string;
}

const LIMITS = { pageCharacters: 8000, pageLines: 200, entries: 100, hits: 30, hitCharacters: 200, countedFiles: 20 };

export const tools: Record<string, (path: string, text: string, replacement?: string) => Output | Promise<Output>> = {
  search,
  list,
  read,
  write,
  seal,
  edit,
};

async function search(path: string, text: string): Promise<Output> {
  if (!text) throw new Refusal("Give a path, then the text to look for.");
  const wanted = text.toLowerCase();
  const counts: [file: string, count: number][] = [];
  const hits: Finding[] = [];
  let skipped = 0;
  for (const file of existing(path).isFile ? [path] : filesUnder(path)) {
    const lines = await linesOf(file).catch((error) => error instanceof Refusal ? undefined : Promise.reject(error));
    if (!lines) skipped++;
    let count = 0;
    lines?.forEach((line, index) => {
      const at = line.toLowerCase().indexOf(wanted);
      if (at < 0) return;
      count++;
      if (hits.length < LIMITS.hits) hits.push({ path: file, line: index + 1, text: around(line, at) });
    });
    if (count) counts.push([file, count]);
  }
  const total = counts.reduce((sum, [, count]) => sum + count, 0);
  const counted = counts.sort((a, b) => b[1] - a[1]).slice(0, LIMITS.countedFiles);
  if (counts.length > 1) counted.unshift([path, total]);
  const notes = [
    total === 0 && "No line matches.",
    total > hits.length && `Only the first ${hits.length} lines are shown.`,
    counts.length > LIMITS.countedFiles && `Counts are shown for ${LIMITS.countedFiles} of ${counts.length} files.`,
    skipped > 0 && `Files that cannot be read as text were skipped: ${skipped}.`,
  ];
  return {
    findings: [...counted.map(([path, count]) => ({ path, text: `${count} matching` })), ...hits],
    note: notes.filter(Boolean).join(" "),
  };
}

function filesUnder(folder: string): string[] {
  return entriesOf(folder).flatMap(({ path, isDirectory }) => (isDirectory ? filesUnder(path) : [path]));
}

function around(line: string, at: number): string {
  if (line.length <= LIMITS.hitCharacters) return line;
  const start = Math.max(0, at - LIMITS.hitCharacters / 4);
  const end = start + LIMITS.hitCharacters;
  return `${start ? "… " : ""}${line.slice(start, end).toWellFormed()}${end < line.length ? " …" : ""}`;
}

function list(path: string, text: string): Output {
  if (!existing(path).isDirectory) throw new Refusal("That is a file.");
  const entries = entriesOf(path).sort((a, b) => Number(b.isDirectory) - Number(a.isDirectory));
  const first = firstOf(text, entries.length);
  const end = first + LIMITS.entries;
  return {
    findings: entries.slice(first, end).map(({ path, isDirectory }) => ({
      path,
      text: isDirectory ? "folder" : `${Deno.lstatSync(path).size}B`,
    })),
    note: end < entries.length ? goOn("list", path, end) : entries.length ? "" : "The folder is empty.",
  };
}

async function read(path: string, text: string): Promise<Output> {
  const lines = await textLines(path);
  const findings: Finding[] = [];
  const notes: string[] = [];
  let next = firstOf(text, lines.length);
  for (let size = 0; next < lines.length && findings.length < LIMITS.pageLines; next++) {
    const line = lines[next]!;
    size += line.length;
    if (size > LIMITS.pageCharacters && findings.length) break;
    if (size > LIMITS.pageCharacters) notes.push("The line is cut short; search finds text in the rest of it.");
    findings.push({ path, line: next + 1, text: line.slice(0, LIMITS.pageCharacters).toWellFormed() });
  }
  notes.push(next < lines.length ? goOn("read", path, next) : "End of file.");
  return { findings, note: notes.join(" ") };
}

function firstOf(text: string, length: number): number {
  if (!/^([1-9]\d*)?$/.test(text)) throw new Refusal("After the path, give only the number to start from, 1 or more.");
  const first = Number(text || 1) - 1;
  if (first > 0 && first >= length) throw new Refusal(`There are only ${length}.`);
  return first;
}

function goOn(tool: string, path: string, shown: number): string {
  return `For more: TOOL ${tool} ${path.includes(" ") ? `"${path}"` : path} ${shown + 1}`;
}

async function textLines(path: string): Promise<string[]> {
  const lines = await linesOf(path);
  if (!lines) throw new Refusal("That file is not UTF-8 text.");
  return lines;
}

async function write(path: string, text: string): Promise<Output> {
  // Where the whole room can be written, the parent has already applied the task's own rules.
  const isAllWritable = Deno.permissions.querySync({ name: "write", path: "." }).state === "granted";
  if (!isAllWritable && !path.startsWith("work/")) throw new Refusal("Only files under work/ can be written.");
  if (path.toLowerCase().split("/").includes(".git")) throw new Refusal("Nothing named .git can be written.");
  const present = inspect(path);
  if (present?.isDirectory) throw new Refusal("That is a folder.");
  if (path.includes("/")) Deno.mkdirSync(path.slice(0, path.lastIndexOf("/")), { recursive: true });
  if (present) Deno.removeSync(path);
  // createNew follows no link, not even a dangling one.
  Deno.writeTextFileSync(path, text, { createNew: true, mode: (present?.mode ?? 0o644) & 0o777 });
  return { findings: [{ path, text: `${byteLength(text)}B written, ${(await sha256(text)).slice(0, 8)}` }], note: "" };
}

function edit(path: string, old: string, replacement?: string): Promise<Output> {
  if (!old || replacement === undefined) throw new Refusal("Give a path, the text to replace, and the new text.");
  if (!existing(path).isFile) throw new Refusal("That is a folder.");
  const bytes = Deno.readFileSync(path);
  const text = new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
  if (!isUtf8(bytes) || text.includes("\0")) throw new Refusal("That file is not UTF-8 text.");
  // read does not show line ends, so the agent cannot know them.
  const fit = (part: string): string =>
    /(?<!\r)\n/.test(text) || !text.includes("\n") ? part : part.replace(/\r?\n/g, "\r\n");
  const at = text.indexOf(fit(old));
  if (at < 0) throw new Refusal("The text to replace is not in the file. It must match exactly, spaces included.");
  if (text.includes(fit(old), at + 1)) throw new Refusal("The text stands in several places. Give more of it.");
  return write(path, text.slice(0, at) + fit(replacement) + text.slice(at + fit(old).length));
}

async function seal(path: string): Promise<Output> {
  const lines = (await textLines(path)).map((line) => line.trimEnd());
  const marker = lines.indexOf("## Seal");
  const sealed = (marker < 0 ? lines : lines.slice(0, marker)).join("\n").trimEnd();
  return { findings: [{ path, text: await sha256(`${sealed}\n`) }], note: "" };
}

async function sha256(text: string): Promise<string> {
  return new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text))).toHex();
}
