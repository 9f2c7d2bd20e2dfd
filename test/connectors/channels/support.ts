import { deliver } from "skillwright/connectors";
import { skillOf, testRuntime } from "../../support/runtime.js";

export const sender = skillOf("sender", { send: (step) => deliver(step, step.input.to, step.input.message) });

/** A runtime with these channels, and a function that runs a skill which delivers to all of them. */
export function sending(channels, options = {}) {
  const runtime = testRuntime([sender], { services: { channels }, ...options });
  const send = (message = { title: "Week 11" }, to = Object.keys(channels)) =>
    runtime.runSkill("sender", { input: { to, message } });
  return { runtime, send };
}
