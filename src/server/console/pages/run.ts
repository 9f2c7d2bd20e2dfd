import { html } from "hono/html";
import { formatDuration } from "../../../cli/output.js";
import type { RunReport } from "../../../engine/report.js";
import type { Gateway } from "../../callers.js";
import { isHtmlFile } from "../../files.js";
import type { Refused } from "../forms.js";
import type { Page } from "../layout.js";
import {
  badge,
  button,
  card,
  count,
  facts,
  folded,
  type Html,
  heading,
  inWords,
  notice,
  pathTo,
  riskList,
  showValue,
  skillLink,
  time,
} from "../parts.js";
import { questionForm } from "./inbox.js";
import { starterOf } from "./runs.js";
import { timeline } from "./timeline.js";

const MOST_QUESTIONS = 20;
const MOST_FRAMES = 3;

export const isHtmlDocument = (value: unknown): value is string =>
  typeof value === "string" && /^\s*<(!doctype html|html)[\s>]/i.test(value);

/** Changes whenever the run's page would. */
export const stateOf = ({ status, steps, files, children, questions }: RunReport): string =>
  [
    status,
    steps.length,
    files.length,
    children.length,
    children.filter((child) => child.finishedAt).length,
    questions.length,
  ].join();

export async function runPage({ runtime }: Gateway, runId: string, refused?: Refused): Promise<Page> {
  const run = await runtime.getRun(runId);
  const { skill, status, error, held, risks, figures, parentId } = run;
  const corrections = figures.decisions > 0 ? await runtime.listCorrections({ skill, runId }) : [];
  const artifacts = Object.entries(run.artifacts).filter(([, value]) => !isHtmlDocument(value));
  const [frames, result] = [documents(run), showValue(Object.fromEntries(artifacts))];
  const actions = html`
    ${status === "failed" && !parentId && button(pathTo("runs", runId, "retry"), "Retry")}
    ${!run.finishedAt && button(pathTo("runs", runId, "cancel"), "Cancel run", "Cancel this run? It cannot be continued.")}`;
  const lead = html`${badge(status)} ${time(run.createdAt)}
    ${parentId && html` · part of <a href="${pathTo("runs", parentId)}">a larger run</a>`}`;
  const about = facts([
    ["Skill", html`${skillLink(skill)}, version ${run.version}`],
    ["From", starterOf(run.trigger)],
    ["Tenant", run.tenant],
    ["Working time", formatDuration(figures.durationMs)],
    ["Model tokens", figures.tokens > 0 ? count(figures.tokens) : undefined],
    ["Run", html`<code>${runId}</code>`],
  ]);
  const questions = run.questions
    .slice(0, MOST_QUESTIONS)
    .map((question) => html`<section class="card question">${questionForm(runId, question, refused)}</section>`);

  return {
    title: inWords(skill),
    section: "Runs",
    live: run.finishedAt ? undefined : { url: pathTo("runs", runId, "state"), state: stateOf(run) },
    body: html`${heading(inWords(skill), lead, actions)}
      ${error && notice("bad", html`${error.step && html`<strong>${inWords(error.step)} failed.</strong> `}${error.message}`)}
      ${held && notice("wait", held)}${questions}
      <div class="columns"><div>
        ${risks.length > 0 && card("Risks", riskList(risks))}
        ${frames}
        ${artifacts.length > 0 && card("Result", frames.length > 0 ? folded("result", "Show the data", result) : result)}
        ${card("Input", showValue(run.input))}
      </div><div>
        ${card("Steps", timeline(run, corrections, refused))}
        ${run.files.length > 0 && card("Files", fileList(run))}
        ${run.lessons.length > 0 && card("Lessons applied", showValue(run.lessons.map(({ text }) => text)))}
        ${card("About", about)}
      </div></div>`,
  };
}

function documents({ runId, files, artifacts }: RunReport): Html[] {
  const found = [
    ...files.filter(({ name }) => isHtmlFile(name)).map(({ name }) => ["files", name]),
    ...Object.keys(artifacts).flatMap((name) => (isHtmlDocument(artifacts[name]) ? [["artifacts", name]] : [])),
  ];
  return found.map(([kind = "", name = ""], index) => {
    const url = pathTo("runs", runId, kind, name);
    return html`<section class="card flush document">
      <header><h2>${name}</h2><a href="${url}" target="_blank" rel="noopener">Open in a new tab</a></header>
      ${index < MOST_FRAMES && html`<iframe sandbox src="${url}" title="${name}"></iframe>`}</section>`;
  });
}

const fileList = ({ runId, files }: RunReport): Html =>
  html`<ul class="rows">${files.map(
    ({ name, bytes }) => html`<li><a href="${pathTo("runs", runId, "files", name)}?download">${name}</a>
      <span class="muted end">${count(Math.ceil(bytes / 1024))} KB</span></li>`,
  )}</ul>`;
