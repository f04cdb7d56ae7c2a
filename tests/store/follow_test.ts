import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { followLog } from "../../src/store/follow.ts";
import { ingestFiles, readSnapshot } from "../../src/store/mod.ts";
import { GrowingFile } from "../../src/text/growing_file.ts";
import { episode, metacog, outcome, query, scratch } from "../support.ts";

const lines = (...events) => events.map((event) => `${JSON.stringify(event)}\n`).join("");
const NINE = lines(...Array.from({ length: 9 }, (_, index) => episode(`e${index + 1}`)));
const TENTH = lines(episode("e10"));
const append = (path, text) => Deno.writeTextFileSync(path, text, { append: true });
const count = async (store) => (await query(store, "select count(*) as n from episodes"))[0].n;

/** Follows a log. `next()` waits for the next import, whether or not it stores anything. */
function follow(store, path) {
  const [stopper, skipped, summaries] = [new AbortController(), [], []];
  const done = followLog(store, path, {
    signal: stopper.signal,
    everyMs: 1,
    onAppend: (summary) => summaries.push(summary),
    onSkip: (message) => skipped.push(message.replace(path, "log")),
  });
  return {
    skipped,
    async next() {
      for (let waited = 0; summaries.length === 0; waited++) {
        assert(waited < 3000, "nothing was imported");
        await Promise.race([done, sleep(20)]);
      }
      return summaries.shift();
    },
    [Symbol.asyncDispose]: () => (stopper.abort(), done),
  };
}

Deno.test("a follower stores the whole lines now, and a half line once it is whole", async () => {
  using tmp = scratch();
  const path = tmp.write("log.jsonl", NINE + TENTH.slice(0, 40));
  await using follower = follow(tmp.store, path);
  assert.equal((await follower.next()).episodesAdded, 9);
  append(path, TENTH.slice(40));
  assert.equal((await follower.next()).episodesAdded, 1);
  assert.deepEqual([await count(tmp.store), follower.skipped], [10, []]);
});

Deno.test("a follower takes an outcome that goes back and forth, and a restart counts nothing twice", async () => {
  using tmp = scratch();
  const path = tmp.path("log.jsonl");
  {
    await using follower = follow(tmp.store, path);
    for (
      const events of [[episode("a"), outcome("a", "success")], [outcome("a", "failure")], [outcome("a", "success")]]
    ) {
      append(path, lines(...events));
      await follower.next();
    }
  }
  append(path, lines(episode("b")));
  await using follower = follow(tmp.store, path);
  const { episodesAdded, outcomesAdded } = await follower.next();
  assert.deepEqual([episodesAdded, outcomesAdded, readSnapshot(tmp.store).batches.length], [1, 0, 4]);
  assert.deepEqual(await query(tmp.store, "select outcome from episodes where episode_id = 'a'"), [{
    outcome: "success",
  }]);
});

Deno.test("a follower skips an episode that takes another's id, with its outcome, and goes on", async () => {
  using tmp = scratch();
  const path = tmp.write("log.jsonl", lines(episode("a"), outcome("a", "success")));
  await using follower = follow(tmp.store, path);
  await follower.next();
  append(path, lines(episode("a", { model: "other" }), episode("b")));
  await follower.next();
  append(path, lines(outcome("a", "failure"), outcome("b", "failure")));
  await follower.next();
  const expected = [{ model: null, outcome: "success" }, { model: null, outcome: "failure" }];
  const state = (store) => query(store, "select model, outcome from episodes order by episode_id");
  assert.deepEqual(await state(tmp.store), expected);
  assert.match(follower.skipped.join("\n"), /^log:3: another episode has the id "a".*$/);

  await ingestFiles(tmp.path("at_once"), [path], { onSkip() {} });
  assert.deepEqual(await state(tmp.path("at_once")), expected);
});

Deno.test("a growing file gives each line once, however it is rotated", async () => {
  using tmp = scratch();
  const [path, skipped] = [tmp.write("log", "a\nb"), []];
  const file = new GrowingFile(path, 10, (message) => skipped.push(message.replace(path, "log")));
  const read = async () => (await Array.fromAsync(file.read())).flatMap(({ lines }) => lines.map(({ text }) => text));
  assert.deepEqual(await read(), ["a"]);

  append(path, "b\n");
  Deno.renameSync(path, `${path}.1`);
  assert.deepEqual(await read(), ["bb"]);
  append(path, "d\n");
  append(`${path}.1`, "c\n");
  assert.deepEqual(await read(), ["c", "d"]);

  Deno.writeTextFileSync(path, "eee\nf"); // emptied in place, and already longer than before
  assert.deepEqual(await read(), ["eee"]);
  Deno.renameSync(tmp.write("copy", "eee\nff\n{}"), path);
  assert.deepEqual(await read(), ["ff", "{}"]);
  append(path, `\n${"x".repeat(11)}`);
  assert.deepEqual(await read(), []);
  append(path, "x\ng\nh");
  assert.deepEqual(await read(), ["g"]);
  file.close();
  assert.deepEqual(skipped, ["log:4: the line is over the limit of 10 bytes", "log:6: the line is not finished"]);
});

Deno.test("a torn line is refused with a way out, which stores the others and names it", async () => {
  using tmp = scratch();
  const tornInCharacter = new TextEncoder().encode('{"type":"episode","episode_id":"é').slice(0, -1);
  const text = (content) => [...new TextEncoder().encode(content)];
  const torn = tmp.write("torn.jsonl", `${NINE}${TENTH.slice(0, 40)}\n${lines(episode("e11"))}`);
  await assert.rejects(ingestFiles(tmp.store, [torn]), { message: /torn.jsonl:10: /, advice: /--skip-invalid/ });

  const worse = tmp.write("worse.jsonl", Uint8Array.from([...tornInCharacter, ...text(`\n${lines(episode("e12"))}`)]));
  const { code, stderr } = await metacog(["ingest", "--skip-invalid", torn, worse, "--store", tmp.store]);
  assert.match(stderr, /skipped \S*torn.jsonl:10: the JSON is cut off\n.*worse.jsonl:1: the line is not UTF-8/);
  assert.deepEqual([code, await count(tmp.store)], [0, 11]);
});

Deno.test("--follow of stdin ends with its input", async () => {
  using tmp = scratch();
  const { code, stderr } = await metacog(["ingest", "--follow", "-", "--store", tmp.store], { input: `${NINE}oops\n` });
  assert.match(stderr, /skipped stdin:10: not valid JSON/);
  assert.deepEqual([code, await count(tmp.store)], [0, 9]);
});
