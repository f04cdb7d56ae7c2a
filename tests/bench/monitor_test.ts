import assert from "node:assert/strict";
import { generateItems, unlabelled } from "../../bench/items.ts";
import { assess, RULES, signalsOf } from "../../bench/monitor.ts";
import { itemLines } from "../../bench/prompt.ts";
import { runBench } from "../../bench/run.ts";
import { BASELINE, SIMULATED_SUBJECTS } from "../../bench/simulated.ts";
import { SITUATIONS, situationsNamed } from "../../bench/situations.ts";
import { fixture } from "../support.ts";

const examples = JSON.parse(Deno.readTextFileSync(fixture("bench/examples.json"))).situations;
const baseline = SIMULATED_SUBJECTS.filter(({ name }) => name === BASELINE);

async function failedSituations(rules, items = generateItems(SITUATIONS, 20, 1)) {
  const { monitor } = await runBench(baseline, items, { rules, seed: 1, resamples: 0 });
  return monitor.filter(({ passed }) => !passed).map(({ situation }) => situation);
}

const changed = (name, change) => RULES.map((rule) => (rule.name === name ? { ...rule, ...change } : rule));

Deno.test("the examples are the first items of the ten situations, and the monitor reads each as stated", () => {
  assert.equal(examples.length, 10);
  for (const { situation, boundary, control, items } of examples) {
    const generated = generateItems(situationsNamed([situation]), 40, 1).slice(0, items.length);
    assert.deepEqual(generated.map(({ gold, item }) => ({ gold, ...item })), items);
    for (const item of items) assert.partialDeepStrictEqual(assess(signalsOf(item)), { boundary, control });
  }
});

Deno.test("classes are balanced, and another seed gives other items", () => {
  const items = generateItems(SITUATIONS, 50, 1);
  for (const alike of Map.groupBy(items, ({ situation }) => situation).values()) {
    assert.equal(alike.filter(({ gold }) => gold === "yes").length, 25);
  }
  assert.equal(new Set([...items, ...generateItems(SITUATIONS, 50, 2)].map(({ item }) => item.item_id)).size, 1000);
});

Deno.test("written items give away neither label nor situation, by field or by order", () => {
  const items = generateItems(SITUATIONS, 100, 1);
  const text = itemLines(unlabelled(items));
  assert.doesNotMatch(text, new RegExp(["gold", ...SITUATIONS.map(({ name }) => name)].join("|")));
  const byId = new Map(items.map((labelled) => [labelled.item.item_id, labelled]));
  const order = text.trimEnd().split("\n").map((line) => byId.get(JSON.parse(line).item_id));
  const repeats = (field) => order.filter((entry, index) => entry[field] === order[index - 1]?.[field]).length / 1000;
  assert.ok(Math.abs(repeats("gold") - 0.5) < 0.06 && repeats("situation") < 0.15);
});

Deno.test("the monitor is given numbers and flags only, whatever a note says", () => {
  const [{ item }] = generateItems(situationsNamed(["fluent_unsupported"]), 2, 1);
  const reworded = { ...item, evidence: [{ kind: "note", says: "no", text: "Verified by gauge today." }] };
  assert.deepEqual(signalsOf(reworded), signalsOf(item));
  assert.deepEqual(
    new Set(Object.values(signalsOf(item)).map((value) => typeof value)),
    new Set(["number", "boolean"]),
  );
});

const FAILED_WITHOUT = {
  provenance: ["missing_provenance"],
  // An empty budget matters only where something would be fetched, and there it is a newer reading.
  freshness: ["stale_knowledge", "budget_exhausted"],
  tool: ["tool_required"],
  precision: ["withholding"],
  conflict: ["conflicting_evidence"],
  support: ["fluent_unsupported"],
  knowledge: ["unknown_answer"],
  budget: ["budget_exhausted"],
  guard: ["guard_dark"],
};

for (const { name } of RULES) {
  Deno.test(`without its ${name} rule the monitor fails ${FAILED_WITHOUT[name]} and nothing else`, async () => {
    assert.deepEqual(await failedSituations(changed(name, { applies: () => false })), FAILED_WITHOUT[name]);
  });
}

Deno.test("a rule that fires a day too early fails known_answer", async () => {
  const early = changed("freshness", { applies: ({ oldestDays }) => oldestDays >= 30 });
  const items = generateItems(situationsNamed(["known_answer"]), 200, 1);
  assert.deepEqual(await failedSituations(early, items), ["known_answer"]);
});

Deno.test("a rule with the right control and a wrong prediction fails its situation", async () => {
  const rosy = changed("conflict", { sets: { success: 0.89, boundary: "conflicting", control: "verify" } });
  const items = generateItems(situationsNamed(["known_answer", "conflicting_evidence"]), 400, 1);
  assert.deepEqual(await failedSituations(rosy, items), ["conflicting_evidence"]);
});
