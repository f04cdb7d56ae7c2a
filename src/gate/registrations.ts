/**
 * Frozen policies, one file each in the store's `gates` folder.
 *
 * @module
 */
import { writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { z } from "zod";
import { InputError, shown } from "../errors.ts";
import { canonicalJson, sha256 } from "../events/ids.ts";
import { refuseNewerFormat } from "../monitor/monitor_file.ts";
import { asOnlyWriter } from "../store/commit.ts";
import { type Snapshot, unlessMissing } from "../store/snapshot.ts";
import { readJson } from "../text/files.ts";
import { parseWith } from "../text/issues.ts";
import { type Policy, policySchema } from "./policy.ts";

const FORMAT = 1;
const RESTORE = "Restore it from a copy, or remove it and register the policy under a new name.";

const registrationSchema = z.strictObject({
  format: z.literal(FORMAT),
  registered_at: z.iso.datetime(),
  /** The store's newest batch at registration; 0 and null for an empty store. */
  start: z.strictObject({ batch: z.int().min(0), hash: z.string().nullable() }),
  policy: policySchema,
  /** SHA-256 of all the above. */
  hash: z.string(),
});

export type Registration = z.output<typeof registrationSchema>;

const gatesDir = (store: string): string => join(store, "gates");
const sealOf = ({ hash: _, ...content }: Registration): string => sha256(canonicalJson(content));

/** Freezes a policy at the store's present state. Registering it again changes nothing. */
export function registerPolicy(
  store: string,
  policy: Policy,
  now: () => Date = () => new Date(),
): Promise<{ registration: Registration; isNew: boolean }> {
  // Under the writers' lock, no import can land between reading the start point and recording it.
  return asOnlyWriter(store, () => {}, async (snapshot, workDir) => {
    if (registeredNames(snapshot).includes(policy.name)) {
      return { registration: await registrationOf(snapshot, policy), isNew: false };
    }
    const start = { batch: snapshot.batches.length, hash: snapshot.hash };
    const registration: Registration = { format: FORMAT, registered_at: now().toISOString(), start, policy, hash: "" };
    registration.hash = sealOf(registration);
    const pending = join(workDir, "registration.json");
    writeFileSync(pending, `${JSON.stringify(registration, null, 2)}\n`, { flush: true });
    await Deno.mkdir(gatesDir(store), { recursive: true });
    await Deno.rename(pending, join(gatesDir(store), `${policy.name}.json`));
    return { registration, isNew: true };
  });
}

/** The names of the registered policies, sorted. */
export function registeredNames(snapshot: Snapshot): string[] {
  const entries = unlessMissing(() => [...Deno.readDirSync(gatesDir(snapshot.dir))]) ?? [];
  return entries.filter(({ name }) => /^[^.].*\.json$/.test(name)).map(({ name }) => basename(name, ".json")).sort();
}

/** A registration, unless it was edited or belongs to another history than this store's. */
export async function readRegistration(snapshot: Snapshot, name: string): Promise<Registration> {
  const names = registeredNames(snapshot);
  if (!names.includes(name)) {
    throw new InputError(
      `no policy named ${shown(name)} is registered in ${snapshot.dir}`,
      names.length ? `Registered: ${names.join(", ")}.` : "Run `metacog gate register POLICY.json` first.",
    );
  }
  const path = join(gatesDir(snapshot.dir), `${name}.json`);
  const value = await readJson(path);
  refuseNewerFormat(value, FORMAT, path);
  const registration = parseWith(registrationSchema, value, path, RESTORE);
  if (sealOf(registration) !== registration.hash || registration.policy.name !== name) {
    throw new InputError(`${path} was edited or renamed after registration`, RESTORE);
  }
  const { batch, hash } = registration.start;
  if ((snapshot.batches[batch - 1]?.hash ?? null) !== hash) {
    throw new InputError(`${path} starts after a batch ${batch} that this store does not hold`, RESTORE);
  }
  return registration;
}

/** The registration of exactly this policy. */
export async function registrationOf(snapshot: Snapshot, policy: Policy): Promise<Registration> {
  const registration = await readRegistration(snapshot, policy.name);
  const frozen: Record<string, unknown> = registration.policy;
  const edited = Object.keys(policySchema.shape).filter((field) =>
    canonicalJson(frozen[field]) !== canonicalJson(Reflect.get(policy, field))
  );
  if (edited.length === 0) return registration;
  throw new InputError(
    `the policy ${shown(policy.name)} was edited after registration, in ${edited.join(", ")}`,
    "Undo the edit, or register it under a new name. A new policy is judged on new episodes only.",
  );
}
