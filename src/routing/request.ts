import { z } from "zod";
import { SkillError } from "../core/errors.js";
import { parseOrThrow } from "../core/schema.js";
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
  request: string,
  ctx: RequestContext,
): Promise<RequestResult> {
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
  const { status, request, route, skill, input } = pending;
  checkRequest(request);
  if (ctx.profile !== undefined && !(await runner.env.catalog.profile(ctx.profile)).allowed.includes(skill)) {
    throw new SkillError("unknown_skill", `The profile "${ctx.profile}" has no skill named "${skill}".`);
  }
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

async function proceed(runner: Runner, chosen: Chosen, ctx: RequestContext, fill: boolean): Promise<RequestResult> {
  const { env, policy } = runner;
  const { request, route } = chosen;
  // The input is made for one version, so the run is pinned to it.
  const skill = await chooseSkill(env, policy, chosen.skill, { ...ctx, input: undefined });
  const form = new InputForm(skill);
  const input = fill ? await form.fill(env, request, chosen.input, ctx.signal) : chosen.input;
  const question = await form.question(input);
  if (question) return { status: "need_input", ...chosen, input, question };

  const detail = {
    ...ctx.trigger?.detail,
    request: env.secrets.hideInData(request).slice(0, LONGEST_RECORDED_REQUEST),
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
