import assert from "node:assert/strict";
import { writeFolder } from "../../src/report/folder.ts";
import { scratch } from "../support.ts";
import { filesIn } from "./support.ts";

const write = (dir, files) => writeFolder(dir, new Map(Object.entries(files)));

Deno.test("a new report replaces the old one and leaves other files alone", async () => {
  using tmp = scratch();
  tmp.write("notes.txt", "mine");
  await write(tmp.dir, { "report.md": "old", "charts/gone.svg": "old", "charts/edited.svg": "old" });
  tmp.write("charts/edited.svg", "mine");
  await write(tmp.dir, { "report.md": "new" });
  const { ".metacog-report.json": _, ...files } = filesIn(tmp.dir);
  assert.deepEqual(files, { "charts/edited.svg": "mine", "notes.txt": "mine", "report.md": "new" });
});

Deno.test("a foreign or edited file, or one in a folder's place, stops the report with nothing changed", async () => {
  for (
    const [path, reason] of [
      ["report.html", /report\.html was not written by metacog/],
      ["report.md", /report\.md was changed since/],
      ["tables", /cannot write the report/],
    ]
  ) {
    using tmp = scratch();
    await write(tmp.dir, { "report.md": "old" });
    tmp.write(path, "mine");
    const before = filesIn(tmp.dir);
    await assert.rejects(write(tmp.dir, { "report.md": "new", "report.html": "new", "tables/a.csv": "new" }), reason);
    assert.deepEqual(filesIn(tmp.dir), before);
  }
});
