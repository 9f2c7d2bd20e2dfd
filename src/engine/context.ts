import type { StepContext } from "../core/context.js";
import { SkillError } from "../core/errors.js";
import { checkNote } from "../core/notes.js";
import type { Attempt } from "./attempt.js";
import { resolvePath } from "./paths.js";
import { runLogger } from "./run-logger.js";
import { summariseNotes, workspaceOf } from "./workspace.js";

const MAX_FILE_BYTES = 32 * 2 ** 20;

// Most steps read two or three fields, so each is made only when it is read.
const FIELDS: { [Name in keyof StepContext]: (attempt: Attempt) => StepContext[Name] } & {
  input(attempt: Attempt): unknown;
} = {
  input: ({ execution }) => execution.run.input.read(),
  services: ({ execution }) => execution.services,
  signal: (attempt) => attempt.signal,
  log: ({ execution, step }) => runLogger(execution, step.name),
  clock: ({ execution }) => execution.env.clock,
  run: ({ execution: { run, env } }) => ({
    id: run.id,
    skill: run.pin.skill,
    version: run.pin.version,
    tenant: run.tenant,
    startedAt: new Date(run.createdAt),
    trigger: structuredClone(run.setting.trigger),
    projectDir: env.projectDir,
    confined: run.setting.folders !== undefined,
  }),
  attempt: (attempt) => attempt.number,
  idempotencyKey: (attempt) => attempt.idempotencyKey,
  findings: ({ execution }) => [...execution.progress.findings],
  addRisk: (attempt) => (risk) => attempt.addRisk(risk),
  once: (attempt) => (key, work) => attempt.once(key, work),
  resolvePath: (attempt) => (path) => resolvePath(attempt.execution, path),
  attach: (attempt) => (name, content) => attach(attempt, name, content),
  markSecret: (attempt) => (secret) => attempt.execution.markSecret(secret),
  workspace: (attempt) => () => workspaceOf(attempt),
  note: (attempt) => (note) => {
    const stored = attempt.execution.toStored(checkNote(note), "A note", attempt);
    attempt.detail.notes = [...(attempt.detail.notes ?? []), stored.read()];
  },
  notes: (attempt) => (budget) => summariseNotes(attempt.execution, budget),
};

type Fields = Record<string, unknown>;

/** Builds a step's argument. An earlier step's output hides a context field of the same name. */
export function stepArgument(attempt: Attempt): object {
  const { progress, skill } = attempt.execution;
  const has = (name: string): boolean => progress.outputs.has(name) || Object.hasOwn(FIELDS, name);

  const get = (made: Fields, name: string): unknown => {
    if (Object.hasOwn(made, name)) return made[name];
    if (has(name)) {
      const output = progress.outputs.get(name);
      made[name] = output ? output.read() : FIELDS[name as keyof StepContext](attempt);
    } else if (skill.procedure.includes(name)) {
      const message = `The step "${attempt.step.name}" reads "${name}", which has not run yet. A step can read only earlier steps.`;
      throw new SkillError("step_order", message);
    }
    return made[name];
  };

  return new Proxy<Fields>(
    {},
    {
      get,
      has: (_, name: string) => has(name),
      ownKeys: () => [...new Set([...Object.keys(FIELDS), ...progress.outputs.keys()])],
      getOwnPropertyDescriptor: (made, name: string) =>
        has(name) ? { value: get(made, name), enumerable: true, configurable: true, writable: true } : undefined,
    },
  );
}

async function attach({ execution }: Attempt, name: string, content: string | Uint8Array): Promise<void> {
  const bytes = Buffer.from(typeof content === "string" ? execution.secrets.hideInData(content) : content);
  if (bytes.length > MAX_FILE_BYTES) {
    throw new SkillError("file_too_large", `"${name}" is ${bytes.length} bytes; a run can keep files of up to 32 MB.`);
  }
  await execution.fenced(execution.env.store.addFile(execution.lease, name, bytes));
}
