import type { Model, ModelRequest } from "../core/model.js";
import type { RunRecord } from "../core/records.js";

export type TraceSubject =
  | { kind: "run"; run: RunRecord }
  | { kind: "step"; run: RunRecord; step: string }
  | { kind: "model"; request: ModelRequest; provider?: string };

// Every copy of @opentelemetry/api 1.x registers its provider here, so looking needs no import.
const REGISTRY = Symbol.for("opentelemetry.js.api.1");
const globals = globalThis as { [REGISTRY]?: { trace?: unknown } };

let spans: Promise<typeof import("./spans.js")> | undefined;

/** Does `work` inside a span for `subject`, if the host has registered a tracer provider. */
export function traced<T>(subject: TraceSubject, work: () => Promise<T>): Promise<T> {
  if (!globals[REGISTRY]?.trace) return work();
  spans ??= import("./spans.js");
  return spans.then(({ inSpan }) => inSpan(subject, work));
}

export function tracedModel(model: Model): Model {
  return {
    provider: model.provider,
    contextTokens: model.contextTokens,
    nameFor: (purpose, requested) => model.nameFor(purpose, requested),
    generate: (request) => traced({ kind: "model", request, provider: model.provider }, () => model.generate(request)),
  };
}
