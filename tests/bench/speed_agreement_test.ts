import assert from "node:assert/strict";
import { assertAgreement } from "../../bench/speed/agreement.ts";

const peer = "task,model,n,brier,ece,auroc\nt,a,4,0.25,0.1,0.5\nt,b,2,0.5,0.2,1\n";
const ours = "task_family,model,n,brier,ece,auroc\nt,b,2,0.5,0.2,1\nt,a,4,0.25,0.1,0.5\n";

Deno.test("the speed benchmark accepts only a result with the peer's figures", () => {
  assertAgreement(ours, peer);
  assert.throws(() => assertAgreement(ours.replace("0.25", "0.2500001"), peer), /brier of t, a/);
  assert.throws(() => assertAgreement(ours.replace(",1\n", ",\n"), peer), /auroc of t, b/);
  assert.throws(() => assertAgreement(ours.replace("t,b", "t,c"), peer), /n of t, b/);
  assert.throws(() => assertAgreement("", ""), /0 slices/);
});
