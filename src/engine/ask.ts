import { z } from "zod";
import { messageOf, SkillError } from "../core/errors.js";
import type { Ask } from "../core/instructions.js";
import type { Answer, Pause } from "../core/records.js";
import type { Question } from "../core/result.js";
import { type JsonSchema, parseOrThrow } from "../core/schema.js";
import { toMilliseconds } from "../core/time.js";
import type { Attempt } from "./attempt.js";
import type { StepOutcome } from "./outcome.js";

export function carryOutAsk(attempt: Attempt, ask: Ask, kind: "ask" | "gate" = "ask"): StepOutcome {
  const { env, run, progress, secrets } = attempt.execution;
  const question: Question = {
    id: `${run.id}.${progress.rows.length}`,
    runId: run.id,
    step: attempt.step.name,
    text: secrets.hideInMessage(ask.question),
    schema: toStorableSchema(ask.answer),
  };
  const { deadline } = ask;
  if (deadline !== undefined) {
    const time = deadline instanceof Date ? deadline : new Date(env.clock.now().getTime() + toMilliseconds(deadline));
    question.deadline = time.toISOString();
  }
  const fallback = ask.default === undefined ? undefined : checkAnswer(question, ask.default, "The question's default");
  return { kind: "pause", pause: { kind, questions: [question], default: fallback } };
}

export function resumeAsk(attempt: Attempt, pause: Pause, answer: Answer): StepOutcome {
  const [{ text, deadline }] = pause.questions;
  attempt.detail.question = { text, ...answer };
  if (answer.expired) {
    const unanswered = `Nobody answered "${text}" by ${deadline}`;
    if (answer.value === undefined) throw new SkillError("question_expired", `${unanswered}.`);
    const message = `${unanswered}, so the default was taken: ${JSON.stringify(answer.value)}.`;
    attempt.addRisk({ code: "question_defaulted", severity: "medium", message });
  }
  return { kind: "output", value: answer.value };
}

export function checkAnswer(question: Question, value: unknown, subject = "The answer"): unknown {
  return parseOrThrow(
    z.fromJSONSchema(question.schema),
    value,
    "invalid_answer",
    `${subject} doesn't fit the question`,
  );
}

/** An answer may come to a process without the skill's code, so its schema must survive as JSON. */
function toStorableSchema(schema: z.ZodType): JsonSchema {
  try {
    // Only the output side refuses transforms.
    z.toJSONSchema(schema, { io: "output" });
    const { $schema: _, ...json } = z.toJSONSchema(schema, {
      io: "input",
      override({ zodSchema, jsonSchema }) {
        const { checks = [], type } = zodSchema._zod.def;
        if (checks.some((check) => check._zod.def.check === "custom")) throw new Error("Refinements cannot be stored");
        for (const def of [zodSchema, ...checks].map(
          (each) => each._zod.def as { pattern?: RegExp; protocol?: RegExp; hostname?: RegExp },
        )) {
          if (/[imsuv]/.test(def.pattern?.flags ?? "")) throw new Error("A pattern's flags cannot be stored");
          if (def.protocol || def.hostname) throw new Error("A URL's protocol or host cannot be stored");
        }
        // Otherwise a misspelt field of an answer would be kept silently.
        if (type === "object") jsonSchema.additionalProperties ??= false;
      },
    });
    return JSON.parse(JSON.stringify(json));
  } catch (error) {
    const advice = "Ask for plain JSON values, and convert or check them in the next step.";
    throw new SkillError(
      "invalid_question",
      `A question's schema is stored as JSON Schema. ${messageOf(error)}. ${advice}`,
    );
  }
}
