import assert from "node:assert/strict";
import { join } from "node:path";
import { configHash } from "../../../src/events/ids.ts";
import { metacog, query, readLines, scratch } from "../../support.ts";
import {
  CALLS,
  CHECKOUT,
  checkout,
  entry,
  EXPORTS,
  EXTENSIONS,
  fixtureJournal,
  importInto,
  journalFile,
  PROTOCOL,
  read,
  readFiles,
  readJson,
  storedEpisodes,
} from "./support.ts";

const protocol = readLines(join(CHECKOUT, PROTOCOL));
const extensions = readJson(join(CHECKOUT, EXTENSIONS));
const ids = ({ episodes }) => episodes.map(({ episode_id }) => episode_id);
const shared = (a, b) => ids(a).filter((id) => ids(b).includes(id));

function assertContained(part, whole) {
  const known = new Set(whole.events.map((event) => JSON.stringify(event)));
  for (const event of part.events) assert.ok(known.has(JSON.stringify(event)), `changed: ${JSON.stringify(event)}`);
}

Deno.test("every beginning of a journal gives only events that the whole journal gives", async () => {
  const journal = fixtureJournal();
  const whole = await readFiles(journalFile(journal));
  for (let length = 0; length < journal.length; length++) {
    assertContained(await readFiles(journalFile(journal.slice(0, length))), whole);
  }
  const altered = await readFiles(journalFile(journal.toSpliced(20, 1)));
  assert.throws(() => assertContained(altered, whole), /changed/);
});

Deno.test("half a journal without exports, then all of it with them, equals all of it", async () => {
  using folder = scratch();
  using half = checkout(journalFile(fixtureJournal().slice(0, 26)), CHECKOUT);
  await importInto(folder.path("steps"), half.dir);
  const rest = await importInto(folder.path("steps"), CHECKOUT, EXPORTS);
  await importInto(folder.path("once"), CHECKOUT, EXPORTS);
  assert.ok(rest.episodesAdded > 0 && rest.episodesPresent > 0);
  assert.equal(rest.outcomesCorrecting, 0);
  assert.deepEqual(await storedEpisodes(folder.path("steps")), await storedEpisodes(folder.path("once")));
  // An import that knows less takes nothing back.
  assert.equal((await importInto(folder.path("steps"), half.dir)).batch, undefined);
});

Deno.test("runs that differ only in their start share no episode and no task", async () => {
  const later = protocol.map((line) => ({ ...line, ts: line.ts.replace("2031", "2032") }));
  const first = await read(CHECKOUT);
  const second = await readFiles({ [PROTOCOL]: later }, CHECKOUT);
  assert.equal(second.episodes.length, 54);
  assert.deepEqual(shared(first, second), []);
  assert.notEqual(first.column("trial", "task_id")[0], second.column("trial", "task_id")[0]);
  assert.deepEqual(ids(await readFiles({ [PROTOCOL]: [...protocol, ...later] }, CHECKOUT)), ids(second));
  assert.deepEqual(shared(first, await read(CHECKOUT, { settings: { run_id: "mine" } })), []);
});

Deno.test("runs without a protocol stay apart, though they admit the same seed claims", async () => {
  const journal = (text) => journalFile([entry("claim_create"), entry("claim_create", { support: 0.4, text })]);
  using tmp = scratch();
  const added = [];
  for (const text of ["one", "two", "one"]) {
    using folder = checkout({ ...journal(text), [CALLS]: [{ ...readLines(join(CHECKOUT, CALLS))[0], call_id: text }] });
    added.push((await importInto(tmp.store, folder.dir)).episodesAdded);
  }
  assert.deepEqual(added, [3, 3, 0]);
});

Deno.test("after a rollback, another claim under the same id is another episode", async () => {
  const journal = (text) => journalFile([...fixtureJournal(), entry("claim_create", { text })]);
  const [before, after] = [await readFiles(journal("undone"), CHECKOUT), await readFiles(journal("kept"), CHECKOUT)];
  assert.equal(shared(before, after).length, after.episodes.length - 1);
});

Deno.test("entries keep their episodes when older ones leave the capped lists", async () => {
  const { doktores_hyp_log, commissions, verifier_shadow } = extensions;
  const capped = { doktores_hyp_log: doktores_hyp_log.slice(3), commissions: commissions.slice(5), verifier_shadow };
  const later = await readFiles({ [EXTENSIONS]: capped }, CHECKOUT, EXPORTS);
  assert.equal(later.family("commission").length, 8);
  assertContained(later, await read(CHECKOUT, EXPORTS));
});

Deno.test("a run first seen without its protocol is continued when the protocol appears", async () => {
  using tmp = scratch();
  using unnamed = checkout({ [PROTOCOL]: null }, CHECKOUT);
  await importInto(tmp.store, unnamed.dir);
  assert.equal((await importInto(tmp.store, CHECKOUT)).episodesAdded, 0);
  assert.match(
    JSON.stringify(await query(tmp.store, "select distinct run_id from episodes")),
    /^\[\{"run_id":"joni-unnamed-\w+"\}\]$/,
  );
});

Deno.test("logs that have lost their beginning neither count twice nor conflict", async () => {
  using folder = scratch();
  const calls = readLines(join(CHECKOUT, CALLS));
  using rotated = checkout({
    [PROTOCOL]: protocol.slice(6),
    [CALLS]: [...calls.slice(4), { ...calls[0], call_id: "joni-c20:new", run_id: "joni-c20" }],
    [EXTENSIONS]: { ...extensions, verifier_shadow: extensions.verifier_shadow.slice(2) },
  }, CHECKOUT);
  await importInto(folder.store, CHECKOUT);
  const { code, stderr } = await metacog(["import", "joni", rotated.dir, "--store", folder.store]);
  assert.equal(code, 0, stderr);
  assert.match(stderr, /continues that run/);
  assert.match(stderr, /7 are older versions/);
  assert.deepEqual(
    await query(folder.store, "select run_id, count(*) as n from episodes group by all"),
    [{ run_id: "joni-2031-03-01T08:00:00Z", n: 55 }],
  );
});

// A snapshot, not a reference. If it changes, older stores would count episodes twice or refuse them.
Deno.test("the fixture's episodes and ids stay as released", async () => {
  const { events } = await read(CHECKOUT);
  assert.equal(configHash(events.filter(({ type }) => type === "episode")), "fb2177739593ad6e");
});
