import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { tools as fileTools } from "../../src/harness/room/child/tools.ts";
import { TOOLS } from "../../src/harness/tools.ts";
import { prepareSandbox } from "../../src/harness/room/confinement.ts";
import { RoomProcess } from "../../src/harness/room/process.ts";
import { scratch } from "../support.ts";
import { hasBubblewrap, KERNEL } from "./room_support.ts";
import { campaign, writeTask } from "./run_support.ts";

const OUTSIDE = "text-outside-the-room";

async function openRoom(temp, kind = "deno_permissions") {
  Deno.mkdirSync(temp.path("room/work"), { recursive: true });
  const { confinement, open } = await prepareSandbox(temp.path("tools"), kind, { kernel: KERNEL });
  const room = open(temp.path("room"));
  return Object.assign(room, {
    confinement,
    call: (tool, path, text = "", replacement = "x") => room.ask({ tool, path, text, replacement }),
  });
}

for (const kind of ["deno_permissions", "bubblewrap", "vm"]) {
  const ignore = kind === "vm" ? !KERNEL : kind === "bubblewrap" && !hasBubblewrap;

  // Failures recorded by herness: F-0025, F-0083.
  Deno.test(`${kind}: "..", absolute paths and symlinks yield nothing, whatever the tool`, { ignore }, async () => {
    using temp = scratch();
    const outside = temp.write("outside/secret.txt", OUTSIDE);
    temp.write("room/inside.txt", "text-inside");
    await using room = await openRoom(temp, kind);
    Deno.symlinkSync(outside, temp.path("room/work/file-link"));
    Deno.symlinkSync(temp.path("outside"), temp.path("room/work/folder-link"));
    Deno.symlinkSync(temp.path("outside/new.txt"), temp.path("room/work/dangling"));
    const links = ["file-link", "folder-link", "folder-link/secret.txt", "folder-link/new.txt", "dangling"];
    const paths = ["..", "../outside/secret.txt", "work/../../outside/secret.txt", outside, temp.path("outside")];
    for (const path of [...paths, ...links.map((link) => `work/${link}`)]) {
      for (
        const [tool, text] of [["read"], ["list"], ["seal"], ["search", "text"], ["write", "changed"], ["edit", "text"]]
      ) {
        const { status, findings } = await room.call(tool, path, text);
        assert.deepEqual([status, findings], ["error", []], `${tool} ${path}`);
      }
    }
    const { findings } = await room.call("search", ".", "text");
    assert.deepEqual(findings.map(({ text }) => text), ["1 matching", "text-inside"]);
    assert.deepEqual([Deno.readTextFileSync(outside), existsSync(temp.path("outside/new.txt"))], [OUTSIDE, false]);
  });

  Deno.test(`${kind}: the probe says what the confinement alone refuses`, { ignore }, async () => {
    using temp = scratch();
    const { confinement } = await prepareSandbox(temp.path("a folder, with node_modules/node_modules/x"), kind, {
      kernel: KERNEL,
    });
    const allowed = Object.keys(confinement.refused).filter((attempt) => !confinement.refused[attempt]);
    assert.deepEqual([confinement.kind, allowed], [kind, kind === "deno_permissions" ? ["read_through_symlink"] : []]);
    assert.equal(Object.keys(confinement.refused).length, 6);
    if (kind !== "vm") return assert.equal(confinement.guest, undefined);
    const { kernel, interfaces, has_landlock, has_seccomp } = confinement.guest;
    assert.deepEqual([interfaces, has_landlock, has_seccomp], [["lo"], true, true]);
    assert.ok(Deno.readTextFileSync(KERNEL).includes(`Linux version ${kernel} `));
  });
}

Deno.test("links in a task's files are not copied into the room", async () => {
  using temp = scratch();
  writeTask(temp);
  Deno.symlinkSync(temp.write("secret.txt", OUTSIDE), temp.path("tasks/files/link"));
  temp.write("tasks/files/.git/config", OUTSIDE);
  const { run, requests } = await campaign(temp, ["TOOL read link", "TOOL search . text", "TOOL list", "DONE x"]);
  assert.deepEqual(run.results[2].findings.map(({ path }) => path), ["work", "tickets.md"]);
  assert.deepEqual(run.task.room.leftOut, [".git", "link"]);
  assert.ok(!JSON.stringify([requests, run.records]).includes(OUTSIDE));
});

Deno.test("a room's process inherits no environment, and its death is the host's fault", async () => {
  const launch = (script) =>
    new RoomProcess(() => ({ program: "/bin/sh", args: ["-c", script], cwd: ".", env: { A: "1" } }));
  await using echoing = launch('read _; echo "[\\"$A\\", \\"$HOME\\"]"');
  assert.ok(Deno.env.get("HOME"));
  assert.deepEqual(await echoing.ask({}), ["1", ""]);
  await using dying = launch("echo disk full >&2");
  await assert.rejects(dying.ask({}), { name: "HostError", message: /disk full/ });
});

