import { html } from "hono/html";
import type { Question } from "../../../core/result.js";
import type { RunReport } from "../../../engine/report.js";
import { type Gateway, pageOfRuns } from "../../callers.js";
import { isHtmlFile } from "../../files.js";
import { type Refused, schemaForm } from "../forms.js";
import type { Page } from "../layout.js";
import { empty, folded, type Html, heading, inWords, pager, pathTo, showValue, time, withQuery } from "../parts.js";

const PAGE_SIZE = 20;

export async function inboxPage({ runtime }: Gateway, before: string | undefined): Promise<Page> {
  const { runs, next } = await pageOfRuns(runtime, { status: "need_human_input", before, limit: PAGE_SIZE });
  const cards = await Promise.all(runs.map(async ({ id }) => questionCard(await runtime.getRun(id))));
  const older = next && withQuery("./", { before: next });
  const nothing = empty(
    "Nothing needs you",
    html`When a run has a question, it appears here. <a href="skills">Run a skill</a>.`,
  );
  return {
    title: "Inbox",
    section: "Inbox",
    body: html`${heading("Inbox", "Runs that wait for a person.")}${runs.length > 0 ? cards : nothing}${pager(before && "./", older)}`,
  };
}

function questionCard({ runId, skill, tenant, createdAt, question, input, files }: RunReport): Html | undefined {
  const page = files.find(({ name }) => isHtmlFile(name));
  return (
    question &&
    html`<section class="card question">
      <header><h2>${inWords(skill)}</h2>
        <p class="muted">${tenant && `${tenant} · `}${time(createdAt)} · <a href="${pathTo("runs", runId)}">See the run</a></p></header>
      ${questionForm(runId, question)}
      <div class="aside">${page && html`<p><a href="${pathTo("runs", runId, "files", page.name)}" target="_blank">Read ${page.name}</a></p>`}
        ${folded(`input-${runId}`, "What the run was given", showValue(input))}</div></section>`
  );
}

export function questionForm(runId: string, { id, text, schema, deadline }: Question, refused?: Refused): Html {
  const action = pathTo("runs", runId, "answer");
  return html`<p class="text asked">${text}</p>
    ${deadline && html`<p class="muted">Answer by ${time(Date.parse(deadline))}.</p>`}
    ${schemaForm({ id, action, schema, label: "Your answer", submit: "Send answer", refused })}`;
}
