import { type Context, Hono } from "hono";
import { SkillError } from "../../core/errors.js";
import type { Gateway } from "../callers.js";
import { fieldOf, readField } from "./fields.js";
import type { Refused } from "./forms.js";
import { type Page, render } from "./layout.js";
import { runPage } from "./pages/run.js";
import { skillPage } from "./pages/skill.js";
import { correctionSchema } from "./pages/timeline.js";
import { pathTo } from "./parts.js";

const by = "console";

export const formOf = async (c: Context): Promise<URLSearchParams> => new URLSearchParams(await c.req.text());

/** What the console's forms and buttons do. Each ends in a redirect, so a reload repeats nothing. */
export function actionRoutes(gateway: Gateway, base: string): Hono {
  const { runtime, contextFor } = gateway;
  const app = new Hono();
  const goTo = (c: Context, ...parts: string[]): Response => c.redirect(base + pathTo(...parts), 303);

  /** `submit` gives the run to show next. If the runtime refuses what was typed, `page` shows the form again. */
  const onForm = (
    path: `/${string}/:id/${string}`,
    page: (gateway: Gateway, id: string, refused: Refused) => Promise<Page>,
    submit: (id: string, typed: URLSearchParams) => Promise<string>,
  ): unknown =>
    app.post(path, async (c) => {
      const [id = "", typed] = [c.req.param("id"), await formOf(c)];
      try {
        return goTo(c, "runs", await submit(id, typed));
      } catch (error) {
        if (!(error instanceof SkillError) || !/^invalid_(input|answer|correction)$|^key_conflict$/.test(error.code))
          throw error;
        // The browser's Back button brings back a form whose key has been used.
        const message =
          error.code === "key_conflict"
            ? "This form has already started a run. Send it again to start another."
            : error.message;
        return render(c, base, await page(gateway, id, { id: typed.get("form") ?? "", typed, message }), 400);
      }
    });

  onForm("/skills/:id/run", skillPage, async (name, typed) => {
    const input = readField(fieldOf((await runtime.describeSkill(name)).input), typed);
    return (await runtime.startSkill(name, contextFor("console", { input }, typed.get("key") ?? undefined))).runId;
  });
  onForm("/runs/:id/answer", runPage, async (runId, typed) => {
    const question = (await runtime.getRun(runId)).questions.find(({ id }) => id === typed.get("form"));
    if (!question)
      throw new SkillError("answer_conflict", "This question is no longer open, so your answer was not used.");
    await runtime.submitAnswer(runId, readField(fieldOf(question.schema), typed), { by, question: question.id });
    return runId;
  });
  onForm("/runs/:id/correct", runPage, async (runId, typed) => {
    const step = (await runtime.getRun(runId)).steps.findLast(
      ({ name, decision }) => decision && name === typed.get("step"),
    );
    if (!step?.decision) throw new SkillError("unknown_step", "The run has no such decision.");
    const { answer, reason } = readField(fieldOf(correctionSchema(step.decision)), typed) as {
      answer: unknown;
      reason?: string;
    };
    await runtime.correct(runId, step.name, answer, { by, reason });
    return runId;
  });

  const buttons: Record<string, (id: string, lesson: string) => Promise<unknown>> = {
    "runs/:id/retry": (id) => runtime.submitRetry(id),
    "runs/:id/cancel": (id) => runtime.cancel(id),
    "skills/:id/lessons/:lesson/accept": (_, lesson) => runtime.acceptLesson(lesson, { by }),
    "skills/:id/lessons/:lesson/withdraw": (_, lesson) => runtime.withdrawLesson(lesson, { by }),
    "skills/:id/rollout/promote": (id) => runtime.promoteRollout(id, { by }),
    "skills/:id/rollout/back": (id) => runtime.rollBack(id, { by }),
    "skills/:id/rollout/restart": (id) => runtime.restartRollout(id, { by }),
    "schedules/:id/pause": (id) => runtime.schedules.pause(id),
    "schedules/:id/resume": (id) => runtime.schedules.resume(id),
  };
  for (const [path, act] of Object.entries(buttons)) {
    app.post(`/${path}`, async (c) => {
      const { id = "", lesson = "" } = c.req.param() as Record<string, string>;
      await act(id, lesson);
      return goTo(c, path.slice(0, path.indexOf("/")), id);
    });
  }
  return app.post("/schedules/:id/run", async (c) =>
    goTo(c, "runs", (await runtime.schedules.runNow(c.req.param("id"))).runId),
  );
}