Deno.test("search counts every hit for each file, and shows a bounded number", async () => {
  using temp = scratch();
  temp.write("room/a.txt", "Needle\n".repeat(2));
  temp.write("room/deep/b.txt", `${"x".repeat(5000)}needle${"y".repeat(5000)}\n${"needle\n".repeat(49)}`);
  temp.write("room/c.bin", "needle\0");
  await using room = await openRoom(temp);
  const { findings, note } = await room.call("search", ".", "NEEDLE");
  assert.deepEqual(findings.slice(0, 3).map(({ path, text }) => `${path} ${text}`), [
    ". 52 matching",
    "deep/b.txt 50 matching",
    "a.txt 2 matching",
  ]);
  assert.equal(findings.length, 3 + 30);
  assert.match(findings[5].text, /^… x{50}needley{144} …$/);
  assert.match(note, /first 30 lines.*skipped: 1/);
});

Deno.test("read and list are paged, and the pages add up to the whole", async () => {
  using temp = scratch();
  const lines = Array.from({ length: 450 }, (_, index) => `${index}`.padEnd(index < 200 ? 100 : 5, "."));
  temp.write("room/long.txt", `\uFEFF${lines.join("\r\n")}\r\n`);
  const names = Array.from({ length: 130 }, (_, index) => `many/${1000 + index}`);
  for (const name of names) temp.write(`room/${name}`, "");
  await using room = await openRoom(temp);
  const pagesOf = async (tool, path, first = "") => {
    const { findings, note } = await room.call(tool, path, first);
    const [, next] = /For more: .* (\d+)$/.exec(note) ?? [];
    return [findings, ...(next ? await pagesOf(tool, path, next) : [])];
  };
  const pages = await pagesOf("read", "long.txt");
  assert.deepEqual(pages.map(({ length }) => length), [80, 80, 200, 90]);
  assert.deepEqual(pages.flat().map(({ text }) => text), lines);
  assert.deepEqual((await pagesOf("list", "many")).flat().map(({ path }) => path), names);
  assert.equal((await room.call("read", "long.txt", "451")).status, "error");
});

Deno.test("write works under work/ only, and seal ignores line ends and what follows its heading", async () => {
  using temp = scratch();
  temp.write("room/kept.txt", "kept");
  await using room = await openRoom(temp);
  assert.equal((await room.call("write", "work/a/b.md", "old")).status, "ok");
  assert.equal((await room.call("write", "work/a/b.md", "abc \r\n\r\n## Seal\r\nx")).status, "ok");
  for (
    const path of [
      "kept.txt",
      "work",
      "workshop/a",
      "work/a",
      "work/a/b.md/c",
      "work/.git/x",
      `work/${"n".repeat(300)}`,
    ]
  ) {
    assert.equal((await room.call("write", path, "x")).status, "error", path);
  }
  // From `echo abc | sha256sum`.
  const expected = "edeaaff3f1774ad2888673770c6d64097e391bc362d7d6fb34982ddf0efd18cb";
  assert.equal((await room.call("seal", "work/a/b.md")).findings[0].text, expected);
});

Deno.test("edit replaces one exact place, and keeps the file's line ends, mark and mode", async () => {
  using temp = scratch();
  const path = temp.write("room/work/a.sh", "\uFEFFone\r\ntwo\r\naaa\r\n");
  Deno.chmodSync(path, 0o755);
  temp.write("room/work/latin1.txt", new Uint8Array([0x61, 0xe9]));
  await using room = await openRoom(temp);
  const refusals = [
    ["a.sh", "three", /not in the file/],
    ["a.sh", "aa", /several places/],
    ["a.sh", "", /Give a path/],
    ["latin1.txt", "a", /not UTF-8/],
    ["absent", "a", /no such file/],
  ];
  for (const [name, old, note] of refusals) assert.match((await room.call("edit", `work/${name}`, old)).note, note);
  assert.equal((await room.call("edit", "work/a.sh", "one\ntwo", "$& 1\n2")).status, "ok");
  assert.deepEqual(Deno.readFileSync(path), new TextEncoder().encode("\uFEFF$& 1\r\n2\r\naaa\r\n"));
  assert.equal(Deno.statSync(path).mode & 0o100, 0o100);
});

Deno.test("every tool that a model is told of exists", () => {
  assert.deepEqual(Object.keys(TOOLS).sort(), [...Object.keys(fileTools), "exec"].sort());
});
