import { hash, randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { Catalog } from "../core/catalog.js";
import type { RunContext, Services } from "../core/context.js";
import { listChoices, SkillError } from "../core/errors.js";
import type { LoadedSkill } from "../core/load-skill.js";
import type { Pin, RunRecord, RunSetting } from "../core/records.js";
import { describeIssues } from "../core/schema.js";
import type { Lease } from "../core/store.js";
import { StoredValue } from "../core/values.js";
import type { Environment, StartPolicy } from "./environment.js";

const MAX_KEY_LENGTH = 512;

let lastTime = 0;
let countAtLastTime = 0;

/** Sorts by time of creation, so that the indexes grow at one end and lists page by id. */
export function newId(): string {
  const time = Math.max(Date.now(), lastTime);
  countAtLastTime = time === lastTime ? countAtLastTime + 1 : 0;
  lastTime = time;
  return time.toString(36).padStart(9, "0") + countAtLastTime.toString(36).padStart(3, "0") + randomUUID().slice(-12);
}

export const newLease = (runId: string): Lease => ({ runId, token: newId(), askedAt: Date.now() });

/** Finds the version that a new run of `name` should use. */
export async function chooseSkill(
  env: Environment,
  policy: StartPolicy,
  name: string,
  ctx: RunContext,
): Promise<LoadedSkill> {
  const versions = await env.catalog.versions(name);
  let { version } = ctx;
  if (version === undefined && versions.length > 1) {
    // A repeated key must meet the run that it started, even if the rollout has moved on.
    const earlier = ctx.key === undefined ? undefined : await env.store.getByKey(name, ctx.tenant, ctx.key);
    const kept = earlier && versions.includes(earlier.pin.version) ? earlier.pin.version : undefined;
    version = kept ?? (await policy.chooseVersion(name, versions, ctx.key));
  }
  return requireSkill(env.catalog, name, version);
}

export async function requireSkill(catalog: Catalog, name: string, version?: string): Promise<LoadedSkill> {
  const skill = await catalog.load(name, version);
  if (skill) return skill;
  const versions = await catalog.versions(name);
  if (versions.length > 0) {
    throw new SkillError("unknown_version", `${name} has no version "${version}". It has: ${listChoices(versions)}.`);
  }
  const names = (await catalog.entries()).map((entry) => entry.name);
  throw new SkillError("unknown_skill", `There is no skill named "${name}". Skills: ${listChoices(names)}.`);
}

/** The first of `names` that is neither a service nor a skill. */
export async function findMissing(
  env: Environment,
  names: readonly string[],
  services?: Services,
): Promise<string | undefined> {
  for (const name of names) {
    const present =
      (services?.[name] ?? env.services[name]) !== undefined || (await env.catalog.versions(name)).length > 0;
    if (!present) return name;
  }
  return undefined;
}

export async function parseInput({ name, definition }: LoadedSkill, input: unknown): Promise<unknown> {
  const parsed = await definition.input.safeParseAsync(input);
  if (parsed.success) return parsed.data;
  throw new SkillError("invalid_input", `Invalid input for ${name}: ${describeIssues(parsed.error)}`);
}

/** Checks a call, and makes the record of the run that it asks for. Misuse throws here, before a run exists. */
export async function draftRun(
  env: Environment,
  policy: StartPolicy,
  skill: LoadedSkill,
  ctx: RunContext,
  parent?: RunRecord,
): Promise<RunRecord> {
  const { key, tenant, services } = ctx;
  checkLabel("key", key);
  checkLabel("tenant", tenant);
  const missing = skill.needs.length > 0 && (await findMissing(env, skill.needs, services));
  if (missing) {
    const advice = "Pass it in `services`, or add the skill of that name.";
    throw new SkillError("missing_dependency", `${skill.name} depends on "${missing}". ${advice}`);
  }
  const input = await parseInput(skill, ctx.input);

  const lessons = await policy.lessonsFor(skill, tenant, input);
  const setting: RunSetting = parent
    ? {
        ...parent.setting,
        earlier: undefined,
        trigger: { ...parent.setting.trigger, kind: "parent", detail: undefined },
      }
    : { trigger: ctx.trigger ?? { kind: "library" }, cwd: process.cwd(), folders: ctx.folders };
  setting.inputDigest = key === undefined || parent ? undefined : digestOf(ctx.input);
  setting.lessons = lessons.length > 0 ? lessons : undefined;
  if (ctx.workspace !== undefined) {
    const { pickUpWorkspace } = await import("./shared-workspace.js");
    Object.assign(setting, await pickUpWorkspace(env, ctx.workspace, tenant));
  }

  const id = newId();
  return {
    id,
    pin: pinOf(skill, services, env.services),
    tenant,
    key,
    parentId: parent?.id,
    rootId: parent?.rootId ?? id,
    status: "queued",
    input: StoredValue.of(input, "input"),
    setting,
    wakes: 0,
    takeovers: 0,
    createdAt: env.clock.now().getTime(),
  };
}

/** The run that already has the draft's key, which must have the same input. */
export async function runWithSameKey(env: Environment, draft: RunRecord): Promise<RunRecord> {
  const run = await env.store.getByKey(draft.pin.skill, draft.tenant, draft.key ?? "");
  if (!run) throw new SkillError("key_conflict", `The run with key "${draft.key}" has just been pruned. Try again.`);
  const { inputDigest } = draft.setting;
  if (inputDigest !== undefined && inputDigest === run.setting.inputDigest) return run;
  if (run.input.text === draft.input.text || isDeepStrictEqual(run.input.read(), draft.input.read())) return run;
  throw new SkillError(
    "key_conflict",
    `The key "${draft.key}" belongs to run ${run.id}, which has other input. Use a new key.`,
  );
}

function pinOf({ name, version, procedure }: LoadedSkill, brought: Services = {}, own: Services): Pin {
  const services = Object.keys(brought)
    .filter((service) => brought[service] !== undefined && brought[service] !== null)
    .sort();
  const overrides = services.filter((service) => own[service] !== undefined && own[service] !== brought[service]);
  return { skill: name, version, steps: procedure, services, ...(overrides.length > 0 && { overrides }) };
}

function digestOf(input: unknown): string | undefined {
  try {
    return hash("sha256", StoredValue.of(input, "input").text, "base64").slice(0, 22);
  } catch {
    // A schema can make something storable of what isn't. Then only the parsed inputs are compared.
    return undefined;
  }
}

function checkLabel(name: string, value: unknown): void {
  if (value === undefined) return;
  if (typeof value === "string" && value !== "" && value.length <= MAX_KEY_LENGTH && !value.includes("\0")) return;
  throw new SkillError("invalid_context", `\`${name}\` must be a string of 1 to ${MAX_KEY_LENGTH} characters.`);
}
