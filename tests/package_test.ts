import assert from "node:assert/strict";
import manifest from "../deno.json" with { type: "json" };
import npm from "../package.json" with { type: "json" };

Deno.test("the installed package uses the versions that the tests ran with", () => {
  const { deno: _, "@duckdb/node-bindings": bindings, ...libraries } = {
    ...npm.dependencies,
    ...npm.optionalDependencies,
  };
  for (const [name, version] of Object.entries(libraries)) {
    assert.equal(manifest.imports[name], `npm:${name}@${version}`);
  }
  assert.equal(bindings, libraries["@duckdb/node-api"]);
  assert.equal(npm.version, manifest.version);
});
