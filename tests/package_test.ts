import assert from "node:assert/strict";
import manifest from "../deno.json" with { type: "json" };
import npm from "../package.json" with { type: "json" };

Deno.test("the installed library uses the versions that the tests ran with", () => {
  const { deno: _, ...libraries } = { ...npm.dependencies, ...npm.optionalDependencies };
  for (const [name, version] of Object.entries(libraries)) {
    assert.equal(manifest.imports[name], `npm:${name}@${version}`);
  }
  assert.equal(npm.version, manifest.version);
});
