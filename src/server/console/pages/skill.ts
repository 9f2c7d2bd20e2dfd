import { randomUUID } from "node:crypto";
import { html } from "hono/html";
import type { SkillDescription } from "../../../engine/describe.js";
import type { Lesson } from "../../../experience/types.js";
import type { Rollout, Tally } from "../../../governance/types.js";
import type { Gateway } from "../../callers.js";
import { type Refused, schemaForm } from "../forms.js";
import type { Page } from "../layout.js";
import {
  badge,
  button,
  card,
  count,
  counted,
  facts,
  type Html,
  heading,
  inWords,
  pathTo,
  withQuery,
} from "../parts.js";
import { runTable } from "./runs.js";

const MOST_LESSONS = 50;

export async function skillPage({ runtime, folders }: Gateway, name: string, refused?: Refused): Promise<Page> {
  const skill = await runtime.describeSkill(name);
  const [runs, lessons, [rollout]] = await Promise.all([
    runtime.listRuns({ skill: name, limit: 5 }),
    runtime.listLessons({ skill: name }),
    runtime.listRollouts(name),
  ]);
  // With a key, a form that is sent twice starts one run.
  const hidden = { key: `console:${randomUUID()}` };
  const form = schemaForm({
    id: "run",
    action: pathTo("skills", name, "run"),
    schema: skill.input,
    label: "Input",
    submit: "Run",
    hidden,
    refused,
  });
  const recent = html`<section class="card flush"><header><h2>Recent runs</h2>
    <a href="${withQuery("runs", { skill: name })}">All runs</a></header>${runTable(runs)}</section>`;
  const reach =
    folders.length > 0
      ? `A run can use the files in ${folders.join(", ")}.`
      : "A run can use no folder on the server, until whoever runs it allows one.";
  const health = pathTo("skills", name, "health");
  return {
    title: inWords(name),
    section: "Skills",
    body: html`${heading(inWords(name), skill.description)}
      <div class="columns"><div>
        ${card("Run it", html`${form}<p class="muted aside">${reach}</p>`)}${runs.length > 0 && recent}
        ${card("Health", html`<div data-include="${health}"><a href="${health}">Show the last two weeks</a></div>`)}
      </div><div>
        ${card("Procedure", procedure(skill))}${card("Lessons", lessonList(name, lessons))}
        ${card("Rollout", rollout && skill.versions.length > 1 ? rolloutState(rollout) : html`<p class="muted">Version ${skill.version} gets every run.</p>`)}
      </div></div>`,
  };
}

const procedure = ({ steps }: SkillDescription): Html =>
  html`<ol class="timeline plan">${steps.map(
    ({
      name,
      decision,
      gate,
      retries,
    }) => html`<li class="${decision && "decision"}"><div class="step"><strong>${inWords(name)}</strong></div>
      ${decision && html`<p class="muted">The model decides here${(decision.votes ?? 1) > 1 && `, by ${decision.votes} votes`}.</p>`}
      ${gate && html`<p class="muted">↩ Can send the run back to ${inWords(gate.backTo)}, ${counted(gate.times, "time")}.</p>`}
      ${retries > 0 && html`<p class="muted">Tried up to ${retries + 1} times.</p>`}</li>`,
  )}</ol>`;

function lessonList(skill: string, lessons: readonly Lesson[]): Html {
  if (lessons.length === 0)
    return html`<p class="muted">None yet. Lessons come from corrected decisions and from failures.</p>`;
  const order = ["proposed", "active", "withdrawn"];
  const sorted = lessons.toSorted((a, b) => order.indexOf(a.status) - order.indexOf(b.status));
  return html`<ul class="lessons">${sorted
    .slice(0, MOST_LESSONS)
    .map(({ id, text, status, step, tenant, shared, runs }) => {
      const change = (verb: string): Html => button(pathTo("skills", skill, "lessons", id, verb), inWords(verb));
      const scope = [step && inWords(step), shared ? "every tenant" : tenant].filter(Boolean).join(" · ");
      return html`<li><p class="text">${text}</p>
      <p class="muted">${badge(status)} ${scope} ${runs[0] && html`<a href="${pathTo("runs", runs[0])}">See why</a>`}</p>
      <div class="actions">${status !== "active" && change("accept")}${status !== "withdrawn" && change("withdraw")}</div></li>`;
    })}</ul>${lessons.length > MOST_LESSONS && html`<p class="muted">and ${count(lessons.length - MOST_LESSONS)} more</p>`}`;
}

function rolloutState({ skill, state, canary, stable, percent, sample, change }: Rollout): Html {
  const tally = ({ runs, failed }: Tally): string => `${count(failed)} of ${counted(runs, "recent run")} failed`;
  const act = (verb: string, label: string): Html =>
    button(pathTo("skills", skill, "rollout", verb), label, `${label}? This changes which version new runs get.`);
  return html`${facts([
    ["State", badge(state)],
    [`Version ${canary}`, `${percent}% of new runs; ${tally(sample.canary)}`],
    [`Version ${stable}`, stable && `${100 - percent}% of new runs; ${tally(sample.stable)}`],
    ["Last change", change && `By ${change.by}. ${change.reason ?? ""}`],
  ])}<div class="actions">${percent < 100 && act("promote", `Promote version ${canary}`)}
    ${stable && state !== "rolled_back" && act("back", `Roll back to version ${stable}`)}
    ${state === "rolled_back" && act("restart", "Restart the trial")}</div>`;
}
