/**
 * Compiles the package's exports into `.dist/`, because neither Node nor Deno strips types under `node_modules`.
 * The result is committed: with a `prepare` script, `npm install --global` of a git URL links to a temporary folder
 * and leaves a broken install. The command line runs from `src/` as it is.
 *
 * @module
 */
import { rmSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import ts from "typescript";

const root = dirname(import.meta.dirname!);
// `.dist/` mirrors `src/`, so that both find `sql/` by the same path.
const [rootDir, outDir] = [join(root, "src"), join(root, ".dist")];
const zod = dirname(createRequire(import.meta.url).resolve("zod/package.json"));

rmSync(outDir, { recursive: true, force: true });
const program = ts.createProgram([join(rootDir, "mod.ts"), join(rootDir, "deno.ts")], {
  rootDir,
  outDir,
  target: ts.ScriptTarget.ESNext,
  module: ts.ModuleKind.Preserve,
  strict: true,
  declaration: true,
  // `deno check` has done that, with Deno's own types.
  noCheck: true,
  // The types of events are inferred from their schema.
  paths: { zod: [join(zod, "index.d.ts")] },
});
const { emitSkipped, diagnostics } = program.emit(
  undefined,
  (path, text) => ts.sys.writeFile(path, text.replace(/((?:from |import\()"\.[^"]*)\.ts"/g, '$1.js"')),
);
if (emitSkipped) {
  throw new Error(diagnostics.map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, "\n")).join("\n"));
}
ts.sys.writeFile(join(outDir, "package.json"), `{ "type": "module" }\n`);
