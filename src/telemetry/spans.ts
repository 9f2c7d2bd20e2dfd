import { type Attributes, type Span, SpanKind, SpanStatusCode, trace } from "@opentelemetry/api";
import { SkillError } from "../core/errors.js";
import type { ModelAnswer, ModelFailure } from "../core/model.js";
import type { RunResult } from "../core/result.js";
import type { Performed } from "../engine/perform.js";
import type { TraceSubject } from "./traces.js";

// A span holds names, codes and counts only. Inputs, answers and error messages can all quote private data.

export function inSpan<T>(subject: TraceSubject, work: () => Promise<T>): Promise<T> {
  const { name, ...options } = opening(subject);
  return trace.getTracer("skillwright").startActiveSpan(name, options, async (span) => {
    try {
      const outcome = await work();
      if (subject.kind === "run") closeRun(span, outcome as RunResult | undefined);
      else if (subject.kind === "step") closeStep(span, outcome as Performed);
      else closeModelCall(span, outcome as ModelAnswer | ModelFailure);
      return outcome;
    } catch (error) {
      // A cancel, a shutdown or a takeover is not the work's failure.
      if (error instanceof Error && error.name === "AbortError") span.setAttribute("skillwright.interrupted", true);
      else fail(span, error instanceof SkillError ? error.code : "_OTHER");
      throw error;
    } finally {
      span.end();
    }
  });
}

function opening(subject: TraceSubject): { name: string; kind?: SpanKind; attributes: Attributes } {
  if (subject.kind === "model") {
    const { request, provider = "custom" } = subject;
    return {
      name: `chat ${request.model}`,
      kind: SpanKind.CLIENT,
      attributes: {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": provider,
        "gen_ai.request.model": request.model,
        "gen_ai.output.type": request.schema ? "json" : "text",
      },
    };
  }
  const { id, rootId, pin, setting } = subject.run;
  const common = { "skillwright.run.id": id, "skillwright.skill.name": pin.skill };
  if (subject.kind === "step")
    return { name: `step ${subject.step}`, attributes: { ...common, "skillwright.step.name": subject.step } };
  return {
    name: `invoke_workflow ${pin.skill}`,
    attributes: {
      ...common,
      "gen_ai.operation.name": "invoke_workflow",
      "gen_ai.agent.name": pin.skill,
      "skillwright.skill.version": pin.version,
      "skillwright.run.root_id": rootId,
      "skillwright.run.trigger": setting.trigger.kind,
    },
  };
}

function closeRun(span: Span, result: RunResult | undefined): void {
  span.setAttributes({ "skillwright.run.status": result?.status, "skillwright.run.risks": result?.risks.length });
  if (result?.status === "failed") fail(span, result.error.code);
}

function closeStep(span: Span, { row, pause, stop }: Performed): void {
  const { decision, agent } = row.detail;
  // `terminate` ends every run by stopping it.
  const status = pause ? "waiting" : row.name === "terminate" && row.status === "stopped" ? "done" : row.status;
  span.setAttributes({
    "skillwright.step.status": status,
    "skillwright.step.attempts": row.attempts,
    "skillwright.decision.source": decision?.source,
    "skillwright.decision.model": decision?.model,
    "skillwright.decision.votes": decision?.votes?.length,
    "skillwright.agent.turns": agent?.turns,
    "skillwright.agent.tool_calls": agent?.toolCalls,
  });
  if (decision) span.updateName(`decide ${row.name}`);
  if (row.status === "failed") fail(span, stop?.error?.code ?? "stopped");
}

function closeModelCall(span: Span, reply: ModelAnswer | ModelFailure): void {
  span.setAttributes({
    "gen_ai.request.temperature": (reply.ok ? reply.temperature : null) ?? undefined,
    "gen_ai.usage.input_tokens": reply.usage?.inputTokens,
    "gen_ai.usage.output_tokens": reply.usage?.outputTokens,
  });
  if (!reply.ok) fail(span, reply.code);
}

function fail(span: Span, code: string): void {
  span.setAttribute("error.type", code).setStatus({ code: SpanStatusCode.ERROR });
}
