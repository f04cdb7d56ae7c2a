/**
 * The interactive prompt of `metacog sql`.
 *
 * @module
 */
import { homedir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { createInterface } from "node:readline";
import { describeViews, listViews, viewWords } from "../store/catalogue.ts";
import { withStore } from "../store/database.ts";
import { tagNames } from "../store/snapshot.ts";
import { runStatements, splitStatements } from "../store/statements.ts";
import type { Format } from "../text/formats.ts";
import { printRecords, printStream, say, sayError } from "./output.ts";
import { printViews } from "./views.ts";

const HISTORY_SIZE = 1000;
const HELP = "End a query with ;   .views [NAME] describes the views   .format table|csv|json|markdown|latex   .quit";

export function prompt(store: string, format: Format): Promise<void> {
  return withStore(store, async (db) => {
    const historyFile = Deno.env.get("METACOG_HISTORY") ?? join(homedir(), ".metacog_history");
    const history = (await Deno.readTextFile(historyFile).catch(() => "")).split("\n").filter(Boolean).reverse();
    const words = new Set([...listViews().map(({ view }) => view), ...viewWords(), ...tagNames(db.snapshot)]);
    const lines = createInterface({
      input: process.stdin,
      output: process.stderr,
      history,
      historySize: HISTORY_SIZE,
      completer(line: string): [string[], string] {
        const start = /\w*$/.exec(line)![0];
        return [start ? [...words].filter((word) => word.startsWith(start)) : [], start];
      },
    });
    let pending = "";
    let isRunning = false;
    let isClosed = false;
    const ask = (): void => {
      if (isClosed) return;
      lines.setPrompt(pending ? "     ... " : "metacog> ");
      lines.prompt(true); // text typed ahead keeps its cursor
    };
    lines.on("close", () => (isClosed = true));
    lines.on("history", (newestFirst: string[]) => {
      try {
        Deno.writeTextFileSync(historyFile, `${newestFirst.toReversed().join("\n")}\n`, { mode: 0o600 });
      } catch { /* the prompt works without a history */ }
    });
    lines.on("SIGINT", () => {
      if (isRunning) return db.connection.interrupt();
      pending = "";
      for (const name of ["e", "u"]) lines.write(null, { ctrl: true, name });
      ask();
    });

    say(HELP);
    ask();
    for await (const line of lines) {
      const [command = "", ...args] = pending ? [] : line.trim().replace(/;$/, "").split(/\s+/);
      if (/^(\.?(quit|exit)|\\q)$/i.test(command)) break;
      isRunning = true;
      try {
        if (command === ".format" && /^(table|csv|json|markdown|latex)$/.test(args[0] ?? "")) {
          format = args[0] as Format;
        } else if (command === ".views" && args.length) await printViews(await describeViews(db, args), format);
        else if (command === ".views") await printRecords(listViews(), format);
        else if (command.startsWith(".") || command === "help") say(HELP);
        else {
          const sql = `${pending}${line}\n`;
          pending = (await splitStatements(db, sql)).open ? sql : "";
          for await (const result of pending ? [] : runStatements(db, sql)) await printStream(result, format);
        }
      } catch (error) {
        sayError(error);
      }
      isRunning = false;
      ask();
    }
    lines.close();
  });
}
