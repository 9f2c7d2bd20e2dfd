import { createRuntime } from "skillwright";
import { scriptedModel } from "skillwright/testing";
import { onTestFinished } from "vitest";
import { z } from "zod";
import { storeFor } from "./stores.js";

/** A runtime that is closed when the test ends. By default its store is in memory and it has no model. */
export function testRuntime(skills, options = {}) {
  const model = scriptedModel(() => ({ fail: "no_credentials" }));
  const runtime = createRuntime({ skills, model, ...options, store: storeFor(options.store ?? ":memory:") });
  onTestFinished(() => runtime.close());
  return runtime;
}

/** A skill whose procedure is `steps`, in order. */
export function skillOf(name: string, steps, fields = {}) {
  return { name, description: `Use for ${name}.`, input: z.any(), procedure: Object.keys(steps), ...steps, ...fields };
}
