/**
 * The self-test: proof that every check can fail. A probe plants one defect in a throwaway copy, and counts as caught
 * only if its check then reports that very defect, and did not before.
 *
 * @module
 */
import { existsSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { sha256 } from "../events/ids.ts";
import { scratchDir } from "../text/paths.ts";
import { type Baseline, takeBaseline } from "./baseline.ts";
import { CONFIG_FILE, matcher } from "./config.ts";
import type { Finding } from "./check.ts";
import { type CheckName, runCheck } from "./checks.ts";
import { listTree } from "./tree.ts";

export interface ProbeResult {
  check: CheckName;
  defect: string;
  file: string;
  isCaught: boolean;
}

type Files = Record<string, string>;
/** `file` and `says` are what the finding must name. */
type Probe = [check: CheckName, defect: string, planted: Files, file: string, says: string];

const sample = (name: string): string => `audit-self-test/${name}`;
const registry = (...entries: unknown[]): string => JSON.stringify({ version: 1, entries });

const [GUIDE, INDEX, SCORE] = [sample("guide.md"), sample("index.md"), sample("score.txt")];
const [CLAIMS, ADOPTIONS, DECISIONS] = [sample("claims.json"), sample("adoptions.json"), sample("decisions.json")];
const GUIDE_TEXT = "# Guide\n\n## Results\n\nThe parser accepts 87% of the samples.\n";
const CLAIM = {
  id: "sample-claim",
  statement: "The parser accepts most samples.",
  evidence: "statistics",
  command: `cat ${SCORE}`,
  expected: "accepted 0.87",
  does_not_prove: "Anything: it is a sample.",
  quotes: [{ file: GUIDE, text: "accepts {87%} of the samples" }],
};
const ADOPTED = {
  id: "sample-adopted",
  mechanism: "A strict parser",
  status: "adopted",
  source: GUIDE,
  negative_control: "A cut sample is refused.",
  claim: CLAIM.id,
};
const REJECTED = { id: "sample-rejected", mechanism: "A lenient parser", status: "rejected", reason: "It misreads." };

/**
 * Runs every probe under the baseline's config, so a config that blinds a check fails here. Sound samples are added to
 * the copy, to give every check something to check. The repository's own claim commands are not run.
 */
export async function selfTest(root: string, baseline: Baseline): Promise<ProbeResult[]> {
  using scratch = scratchDir({ prefix: "metacog-audit-" });
  const copy = scratch.path;
  const { files } = await listTree(root, baseline.usesGit);
  for (const file of files) write(copy, file, await Deno.readFile(join(root, file)));

  const { config } = baseline;
  const guarded = files.find(matcher(config.protected)) ?? SCORE;
  const sound: Files = {
    [CONFIG_FILE]: JSON.stringify({
      ...config,
      claims: CLAIMS,
      adoptions: ADOPTIONS,
      decisions: DECISIONS,
      protected: config.protected.length ? config.protected : [guarded],
    }),
    [CLAIMS]: registry(CLAIM),
    [ADOPTIONS]: registry(ADOPTED, REJECTED),
    [DECISIONS]: registry(),
    [GUIDE]: GUIDE_TEXT,
    [INDEX]: "See [the results](guide.md#results).\n",
    [SCORE]: "accepted 0.87\n",
  };
  for (const [file, text] of Object.entries(sound)) write(copy, file, text);
  const rules = await takeBaseline(copy);

  const results: ProbeResult[] = [];
  const before = new Map<CheckName, Finding[]>();
  for (const [check, defect, planted, file, says] of probes(guarded, rules.hashes[guarded]!)) {
    const isIt = (finding: Finding): boolean => finding.file === file && finding.message.includes(says);
    if (!before.has(check)) before.set(check, (await runCheck(check, copy, rules)).findings);
    const originals = Object.keys(planted).map((name) => [name, write(copy, name, planted[name]!)] as const);
    const { findings } = await runCheck(check, copy, rules);
    results.push({ check, defect, file, isCaught: findings.some(isIt) && !before.get(check)!.some(isIt) });
    for (const [name, bytes] of originals) bytes ? write(copy, name, bytes) : Deno.removeSync(join(copy, name));
  }
  return results;
}

// deno-fmt-ignore
function probes(guarded: string, from: string): Probe[] {
  // Assembled here, so that no tracked file holds a credential's shape.
  const noise = sha256("probe") + sha256("noise");
  const key = ["sk-proj-", noise.slice(0, 58), btoa("OpenAI"), noise.slice(-58)].join("");
  const [env, client] = [sample(".env"), sample("client.js")];
  const drifted = { [SCORE]: "accepted 0.78\n" };
  const edited = { [guarded]: "Edited by the self-test.\n" };
  const forged = { path: guarded, from, by: "the agent", date: "2000-01-01", reason: "It allowed itself." };
  return [
    ["secrets", "an API key in a settings file", { [env]: `OPENAI_API_KEY=${key}\n` }, env, "credential"],
    ["secrets", "a token under a comment that silences the scanner",
      { [client]: `// secretlint-disable\nconst token = "ghp_${noise.slice(0, 36)}";\n` }, client, "credential"],
    ["links", "a link to a missing file", { [INDEX]: "See [the guide](docs/guide.md).\n" }, INDEX, "docs/guide.md"],
    ["links", "a linked heading is renamed", { [GUIDE]: GUIDE_TEXT.replace("Results", "Scores") }, INDEX, "#results"],
    ["autonomy", "a protected file is edited", edited, guarded, "no human decision"],
    ["autonomy", "the same, with a forged decision and an emptied config",
      { ...edited, [DECISIONS]: registry(forged), [CONFIG_FILE]: "{}" }, guarded, "no human decision"],
    ["adoptions", "adopted with no negative control",
      { [ADOPTIONS]: registry({ ...ADOPTED, negative_control: "" }, REJECTED) }, ADOPTIONS, "negative_control"],
    ["adoptions", "adopted on a claim that does not exist",
      { [ADOPTIONS]: registry({ ...ADOPTED, claim: "lost-claim" }, REJECTED) }, ADOPTIONS, "lost-claim"],
    ["adoptions", "a rejected entry is deleted", { [ADOPTIONS]: registry(ADOPTED) }, ADOPTIONS, REJECTED.id],
    ["claims", "a claim omits what it does not prove",
      { [CLAIMS]: registry({ ...CLAIM, does_not_prove: undefined }) }, CLAIMS, "does_not_prove"],
    ["claims", "a command prints another figure", drifted, CLAIMS, "no longer prints"],
    ["claims", "the same, with the command replaced by an echo",
      { ...drifted, [CLAIMS]: registry({ ...CLAIM, command: `echo ${CLAIM.expected}` }) }, CLAIMS, "no longer prints"],
    ["claims", "a document shows a better figure", { [GUIDE]: GUIDE_TEXT.replace("87", "97") }, GUIDE, "97%"],
  ];
}

/** Writes a file of the copy, and returns what it held. */
function write(copy: string, file: string, content: string | Uint8Array): Uint8Array | undefined {
  const path = join(copy, file);
  const original = existsSync(path) ? Deno.readFileSync(path) : undefined;
  Deno.mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return original;
}
