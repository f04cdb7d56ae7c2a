/**
 * The audit's config file and the entries of its three registries.
 *
 * @module
 */
import { existsSync } from "node:fs";
import { posix } from "node:path";
// @ts-types="npm:@types/picomatch@4.0.2"
import picomatch from "picomatch";
import { z } from "zod";
import { InputError } from "../errors.ts";
import { readJson } from "../text/files.ts";
import { describeIssue, parseWith } from "../text/issues.ts";

export const CONFIG_FILE = ".metacog-audit.json";

const text = z.string().trim().min(1);
const path = text.overwrite(posix.normalize)
  .refine((value) => !/^(\/|\.\.(\/|$))/.test(value), "must be a path inside the repository, from its top");
const patterns = z.array(path).default([]);
const version = z.literal(1).default(1);

export const configSchema = z.strictObject({
  version,
  claims: path.optional(),
  adoptions: path.optional(),
  decisions: path.optional(),
  protected: patterns,
  skip_secrets: patterns,
  skip_links: patterns,
  seconds: z.number().positive().default(120),
});

export const claimSchema = z.strictObject({
  id: text,
  statement: text,
  evidence: z.enum(["proof", "test", "statistics", "observation", "judgment"]),
  command: text,
  expected: text,
  does_not_prove: text,
  quotes: z.array(z.strictObject({
    file: path,
    text: text.regex(/\{-?\d[\d,.]*%?\}/, "must mark a figure with braces, such as {0.25}"),
  })).default([]),
  rerun: z.boolean().default(true),
});

const adoption = z.strictObject({
  id: text,
  mechanism: text,
  source: text.optional(),
  negative_control: text.optional(),
  claim: text.optional(),
  reason: text.optional(),
});

export const adoptionSchema = z.discriminatedUnion("status", [
  adoption.extend({ status: z.literal("adopted"), source: text, negative_control: text, claim: text }),
  adoption.extend({ status: z.literal("planned") }),
  adoption.extend({ status: z.literal("rejected"), reason: text }),
]);

export const decisionSchema = z.strictObject({
  path,
  from: z.string().regex(/^(absent|[0-9a-f]{12,64})$/, 'must be "absent" or 12 or more digits of the file\'s SHA-256'),
  by: text,
  date: z.iso.date(),
  reason: text,
});

export type Config = z.output<typeof configSchema>;
export type Claim = z.output<typeof claimSchema>;
export type Adoption = z.output<typeof adoptionSchema>;
export type Decision = z.output<typeof decisionSchema>;

/** The entries of a parsed registry, unchecked, so that a check can report each faulty one. */
export function entriesOf(registry: unknown, where: string): unknown[] {
  const schema = z.strictObject({ version, entries: z.array(z.unknown()) });
  return parseWith(schema, registry, where, 'A registry is {"version": 1, "entries": [...]}.').entries;
}

/** The entries of a registry file; none if the config names no file. */
export async function readRegistry(root: string, file: string | undefined): Promise<unknown[]> {
  if (file === undefined) return [];
  const path = posix.join(root, file);
  if (existsSync(path)) return entriesOf(await readJson(path), file);
  throw new InputError(`${path}: no such file`, 'The config names it. An empty registry is {"entries": []}.');
}

/** Splits entries into the complete ones and a sentence on each of the others. */
export function sortEntries<Entry extends { id: string }>(
  schema: z.ZodType<Entry>,
  entries: unknown[],
): { complete: Entry[]; faults: string[] } {
  const complete: Entry[] = [];
  const faults: string[] = [];
  for (const [index, entry] of entries.entries()) {
    const { data, error } = schema.safeParse(entry);
    const name = z.object({ id: text }).safeParse(entry).data?.id ?? `entry ${index + 1}`;
    if (error) faults.push(...error.issues.map((issue) => `${name}: ${describeIssue(issue, entry)}`));
    else if (complete.some(({ id }) => id === data.id)) faults.push(`${name}: the id is used twice`);
    else complete.push(data);
  }
  return { complete, faults };
}

/** Tests a path against globs. A pattern that names a folder covers all that is in it. */
export function matcher(globs: string[]): (file: string) => boolean {
  const all = globs.map((glob) => glob.replace(/\/$/, "")).flatMap((glob) => [glob, `${glob}/**`]);
  const isMatch = picomatch(all, { dot: true, nonegate: true });
  return (file) => isMatch(file);
}
