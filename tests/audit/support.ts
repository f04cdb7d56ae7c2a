import assert from "node:assert/strict";
import { audit, takeBaseline } from "../../src/audit/mod.ts";
import { scratch } from "../support.ts";

export const CONFIG = ".metacog-audit.json";
export const registry = (...entries) => JSON.stringify({ version: 1, entries });

export const claim = (fields = {}) => ({
  id: "C-1",
  statement: "Most cases pass.",
  evidence: "statistics",
  command: "cat score.txt",
  expected: "share 0.8712",
  does_not_prove: "That the cases are typical.",
  quotes: [{ file: "README.md", text: "passes {87%} of the cases" }],
  ...fields,
});

export const adopted = (fields = {}) => ({
  id: "A-1",
  mechanism: "Retry once",
  status: "adopted",
  source: "README.md",
  negative_control: "With no retry, the share falls.",
  claim: "C-1",
  ...fields,
});

export const rejected = { id: "A-2", mechanism: "Retry for ever", status: "rejected", reason: "It never ends." };

/** A folder that passes every check, with `files` laid over it. */
export function project(files = {}, config = {}) {
  const temp = scratch();
  const all = {
    [CONFIG]: JSON.stringify({
      claims: "claims.json",
      adoptions: "adoptions.json",
      decisions: "decisions.json",
      protected: ["checks"],
      ...config,
    }),
    "claims.json": registry(claim()),
    "adoptions.json": registry(adopted(), rejected),
    "decisions.json": registry(),
    "README.md": "# Parser\n\nIt passes 87% of\nthe cases. See [the check](checks/limit.txt).\n",
    "score.txt": "share 0.8712\n",
    "checks/limit.txt": "abc",
    ...files,
  };
  for (const [name, content] of Object.entries(all)) temp.write(name, content);
  return temp;
}

/** Each finding of a check as `file:line message`. */
export function findingsOf(result, name) {
  return result.checks.find(({ check }) => check === name).findings
    .map(({ file, line, message }) => `${file}${line ? `:${line}` : ""} ${message}`);
}

export async function auditOf(files, config) {
  using temp = project(files, config);
  return await audit(temp.dir, await takeBaseline(temp.dir));
}

export function git(dir, ...args) {
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  const { success, stderr } = new Deno.Command("git", { args: [...identity, ...args], cwd: dir }).outputSync();
  assert.ok(success, new TextDecoder().decode(stderr));
}

export function commit(dir) {
  git(dir, "init", "-q");
  git(dir, "add", "-A");
  git(dir, "commit", "-qm", "A step");
}
