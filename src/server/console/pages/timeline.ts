import { html } from "hono/html";
import { formatDuration, shorten } from "../../../cli/output.js";
import type { DecisionRecord, RunSummary } from "../../../core/records.js";
import type { JsonSchema } from "../../../core/schema.js";
import type { RunReport, StepReport } from "../../../engine/report.js";
import type { Correction } from "../../../experience/types.js";
import { placedAt } from "../../schemas.js";
import { type Refused, schemaForm } from "../forms.js";
import { badge, counted, facts, folded, type Html, inWords, pathTo, showValue, time } from "../parts.js";

const MOST_CHILDREN = 25;
const MOST_EVIDENCE = 50_000;
const DECIDERS = {
  model: "The model",
  memory: "An earlier run, on the same evidence",
  fallback: "The fallback rule",
  person: "A person",
};
const MARKS = { done: "Done", stopped: "Stopped here", sent_back: "Sent back", failed: "Failed", waiting: "Waiting" };

export const correctionSchema = ({ schema }: DecisionRecord): JsonSchema => ({
  type: "object",
  properties: {
    answer: { ...placedAt("#/properties/answer", schema), title: "The right answer" },
    reason: { type: "string", title: "Why" },
  },
  required: ["answer"],
});

/** The steps taken, then those still ahead. */
export function timeline(run: RunReport, corrections: readonly Correction[], refused?: Refused): Html {
  const { steps, procedure, currentStep, children } = run;
  const taken = steps.map((step) => {
    const { name, status, durationMs, attempts, errors = [], question, agent, backTo, findings, notes = [] } = step;
    // Only a step's last pass can be corrected.
    const isLast = steps.findLast((each) => each.name === name && each.decision) === step;
    const correction = isLast ? corrections.find((each) => each.step === name) : undefined;
    const called = new Set(step.children);
    return html`<li class="${status} ${step.decision && "decision"}">
      <div class="step"><strong>${inWords(name)}</strong><span class="unseen">${MARKS[status]}</span>
        <span class="muted end">${attempts > 1 && `${attempts} tries · `}${status === "waiting" ? "waiting" : formatDuration(durationMs)}</span></div>
      ${errors.slice(-3).map(({ message }) => html`<p class="error">${message}</p>`)}
      ${backTo && html`<p>Sent back to ${inWords(backTo)}:</p>${showValue(findings)}`}
      ${
        question &&
        folded(
          `asked-${step.seq}`,
          html`Answered by ${question.by}`,
          facts([
            ["Question", showValue(question.text)],
            ["Answer", showValue(question.value)],
            ["When", time(question.at)],
          ]),
        )
      }
      ${agent && html`<p class="muted">An agent took ${counted(agent.turns, "turn")} and made ${counted(agent.toolCalls, "tool call")}.</p>`}
      ${notes.map(({ done }) => html`<p class="text">${done}</p>`)}
      ${step.decision && decision(step, step.decision, correction)}
      ${isLast && correctionForm(run.runId, step, step.decision as DecisionRecord, refused)}
      ${childList(children.filter(({ id }) => called.has(id)))}</li>`;
  });

  const isWaiting = steps.at(-1)?.status === "waiting";
  const ahead = currentStep === undefined ? [] : procedure.slice(procedure.indexOf(currentStep) + Number(isWaiting));
  const recorded = new Set(steps.flatMap((step) => step.children ?? []));
  const loose = children.filter(({ id }) => !recorded.has(id));
  const coming = ahead.map(
    (name) => html`<li class="${name === currentStep && run.status === "running" ? "running" : "ahead"}">
      <div class="step">${inWords(name)}</div>${name === currentStep && childList(loose)}</li>`,
  );
  return html`<ol class="timeline">${taken}${coming}</ol>${(isWaiting || ahead.length === 0) && childList(loose)}`;
}

function decision({ seq }: StepReport, record: DecisionRecord, correction: Correction | undefined): Html {
  const { source, model, answer, reason, criteria, evidence, votes, recalledFrom } = record;
  const decider = html`${DECIDERS[source]}${source === "model" && ` (${model})`}
    ${recalledFrom && html`<a href="${pathTo("runs", recalledFrom)}">See it</a>`}`;
  return html`<div class="basis">${facts([
    ["Answer", showValue(answer)],
    ["Reason", showValue(reason)],
    ["Decided by", decider],
    ["Votes", votes && showValue(votes)],
    [
      "Corrected to",
      correction && html`${showValue(correction.answer)}<p class="muted">by ${correction.by}. ${correction.reason}</p>`,
    ],
  ])}</div>
  ${folded(`basis-${seq}`, "Evidence and criteria", html`<pre tabindex="0">${shorten(evidence, MOST_EVIDENCE)}</pre><pre tabindex="0">${criteria}</pre>`)}`;
}

function correctionForm(runId: string, { seq, name }: StepReport, record: DecisionRecord, refused?: Refused): Html {
  const id = `correct-${seq}`;
  const action = pathTo("runs", runId, "correct");
  const form = schemaForm({
    id,
    action,
    schema: correctionSchema(record),
    label: "",
    submit: "Save correction",
    initial: { answer: record.answer },
    hidden: { step: name },
    refused,
  });
  const advice = html`<p class="muted">This run stays as it is. Later runs learn from the correction.</p>`;
  return folded(id, "Correct this decision", html`${advice}${form}`, refused?.id === id);
}

function childList(children: readonly RunSummary[]): Html | false {
  // Among many children, those that need a look come first.
  const sorted = children.toSorted((a, b) => Number(a.status === "success") - Number(b.status === "success"));
  const rest = children.length - MOST_CHILDREN;
  return (
    children.length > 0 &&
    html`<ul class="rows children">${sorted
      .slice(0, MOST_CHILDREN)
      .map(
        ({ id, skill, status }) =>
          html`<li><a href="${pathTo("runs", id)}">${inWords(skill)}</a><span class="end">${badge(status)}</span></li>`,
      )}
      ${rest > 0 && html`<li class="muted">and ${counted(rest, "more run")}</li>`}</ul>`
  );
}
