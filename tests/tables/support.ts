import assert from "node:assert/strict";
import { importTable } from "../../src/tables/mod.ts";
import { InputError } from "../../src/errors.ts";
import { query, scratch } from "../support.ts";

export const MAPPING = { id: ["id"], scores: [{ column: "conf", kind: "confidence" }], outcome: "ok" };

/** Imports a file into a new store, and gives back `columns` of its episodes as lists. */
export async function imported(
  content,
  mapping = {},
  { name = "t.csv", columns = "episode_id, predicted_success, outcome" } = {},
) {
  using tmp = scratch();
  await importTable(tmp.store, tmp.write(name, content), { ...MAPPING, ...mapping });
  return (await query(tmp.store, `select ${columns} from episodes order by episode_id`)).map(Object.values);
}

/** Asserts that the import is refused with this message, and that nothing is stored. */
export async function assertRefused(content, pattern, mapping = {}, name = "t.csv") {
  using tmp = scratch();
  await assert.rejects(importTable(tmp.store, tmp.write(name, content), { ...MAPPING, ...mapping }), (error) => {
    assert.ok(error instanceof InputError, error.stack);
    assert.match(`${error.message} ${error.advice}`, pattern);
    return true;
  });
  assert.deepEqual(await query(tmp.store, "from episodes"), []);
}
