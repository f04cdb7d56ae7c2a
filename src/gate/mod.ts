/**
 * The adoption gate: freeze a policy, then weigh later episodes as often as you like.
 * Its best result is that a person may review the policy. It changes nothing in the agent.
 *
 * @module
 */
export { checkGate, checkGates, type GateCondition, type GateIntake, type GateResult } from "./check.ts";
export { describeGate, gateTable } from "./describe.ts";
export { examplePolicy } from "./example.ts";
export { parsePolicy, type Policy, readPolicy } from "./policy.ts";
export { readRegistration, registerPolicy, type Registration, registrationOf } from "./registrations.ts";
