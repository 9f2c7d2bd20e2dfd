import {
  acceptedContent,
  type ElicitRequestFormParams,
  type InputRequiredResult,
  inputRequired,
  type ServerContext,
  specTypeSchemas,
} from "@modelcontextprotocol/server";
import { SkillError } from "../../core/errors.js";
import type { Question } from "../../core/result.js";
import type { RunReport } from "../../engine/report.js";
import type { Gateway } from "../callers.js";
import { attended, ownRun } from "./calls.js";

/** Has the client show the question to its user as a form, unless it is too nested for MCP's flat forms. */
export function elicit(runId: string, { id, text, schema }: Question): InputRequiredResult | undefined {
  const { properties, required } = schema.properties
    ? schema
    : { properties: { answer: schema }, required: ["answer"] };
  const params = { message: text, requestedSchema: { type: "object", properties, required } };
  if (specTypeSchemas.ElicitRequestFormParams["~standard"].validate(params).issues) return undefined;
  const inputRequests = { form: inputRequired.elicit(params as ElicitRequestFormParams) };
  // The state needs no signature: it lets the client do nothing that answer_question doesn't.
  return inputRequired({ inputRequests, requestState: `${runId} ${id}` });
}

/** Goes on with a call that has come back with a form. If the user declined it, the run still waits. */
export async function takeElicited(
  gateway: Gateway,
  ctx: ServerContext,
  state: string,
): Promise<{ report: RunReport; answered: boolean }> {
  const [runId = "", questionId] = state.split(" ");
  const report = await ownRun(gateway, runId);
  const question = report.questions.find(({ id }) => id === questionId);
  const form = acceptedContent(ctx.mcpReq.inputResponses, "form");
  if (!question || !form) return { report, answered: false };
  const value = question.schema.properties ? form : form.answer;
  const answer = (): Promise<unknown> => gateway.runtime.answer(runId, value, { by: "mcp user", question: questionId });
  try {
    return { report: await attended(gateway, ctx, runId, answer), answered: true };
  } catch (error) {
    if (!(error instanceof SkillError) || error.code !== "invalid_answer") throw error;
    throw new SkillError(error.code, `${error.message}. Run ${runId} still waits: use answer_question.`);
  }
}
