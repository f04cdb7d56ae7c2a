import { statSync } from "node:fs";
import type { Command } from "@commander-js/extra-typings";
import { InputError } from "../errors.ts";
import type { Policy } from "../gate/mod.ts";
import { readSnapshot } from "../store/snapshot.ts";
import { formatOption, fraction, storeOption, whereOption } from "./options.ts";
import { print, printBrief, say } from "./output.ts";

// The sentences under the table give these once.
const REPEATED = ["policy_verdict", "registration_hash"];

export function register(program: Command): void {
  const gate = program.command("gate")
    .description("test whether a policy has earned a human review; nothing is ever switched on");

  gate.command("example")
    .description("print a policy to start from, with the store's own task families and thresholds")
    .option("--target <rate>", "the error rate for which the thresholds are chosen", fraction, 0.1)
    .addOption(whereOption())
    .addOption(storeOption())
    .action(async ({ target, where, store }) => {
      const { examplePolicy } = await import("../gate/mod.ts");
      const { withFiltered } = await import("../store/where.ts");
      const { policy, notes } = await withFiltered(readSnapshot(store), where, (db) => examplePolicy(db, target));
      print(`${JSON.stringify(policy, null, 2)}\n`);
      for (const note of notes) say(note);
    });

  gate.command("register")
    .description("freeze a policy; only episodes that come later can speak for it")
    .argument("<policy>", "a policy file (JSON)")
    .addOption(storeOption())
    .action(async (path, { store }) => {
      const { readPolicy, registerPolicy } = await import("../gate/mod.ts");
      const wanted = await readPolicy(path);
      const { registration, isNew } = await registerPolicy(store, wanted);
      const { policy, registered_at, start, hash } = registration;
      say(`${isNew ? "Registered" : "Already registered:"} ${policy.name} at ${registered_at}.`);
      say(`Evidence starts with batch ${start.batch + 1}. Give this hash to whoever will review the result:`);
      print(`${hash}\n`);
      if (isNew) await warnOfFittedSignals(store, wanted);
    });

  gate.command("check")
    .description("weigh the episodes since registration; exit 1 unless every policy checked is eligible for review")
    .argument("[policy]", "a policy file or a registered name; by default, every registered policy")
    .addOption(formatOption())
    .addOption(storeOption())
    .action(async (wanted, { format, store }) => {
      const gates = await import("../gate/mod.ts");
      const { withStore } = await import("../store/database.ts");
      const results = await withStore(store, async (db) => {
        if (wanted === undefined) return await gates.checkGates(db);
        const isFile = /[./\\]/.test(wanted) || statSync(wanted, { throwIfNoEntry: false })?.isFile;
        const registration = isFile
          ? await gates.registrationOf(db.snapshot, await gates.readPolicy(wanted))
          : await gates.readRegistration(db.snapshot, wanted);
        return [await gates.checkGate(db, registration)];
      });
      if (results.length === 0) {
        throw new InputError(`no policy is registered in ${store}`, "Run `metacog gate register POLICY.json` first.");
      }
      const table = gates.gateTable(results);
      await printBrief(table, format, table.columns.filter((name) => !REPEATED.includes(name)));
      for (const result of results) {
        say(gates.describeGate(result).join("\n  "));
        say(`  Registered at ${result.registration.registered_at} under ${result.registration.hash}.`);
      }
      if (results.length > 1) say("Each policy spends its own alpha: the more are tried, the likelier a lucky pass.");
      if (results.some(({ verdict }) => verdict !== "eligible_for_human_review")) Deno.exitCode = 1;
    });
}

async function warnOfFittedSignals(store: string, { families }: Policy): Promise<void> {
  const { withStore } = await import("../store/database.ts");
  const fitted = await withStore(store, (db) => db.table("select distinct signal_source from fitted_signals"));
  const family = families.find(({ monitor, signal_source }) => !monitor && fitted.rows.flat().includes(signal_source));
  if (!family) return;
  say(
    `warning: ${family.signal_source} is a fitted signal. Its forecasts count only if \`apply\` stores them before the ` +
      'outcome. To count every later episode, give each family "monitor": "FILE" and register under a new name.',
  );
}
