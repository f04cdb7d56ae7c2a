import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT } from "./support.ts";

/** A place may import only from the layers before its own. */
const LAYERS = [
  ["deno.json", "src/errors.ts"],
  ["src/text", "src/host_command.ts"],
  ["src/events"],
  ["src/store", "src/adapters", "src/model"],
  ["src/tables", "src/imports", "src/audit"],
  ["src/monitor", "src/harness"],
  ["src/gate", "src/watch", "src/review"],
  ["src/report", "bench"],
  ["src/mod.ts"],
  ["src/deno.ts"],
  ["src/cli"],
  ["src/cli.ts"],
];

const placeOf = (path) => path.split("/").slice(0, path.startsWith("src/") ? 2 : 1).join("/");
const layerOf = (path) => LAYERS.findIndex((places) => places.includes(placeOf(path)));

function importsAgainstTheFlow(file, source) {
  return [...source.matchAll(/(?:from |import\(?\s*)"(\.[^"]+)"/g)]
    .map(([, specifier]) => join(dirname(file), specifier))
    .filter((target) => placeOf(target) !== placeOf(file) && !(layerOf(target) >= 0 && layerOf(target) < layerOf(file)))
    .map((target) => `${file} imports ${target}`);
}

Deno.test("data moves one way: no folder imports one of its own layer or a later one", () => {
  const files = ["src", "bench"].flatMap((top) =>
    readdirSync(join(ROOT, top), { recursive: true }).filter((name) => name.endsWith(".ts"))
      .map((name) => join(top, name))
  );
  assert.ok(files.length > 100);
  assert.deepEqual(files.flatMap((file) => importsAgainstTheFlow(file, Deno.readTextFileSync(join(ROOT, file)))), []);
});

Deno.test("an import against the flow is noticed", () => {
  assert.deepEqual(importsAgainstTheFlow("bench/run.ts", `import { say } from "../src/cli/output.ts";`), [
    "bench/run.ts imports src/cli/output.ts",
  ]);
  assert.equal(importsAgainstTheFlow("src/adapters/a.ts", `await import("../store/mod.ts")`).length, 1);
  assert.equal(importsAgainstTheFlow("src/store/a.ts", `import "../../tests/support.ts";`).length, 1);
  assert.deepEqual(importsAgainstTheFlow("src/store/a.ts", `import { a } from "../events/ids.ts";`), []);
});
