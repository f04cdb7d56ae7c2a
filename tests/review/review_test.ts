import assert from "node:assert/strict";
import { appendEvents, undo, verifyStore, withStore } from "../../src/store/mod.ts";
import { replayReviews, reviewSavings } from "../../src/review/replay.ts";
import { Review } from "../../src/review/review.ts";
import { overwrite } from "../store/support.ts";
import { episode, outcome, query, scratch } from "../support.ts";

const add = (store, events) => appendEvents(store, events, { source: "test" });
const numbers = (n, from = 0) => Array.from({ length: n }, (_, at) => from + at);
const claim = (n, fields = {}) =>
  episode(`c${n}`, { ending: "done", model: n % 2 ? "odd" : "even", task_id: `t${n}`, steps: 5 + n, ...fields });
const claims = (n, from) => numbers(n, from).map((n) => claim(n));

/** Labels every draw right, in rounds, until there is a certificate. */
async function finish(store, review) {
  for (let ids; (ids = await review.next(40)).length;) await add(store, ids.map((id) => outcome(id, "success")));
}

Deno.test("a review from its first draw to the next review", async (t) => {
  using dir = scratch();
  const { store } = dir;
  await add(store, [
    ...claims(200),
    claim(900, { ending: "stopped" }),
    claim(901),
    outcome("c901", "failure"),
  ]);
  await Review.open(store, { seed: 5 });
  await Review.open(store, { seed: 1, target: 0.3 });
  assert.equal((await Review.open(store, { isReadOnly: true })).status().target, 0.3);
  const review = await Review.open(store, { target: 0.1 });
  const drawn = await review.next(6);

  await t.step("it takes the answers without an outcome, and repeats draws that have no label", async () => {
    assert.deepEqual([review.status().n_claims, review.status().max_false_left, new Set(drawn).size], [200, 200, 6]);
    assert.equal(review.nNonAnswers, 1);
    assert.deepEqual(await review.next(6), drawn);
    assert.match(review.reasons("c199")[0], /more steps than 99% of this batch/);
    assert.match(review.reasons("c0")[0], /spot checks/);
  });

  await t.step("labels are outcomes, in any order, and count once", async () => {
    await Promise.all([review.label(drawn[2], "wrong"), review.label(drawn[2], "wrong")]);
    await review.label(drawn[1], "cannot_tell");
    await review.label(drawn[3], "right");
    const stored = await query(store, "select outcome from outcome_events where batch > 1 order by batch");
    assert.deepEqual(stored.map(({ outcome }) => outcome), ["failure", "unknown", "success"]);
    const { n_reviewed, n_false_found, n_cannot_tell } = review.status();
    assert.deepEqual([n_reviewed, n_false_found, n_cannot_tell, review.nSkipped()], [3, 2, 1, 1]);
    assert.deepEqual(await review.next(3), [drawn[0], drawn[4], drawn[5]]);
    assert.deepEqual(review.accepted(), [drawn[3]]);
    await assert.rejects(review.label("c900", "right"), /not in review 1/);
  });

  await t.step("a label can be taken back or undone", async () => {
    await review.label(drawn[1], undefined);
    await undo(store, [2]);
    assert.deepEqual(await review.next(4), [drawn[0], drawn[1], drawn[2], drawn[4]]);
  });

  await t.step("two processes draw the same claims, even after a kill in the middle of a line", async () => {
    Deno.writeTextFileSync(review.journal.path, '{"claim":17,"dr', { append: true });
    const other = await Review.open(store);
    const [ours, theirs] = await Promise.all([review.next(12), other.next(12)]);
    assert.deepEqual(ours, theirs);
    assert.deepEqual(other.status(), review.status());
    assert.equal(Deno.readTextFileSync(review.journal.path).trim().split("\n").map(JSON.parse).length, 3 + 13);
    await assert.rejects(Review.open(store, { seed: 2 }), /has the seed 1/);
    await assert.rejects(Review.open(store, { seed: 2, restart: true }), /has the seed 1/);
  });

  await t.step("later and changed claims are not covered, and go into the next review", async () => {
    const grown = numbers(200).find((n) =>
      !review.journal.steps.some(({ claim }) => review.journal.header.claims[claim].episode_id === `c${n}`)
    );
    await add(store, claims(30, 500));
    await overwrite(store, [claim(grown, { steps: 1000 })]);
    await finish(store, review);
    const { n_claims, n_reviewed, max_false_left, is_certified } = review.status();
    assert.ok(is_certified && n_claims === 199 && n_reviewed < 100 && max_false_left <= 19);
    assert.equal(review.accepted().length, 199);
    assert.ok(!review.accepted().includes(`c${grown}`));

    const looked = await Review.open(store, { isReadOnly: true });
    assert.deepEqual([looked.status(), looked.nWaiting], [{ ...review.status(), n_waiting: 31 }, 31]);
    const second = (await Review.open(store)).status();
    assert.deepEqual([second.review, second.n_claims, second.is_certified], [2, 31, false]);
    assert.ok((await Review.open(store, { id: 1 })).status().is_certified);
    assert.deepEqual((await verifyStore(store)).problems, []);
  });

  await t.step("a damaged record is refused", async () => {
    Deno.writeTextFileSync(review.journal.path, "nonsense\n", { append: true });
    await assert.rejects(Review.open(store), /00000001.jsonl:\d+: the record of this review is damaged/);
  });
});

