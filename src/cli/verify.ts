import { existsSync } from "node:fs";
import type { Command } from "@commander-js/extra-typings";
import { InputError } from "../errors.ts";
import { lockFile } from "../store/layout.ts";
import { verifyStore } from "../store/verify.ts";
import { storeOption } from "./options.ts";
import { print, withProgress } from "./output.ts";

export function register(program: Command): void {
  program.command("verify")
    .description("check that no batch of the store is changed, missing or out of order")
    .addOption(storeOption())
    .action(async ({ store }) => {
      const { snapshot: { batches, hash }, problems } = await withProgress("Verifying", () => verifyStore(store));
      if (problems.length > 0) {
        print(problems.map(({ problem }) => `${problem}\n`).join(""));
        Deno.exitCode = 1;
      } else if (hash !== null) {
        print(`ok: ${batches.length} ${batches.length === 1 ? "batch" : "batches"}, store hash ${hash}\n`);
      } else if (existsSync(lockFile(store))) print(`ok: ${store} holds no batch\n`);
      else throw new InputError(`there is no store at ${store}`, "Name its folder with --store.");
    });
}
