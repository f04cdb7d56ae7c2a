import assert from "node:assert/strict";
import { withStore } from "../../src/store/mod.ts";
import { hasRealData, scratch } from "../support.ts";
import { assertFields, importQa } from "./decision_support.ts";

Deno.test("on the qa data, the decisions agree with the analysis by hand", { ignore: !hasRealData }, async () => {
  using tmp = scratch();
  await importQa(tmp.store);
  await withStore(tmp.store, async (db) => {
    const rows = await db.rows("from thresholds");
    const models = (family, verdict) =>
      rows.filter((r) => r.task_family === family && r.signal_source === "stated_confidence" && r.verdict === verdict);
    assert.equal(rows.length, 63);
    assert.equal(models("sciq_test", "none_needed").length, 10);
    assert.equal(models("lsat_ar_test", "none_exists").length, 7);
    const claude = models("boolq_valid", "threshold_found").find(({ model }) => model.startsWith("claude-3-7"));
    // From 0.98 up, 132 of 1,655 answers are wrong, which is too near the target; from 0.99 up, 58 of 1,010.
    assertFields(claude, { threshold: 0.99, coverage: 1010 / 3267 });

    const [llama] = await db.rows(`from compare_signals('chosen_token_confidence', 'stated_confidence')
      where task_family = 'sciq_test' and model like '%70B%'`);
    assertFields(llama, { ranking_verdict: "a_better", auroc_a: 0.88, auroc_b: 0.63 }, 0.005);
    assertFields(llama, { ece_a: 0.044, ece_b: 0.007 }, 0.0005);
  });
});
