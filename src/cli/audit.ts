import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Command } from "@commander-js/extra-typings";
import { InputError } from "../errors.ts";
import type { AuditResult, ProbeResult } from "../audit/mod.ts";
import type { Format } from "../text/formats.ts";
import { formatOption } from "./options.ts";
import { printTable, say, withProgress } from "./output.ts";

/** Programs read the name of a check from the column of this name. */
const CHECK_COLUMN = "gate";

export function register(program: Command): void {
  program.command("audit")
    .description(
      "check a repository's claims, adoptions, protected paths, secrets and links; runs the claims' commands",
    )
    .argument("[dir]", "the repository, or a folder in it", ".")
    .option("--base <commit>", "audit an agent's work: take the rules from this commit, and check all changes since")
    .option("--config <file>", "the config (default: .metacog-audit.json at the top of the repository)")
    .option("--self-test", "plant defects in a throwaway copy, and fail unless every check finds its own")
    .addOption(formatOption())
    .action(async (dir, { base, config, selfTest, format }) => {
      const auditing = await import("../audit/mod.ts");
      const root = topOf(dir);
      const baseline = base === undefined
        ? await auditing.ownersBaseline(root, config)
        : await auditing.baselineAt(root, base, config);
      if (selfTest) return showProbes(await withProgress("Probing", () => auditing.selfTest(root, baseline)), format);
      await showAudit(await withProgress("Auditing", () => auditing.audit(root, baseline)), format);
      if (base === undefined) {
        say("The rules came from the working tree. To audit an agent's work, give --base COMMIT.");
      }
    });
}

/** The top of the checkout that holds the folder, or the folder itself outside git. */
function topOf(dir: string): string {
  if (!existsSync(dir) || !Deno.statSync(dir).isDirectory) {
    throw new InputError(`${dir}: no such folder`, "Check the path.");
  }
  for (let folder = resolve(dir); folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, ".git"))) return folder;
  }
  return resolve(dir);
}

async function showAudit({ isPassed, checks }: AuditResult, format: Format): Promise<void> {
  const none = format === "json" ? null : "";
  const rows = checks.flatMap(({ check, status, summary, findings }) =>
    findings.length
      ? findings.map(({ file, line, message }) => [check, status, file, line ?? none, message])
      : [[check, status, none, none, summary]]
  );
  await printTable({ columns: [CHECK_COLUMN, "status", "file", "line", "detail"], rows }, format);
  const count = (wanted: string): number => checks.filter(({ status }) => status === wanted).length;
  say(`Checks: ${count("pass")} passed, ${count("fail")} failed, ${count("not applicable")} not applicable.`);
  if (!isPassed) Deno.exitCode = 1;
}

async function showProbes(probes: ProbeResult[], format: Format): Promise<void> {
  const rows = probes.map(({ check, defect, file, isCaught }) => [check, isCaught ? "caught" : "missed", file, defect]);
  await printTable({ columns: [CHECK_COLUMN, "status", "file", "defect"], rows }, format);
  const nCaught = probes.filter(({ isCaught }) => isCaught).length;
  say(`${nCaught} of ${probes.length} planted defects were caught.`);
  if (nCaught === probes.length) return;
  say("Check that the config's protected patterns match a file, and that its skip patterns are not too wide.");
  Deno.exitCode = 1;
}