Deno.test("a claim is in one review at a time, and a restart buys no second chance", async () => {
  using dir = scratch();
  const { store } = dir;
  await add(store, [
    ...claims(100),
    ...numbers(100).map((n) => outcome(`c${n}`, "unknown", { outcome_cycle: 3 })),
    claim(700, { task_family: "other" }),
  ]);
  await assert.rejects(Review.open(store), (error) => /--where "task_family = 'qa'" +\(100 claims/.test(error.advice));
  const where = "task_family = 'qa'";
  const first = await Review.open(store, { where });
  const drawn = await first.next(8);
  const second = await Review.open(store, { where, restart: true });
  assert.deepEqual(await second.next(8), drawn);
  await assert.rejects(first.next(), /replaced/);

  for (const id of drawn) await second.label(id, "wrong");
  await assert.rejects(Review.open(store, { where: "model = 'odd'", isReadOnly: true }), /part of review 2/);
  const odd = await Review.open(store, { where: "model = 'odd'", restart: true });
  const even = await Review.open(store, { where: `${where} and model = 'even'` });
  assert.equal(odd.status().n_claims + even.status().n_claims, 92);
  for (const { journal } of [odd, even]) {
    assert.ok(journal.header.wealth >= 0.25 && journal.header.wealth < 0.5, `${journal.header.wealth}`);
  }
});

Deno.test("a replay leaves out what a review picked, until all of its batch has outcomes", async () => {
  using dir = scratch();
  const { store } = dir;
  const replayed = (note) =>
    withStore(store, async (db) => (await replayReviews(db, { nReplays: 1, note }))[0].n_claims);
  await add(store, claims(60));
  await add(store, (await (await Review.open(store)).next(15)).map((id) => outcome(id, "success")));
  await assert.rejects(replayed(), ({ advice }) => /All 15 outcomes belong to a review/.test(advice));
  assert.deepEqual(await withStore(store, reviewSavings), []);

  const notes = [];
  await add(store, numbers(40, 100).flatMap((n) => [claim(n), outcome(`c${n}`, "success")]));
  assert.equal(await replayed((note) => notes.push(note)), 40);
  assert.match(notes.join(), /^15 outcomes .* not replayed/);
  await add(store, numbers(60).map((n) => outcome(`c${n}`, "success")));
  assert.equal(await replayed(assert.fail), 100);
});

Deno.test("a replay uses other models' outcomes, and never those that it hides", async () => {
  using dir = scratch();
  const runs = (model) =>
    numbers(100).flatMap((n) => [
      episode(`${model}${n}`, { model, task_id: `t${n}` }),
      outcome(`${model}${n}`, n % 5 === 3 ? "failure" : "success"),
    ]);
  await add(dir.store, [...runs("a"), ...runs("b"), ...runs("c")]);
  const replay = async (where) => (await withStore(dir.store, (db) => replayReviews(db, { where, nReplays: 2 })))[0];
  const [alone, together] = [await replay("model = 'a'"), await replay(undefined)];
  assert.deepEqual([alone.n_claims, alone.n_false, alone.n_false_in_budget, alone.n_false_at_random], [100, 20, 20, 4]);
  assert.ok(alone.share_reviewed < 0.65);
  assert.ok(together.n_false_in_budget < 20 && together.n_false === 60);
  const savings = await withStore(dir.store, reviewSavings);
  assert.deepEqual(savings.map((row) => [row.model, row.n_false_in_budget]), [["a", 20], ["b", 20], ["c", 20]]);
  assert.throws(() => Deno.statSync(`${dir.store}/reviews`));
});
