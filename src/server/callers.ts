import { resolve } from "node:path";
import { z } from "zod";
import type { RunContext } from "../core/context.js";
import type { RunFilter, RunSummary } from "../core/records.js";
import type { RunResult } from "../core/result.js";
import type { RunReport } from "../engine/report.js";
import type { Runtime } from "../runtime.js";

/** A runtime with any skills: at the edges, a skill's name is only a string. */
export type AnyRuntime = Omit<Runtime<Record<string, unknown>>, "runSkill" | "startSkill"> & {
  runSkill(name: never, ctx: never): Promise<unknown>;
  startSkill(name: never, ctx: never): Promise<unknown>;
};

/** All that a remote caller may say about a run. */
export const RunRequest = z.strictObject({
  input: z.unknown().default({}),
  tenant: z.string().optional(),
  version: z.string().optional(),
});

/** The runtime, as offered to callers who must stay inside the operator's folders. */
export interface Gateway {
  runtime: Runtime<Record<string, unknown>>;
  /** The allowed folders, as the operator wrote them. */
  folders: readonly string[];
  contextFor(trigger: string, request: z.output<typeof RunRequest>, key?: string): RunContext;
}

export function createGateway(runtime: AnyRuntime, allowed: readonly string[] = []): Gateway {
  const folders = allowed.map((folder) => resolve(folder));
  return {
    runtime: runtime as Gateway["runtime"],
    folders: allowed,
    contextFor: (kind, { input, tenant, version }, key) => ({
      input,
      tenant,
      version,
      key,
      folders,
      trigger: { kind },
    }),
  };
}

/** `next` is the `before` of the following page, if there is one. */
export async function pageOfRuns(
  runtime: Gateway["runtime"],
  filter: RunFilter & { limit: number },
): Promise<{ runs: RunSummary[]; next?: string }> {
  const found = await runtime.listRuns({ ...filter, limit: filter.limit + 1 });
  const runs = found.slice(0, filter.limit);
  return { runs, next: found.length > runs.length ? runs.at(-1)?.id : undefined };
}

/** A run in the shape of a result, though it may still be queued or running. */
export function resultIn({ runId, status, artifacts, risks, question, error }: RunReport): RunResult {
  return { status, artifacts, risks, runId, question, error } as RunResult;
}
