import type { CallToolResult, ServerContext } from "@modelcontextprotocol/server";
import { SkillError } from "../../core/errors.js";
import { toJson } from "../../core/json.js";
import type { RunReport } from "../../engine/report.js";
import { type Gateway, resultIn } from "../callers.js";

export function structured(value: object, isError = false): CallToolResult {
  const text = toJson(value);
  return { content: [{ type: "text", text }], structuredContent: JSON.parse(text), isError };
}

/** A client's model may reach the runs that MCP started, and not, say, a scheduled report that waits for approval. */
export async function ownRun({ runtime }: Gateway, runId: string): Promise<RunReport> {
  const report = await runtime.getRun(runId);
  let root = report;
  while (root.parentId) root = await runtime.getRun(root.parentId);
  if (root.trigger.kind === "mcp") return report;
  throw new SkillError("unknown_run", `Run ${runId} was not started through MCP.`);
}

/** Waits for `work` on a run, telling the client of each step. Cancelling the call cancels the run. */
export async function attended(
  { runtime }: Gateway,
  { mcpReq }: ServerContext,
  runId: string,
  work: () => Promise<unknown>,
): Promise<RunReport> {
  const progressToken = mcpReq._meta?.progressToken;
  let progress = 0;
  const unsubscribe = runtime.subscribe((event) => {
    if (progressToken === undefined || event.rootId !== runId || event.type !== "step_started") return;
    const params = { progressToken, progress: ++progress, message: `${event.skill}: ${event.step}` };
    mcpReq.notify({ method: "notifications/progress", params }).catch(() => {});
  });
  const cancel = (): Promise<unknown> => runtime.cancel(runId).catch(() => {});
  mcpReq.signal.addEventListener("abort", cancel);
  try {
    if (mcpReq.signal.aborted) await cancel();
    await work();
    return await runtime.getRun(runId);
  } finally {
    mcpReq.signal.removeEventListener("abort", cancel);
    unsubscribe();
  }
}

export function toToolResult(report: RunReport): CallToolResult {
  const result = structured({ ...resultIn(report), files: report.files }, report.status === "failed");
  if (report.question) {
    const text = "The run waits for a person. Put the question to the user, then pass their reply to answer_question.";
    result.content.push({ type: "text", text });
  }
  return result;
}
