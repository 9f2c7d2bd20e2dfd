import { z } from "zod";
import { entryNamed } from "../catalog/listed.js";
import { parseOrThrow } from "../core/schema.js";
import { Secrets } from "../core/secrets.js";
import type { Runner } from "../engine/runner.js";
import { chooseSkill } from "../engine/start.js";
import { InputForm } from "./fill.js";
import { checkRequest, type Router } from "./router.js";
import type { PendingRequest, RequestContext, RequestResult } from "./types.js";

/** Below this, the model's choice is put to a person first. */
const SURE = 0.7;
const LONGEST_RECORDED_REQUEST = 2000;
const RECORDED_CANDIDATES = 10;

type Chosen = Pick<PendingRequest, "request" | "route" | "skill" | "input">;

const fields = z.record(z.string(), z.unknown());
const pendingRequest = z.object({
  status: z.enum(["need_confirmation", "need_input"]),
  skill: z.string(),
  input: fields,
  route: z.looseObject({ candidates: z.array(z.unknown()) }),
});

export async function runRequest(
  runner: Runner,
  router: Router,
  text: string,
  ctx: RequestContext,
): Promise<RequestResult> {
  const request = withoutSecrets(runner, text, ctx);
  const input = parseOrThrow(fields, ctx.input ?? {}, "invalid_input", "A request's `input` must hold named fields");
  const route = await router.route(request, ctx);
  const skill = route.skill ?? route.suggestion;
  if (skill === undefined) return { status: "no_skill", route };
  const chosen = { request, route, skill, input };
  if (route.skill !== null && route.confidence >= SURE) return proceed(runner, chosen, ctx, true);
  return { status: "need_confirmation", ...chosen, question: { text: `Run ${skill}?`, schema: { type: "boolean" } } };
}

export async function answerRequest(
  runner: Runner,
  pending: PendingRequest,
  answer: unknown,
  ctx: RequestContext,
): Promise<RequestResult> {
  // It may have been to a browser and back, so it is checked like any other input.
  parseOrThrow(pendingRequest, pending, "invalid_input", "This is not a pending request");
  const { status, route, skill, input } = pending;
  const request = withoutSecrets(runner, pending.request, ctx);
  const answerAs = <T>(schema: z.ZodType<T>): T =>
    parseOrThrow(schema, answer, "invalid_answer", "The answer doesn't fit the question");
  if (status === "need_input") {
    return proceed(
      runner,
      { request, route, skill, input: { ...input, ...answerAs(fields), ...ctx.input } },
      ctx,
      false,
    );
  }
  if (!answerAs(z.boolean())) return { status: "no_skill", route };
  return proceed(runner, { request, route, skill, input: { ...input, ...ctx.input } }, ctx, true);
}

function withoutSecrets({ env }: Runner, request: string, { services = {} }: RequestContext): string {
  checkRequest(request);
  return new Secrets(env.secrets).addServices(services).hideInData(request);
}

async function proceed(runner: Runner, chosen: Chosen, ctx: RequestContext, fill: boolean): Promise<RequestResult> {
  const { env, policy } = runner;
  const { request, route } = chosen;
  const { kind } = entryNamed(await env.catalog.entries(ctx.profile), chosen.skill);
  // The input is made for one version, so the run is pinned to it.
  const skill = await chooseSkill(env, policy, chosen.skill, { ...ctx, input: undefined });
  const form = new InputForm(skill);
  // An agent reads the request for itself.
  const known = kind === "instructions" ? { task: request, ...chosen.input } : chosen.input;
  const input = fill ? await form.fill(env, request, known, ctx.signal) : known;
  const question = await form.question(input);
  if (question) return { status: "need_input", ...chosen, input, question };

  const detail = {
    ...ctx.trigger?.detail,
    request: request.slice(0, LONGEST_RECORDED_REQUEST),
    route: { ...route, candidates: route.candidates.slice(0, RECORDED_CANDIDATES) },
  };
  const result = await runner.run(skill.name, {
    ...ctx,
    input: form.inputFrom(input),
    version: skill.version,
    folders: ctx.folders ?? [],
    trigger: { kind: "route", ...ctx.trigger, detail },
  });
  return { ...result, route };
}
