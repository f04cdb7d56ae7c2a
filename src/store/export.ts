import { join } from "node:path";
import { InputError } from "../errors.ts";
import { type Format, formatStream } from "../text/formats.ts";
import { scratchDir } from "../text/paths.ts";
import { knownView } from "./catalogue.ts";
import { copyCsv } from "./csv_copy.ts";
import type { Database } from "./database.ts";
import { refuseIfRecords } from "./protected_paths.ts";
import { identifier } from "./quote.ts";
import { unlessMissing } from "./snapshot.ts";
import { writeParquet } from "./staged.ts";
import { runStatements } from "./statements.ts";

export type FileFormat = Format | "parquet";

const EXTENSIONS: Partial<Record<FileFormat, string>> = { markdown: "md", table: "txt", latex: "tex" };

/** Writes each view to a file in `dir`, and returns the paths. No file is replaced until all are complete. */
export async function exportViews(
  db: Database,
  names: string[],
  dir: string,
  format: FileFormat,
): Promise<string[]> {
  const views = [...new Set(names.map(knownView))];
  const whole = views.find((view) => view.startsWith("stored_") && view !== "stored_forecasts");
  if (whole && db.where !== undefined) {
    throw new InputError(`--where does not apply to ${whole}`, "Export episodes, outcome_events or signals instead.");
  }
  if (unlessMissing(() => Deno.statSync(dir).isFile)) {
    throw new InputError(`${dir} is a file, not a folder`, "Give --out a folder; each file is named after its view.");
  }
  refuseIfRecords(dir);
  await Deno.mkdir(dir, { recursive: true });
  using workDir = scratchDir({ dir, prefix: ".metacog-export-" });
  for (const view of views) await write(db, view, join(workDir.path, view), format);
  return views.map((view) => {
    const path = join(dir, `${view}.${EXTENSIONS[format] ?? format}`);
    Deno.renameSync(join(workDir.path, view), path);
    return path;
  });
}

async function write(db: Database, view: string, path: string, format: FileFormat): Promise<void> {
  const query = `from ${identifier(view)}`;
  if (format === "parquet") return void await writeParquet(db, path, query);
  if (format === "csv") return await copyCsv(db, query, path);
  if (format === "xlsx") {
    const { workbook } = await import("../text/xlsx.ts");
    return await Deno.writeFile(path, await workbook(runStatements(db, query), view));
  }
  for await (const result of runStatements(db, query)) {
    await Deno.writeTextFile(path, ReadableStream.from(formatStream(result, format)));
  }
}
