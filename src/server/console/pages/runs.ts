import { html } from "hono/html";
import { formatDuration } from "../../../cli/output.js";
import type { RunFilter, RunSummary } from "../../../core/records.js";
import { type Gateway, pageOfRuns } from "../../callers.js";
import { STATUSES } from "../../schemas.js";
import type { Page } from "../layout.js";
import {
  badge,
  empty,
  type Html,
  heading,
  inWords,
  pager,
  pathTo,
  stateInWords,
  table,
  time,
  withQuery,
} from "../parts.js";

const PAGE_SIZE = 50;
const STARTERS: Record<string, string> = {
  cli: "Command line",
  http: "API",
  mcp: "MCP",
  library: "Program",
  route: "Request",
};

export const starterOf = ({ kind }: { kind: string }): string => STARTERS[kind] ?? inWords(kind);

export async function runsPage({ runtime }: Gateway, { skill, status, tenant, before }: RunFilter): Promise<Page> {
  const filter = { skill, status, tenant };
  const [{ runs, next }, skills] = await Promise.all([
    pageOfRuns(runtime, { ...filter, before, limit: PAGE_SIZE }),
    runtime.listSkills(),
  ]);
  const select = (name: string, values: readonly string[], chosen: unknown, words: (value: string) => string): Html =>
    html`<div class="field"><label for="${name}">${inWords(name)}</label><select id="${name}" name="${name}"><option value="">All</option>
      ${values.map((value) => html`<option value="${value}" ${value === chosen && "selected"}>${words(value)}</option>`)}</select></div>`;
  const names = [...new Set([...skills.map(({ name }) => name), ...(skill ? [skill] : [])])];
  const nothing =
    skill || status || tenant || before
      ? empty("No run matches", html`<a href="runs">Show all runs</a>.`)
      : empty("No runs yet", html`<a href="skills">Choose a skill</a> to start the first.`);
  const older = next && withQuery("runs", { ...filter, before: next });
  return {
    title: "Runs",
    section: "Runs",
    body: html`${heading("Runs", "Newest first.")}
      <form class="filters" action="runs">${select("skill", names, skill, inWords)}${select("status", STATUSES, status, stateInWords)}
        <div class="field"><label for="tenant">Tenant</label><input id="tenant" name="tenant" value="${tenant}" placeholder="All"></div>
        <button>Filter</button></form>
      ${runs.length > 0 ? html`<div class="card flush">${runTable(runs)}</div>` : nothing}
      ${pager(before && withQuery("runs", filter), older)}`,
  };
}

export function runTable(runs: readonly RunSummary[]): Html {
  const rows = runs.map(({ id, skill, tenant, status, trigger, createdAt, finishedAt }) => [
    html`<a href="${pathTo("runs", id)}">${inWords(skill)}</a> <span class="muted">${tenant}</span>`,
    badge(status),
    time(createdAt),
    finishedAt !== undefined && formatDuration(finishedAt - createdAt),
    starterOf(trigger),
  ]);
  return html`<div class="runs">${table(["Run", "Status", "Started", "Took", "From"], rows)}</div>`;
}
