import assert from "node:assert/strict";
import { importOutcomes } from "../../src/tables/mod.ts";
import { episode, query, scratch } from "../support.ts";
import { add } from "./support.ts";

Deno.test("outcomes find their episodes by the id that the user knows", async () => {
  using tmp = scratch();
  const run = (id, model, task_id, ...traces) =>
    episode(id, { model, task_id, refs: traces.map((trace) => ({ kind: "trace", id: trace })) });
  await add(tmp.store, run("a", "old", "t1", "x", "x2"), run("b", "new", "t1", "y"), run("-c", "new", "t2", "z"));
  const notes = [];
  const attach = (rows, mapping) =>
    importOutcomes(tmp.store, tmp.write("results.csv", `id,ok\n${rows}\n`), { id: ["id"], outcome: "ok", ...mapping }, {
      note: (text) => notes.push(text),
    });

  await attach("x,1\nnobody,0");
  assert.match(notes.join("\n"), /by their ref.*\n1 of the 2 rows match no episode/);
  await assert.rejects(attach("x,1\nx2,0"), /"x" and "x2" name one episode/);
  await assert.rejects(attach("t1,0"), {
    message: /results.csv:2: 2 episodes have "t1" as their task id/,
    advice: /--where/,
  });
  await attach("t1,0", { where: "model = 'new'" });
  await assert.rejects(attach("y,1", { match: "task" }), /no stored episode has any of these ids/);
  assert.equal((await attach("t2,0", { match: "episode" })).outcomesWaiting, 1);
  await attach("'-c,1");
  assert.deepEqual(await query(tmp.store, "select episode_id, y from episodes order by episode_id"), [
    { episode_id: "-c", y: 1 },
    { episode_id: "a", y: 1 },
    { episode_id: "b", y: 0 },
  ]);
});

Deno.test("an id is found however an export spells it", async () => {
  using tmp = scratch();
  const [trace, uuid] = [(last) => "f".repeat(30) + last, "abcdefab-1111-4111-8111-111111111111"];
  const traces = ["fc", "fd", "fe", "ff"].map((last) => episode(trace(last)));
  await add(tmp.store, ...traces, episode("s", { refs: [{ kind: "transcript", id: uuid }] }), episode("Upper"));
  const attach = (...ids) =>
    importOutcomes(tmp.store, tmp.write("r.csv", `id,ok\n${ids.join(",1\n")},1\n`), { id: ["id"], outcome: "ok" });
  const spelled = [`0x${trace("fc")}`, trace("fd").toUpperCase(), 2n ** 128n - 2n, `${"/".repeat(21)}w==`];
  assert.equal((await attach(...spelled, "UPPER")).outcomesWaiting, 1);
  await attach(uuid.toUpperCase());
  assert.deepEqual(await query(tmp.store, "select episode_id from episodes where y is null"), [{
    episode_id: "Upper",
  }]);
});
