import assert from "node:assert/strict";
import { buildProgram } from "../../src/cli/main.ts";
import { ROOT } from "../support.ts";

const readme = Deno.readTextFileSync(`${ROOT}/README.md`);

const namesUnder = (parent) =>
  parent.commands.flatMap((command) =>
    command.commands.length ? namesUnder(command).map((name) => `${command.name()} ${name}`) : [command.name()]
  );

Deno.test("the README lists exactly the commands that exist", async () => {
  const rows = /^\| To .*\n.*\n((?:\|.*\n)+)/m.exec(readme)[1].trim().split("\n");
  const listed = rows.flatMap((row) => [...row.split("|")[2].matchAll(/`(.+?)`/g)].map(([, name]) => name));
  assert.deepEqual(listed.sort(), namesUnder(await buildProgram()).sort());
});

Deno.test("the README links to every page of the manual", () => {
  const pages = [...Deno.readDirSync(`${ROOT}/design-notes`)].filter(({ name }) => name.endsWith(".md"));
  assert.deepEqual(pages.filter(({ name }) => !readme.includes(`(design-notes/${name})`)), []);
});
