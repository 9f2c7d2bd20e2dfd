import { html } from "hono/html";
import { formatTime } from "../../cli/output.js";
import { toJson } from "../../core/json.js";
import type { Risk } from "../../core/result.js";

/** Made by hono's `html` tag, which escapes every value put into it. */
export type Html = ReturnType<typeof html>;
type Content = unknown;

const STATES: Record<string, [words: string, tone: "good" | "bad" | "wait" | "busy" | "plain"]> = {
  success: ["Finished", "good"],
  failed: ["Failed", "bad"],
  need_human_input: ["Needs an answer", "wait"],
  running: ["Running", "busy"],
  queued: ["Queued", "busy"],
  missed: ["Missed", "bad"],
  refused: ["Could not start", "bad"],
  due: ["Due", "busy"],
  paused: ["Paused", "wait"],
  active: ["Active", "good"],
  proposed: ["Proposed", "wait"],
  canary: ["On trial", "busy"],
  promoted: ["Promoted", "good"],
  rolled_back: ["Rolled back", "bad"],
  high: ["High", "bad"],
  medium: ["Medium", "wait"],
};

/** "weekly_report" and "weeklyReport" both read "Weekly report". */
export function inWords(name: string): string {
  const words = name
    .replace(/([a-z\d])([A-Z])(?=[a-z])/g, (_, a, b) => `${a} ${b.toLowerCase()}`)
    .replace(/[_-]+/g, " ");
  return capitalised(words);
}

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
export const stateInWords = (state: string): string => STATES[state]?.[0] ?? inWords(state);
export const badge = (state: string): Html =>
  html`<span class="badge ${STATES[state]?.[1] ?? "plain"}">${stateInWords(state)}</span>`;

export const count = (amount: number): string => amount.toLocaleString("en");
export const counted = (amount: number, noun: string): string => `${count(amount)} ${noun}${amount === 1 ? "" : "s"}`;

/** A relative link, with each part escaped. */
export const pathTo = (...parts: string[]): string =>
  parts.map((part) => encodeURIComponent(Buffer.from(part).toString())).join("/");

export function withQuery(path: string, query: Record<string, string | undefined>): string {
  return `${path}?${new URLSearchParams(Object.entries(query).filter((pair): pair is [string, string] => !!pair[1]))}`;
}

export const skillLink = (name: string): Html => html`<a href="${pathTo("skills", name)}">${inWords(name)}</a>`;

/** The page's script turns it into the reader's own zone. */
export const time = (at: Date | number): Html =>
  html`<time datetime="${new Date(at).toISOString()}">${formatTime(at)}</time>`;

export const heading = (title: string, lead?: Content, actions?: Content): Html =>
  html`<div class="heading"><div><h1>${title}</h1>${lead && html`<p class="lead">${lead}</p>`}</div>
    <div class="actions">${actions}</div></div>`;

export const card = (title: string, content: Content): Html =>
  html`<section class="card"><h2>${title}</h2>${content}</section>`;

export const empty = (title: string, advice: Content): Html =>
  html`<div class="card empty"><h2>${title}</h2><p>${advice}</p></div>`;

export const notice = (tone: "bad" | "wait" | "good", text: Content): Html =>
  html`<p class="notice ${tone}" role="${tone === "bad" ? "alert" : "status"}">${text}</p>`;

export const folded = (id: string, summary: Content, content: Content, open = false): Html =>
  html`<details id="${id}" ${open && "open"}><summary>${summary}</summary>${content}</details>`;

export const button = (action: string, label: string, confirm?: string): Html =>
  html`<form method="post" action="${action}" data-confirm="${confirm}"><button>${label}</button></form>`;

export const table = (header: readonly string[], rows: readonly (readonly Content[])[]): Html =>
  html`<div class="scroll"><table>
    <thead><tr>${header.map((name) => html`<th scope="col">${name}</th>`)}</tr></thead>
    <tbody>${rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody>
  </table></div>`;

/** Leaves out the facts that have no value. */
export const facts = (pairs: readonly (readonly [string, Content])[]): Html =>
  html`<dl class="facts">${pairs.map(
    ([name, value]) => value !== undefined && html`<div><dt>${name}</dt><dd>${value}</dd></div>`,
  )}</dl>`;

export const riskList = (risks: readonly Risk[]): Html =>
  html`<ul class="rows">${risks.map(({ severity, message }) => html`<li>${badge(severity)}<span>${message}</span></li>`)}</ul>`;

export const pager = (newest: string | undefined, older: string | undefined): Html =>
  html`<nav class="pager" aria-label="Pages">${newest && html`<a class="button" href="${newest}">Newest</a>`}
    ${older && html`<a class="button" rel="next" href="${older}">Older</a>`}</nav>`;

const MOST_ITEMS = 25;
const MOST_VALUES = 1500;
const MOST_CHARACTERS = 4000;

/** Any stored value as labelled text, cut to a size that a page can show at once. */
export function showValue(stored: unknown): Content {
  let budget = MOST_VALUES;
  const isRecord = (value: unknown): value is Record<string, unknown> =>
    typeof value === "object" && value !== null && !Array.isArray(value);
  const more = (amount: number, noun: string): Content =>
    amount > 0 && html`<p class="muted">and ${counted(amount, `more ${noun}`)}</p>`;

  const show = (value: unknown, depth: number): Content => {
    if (budget-- <= 0 || depth > 6) return html`<span class="muted">…</span>`;
    if (typeof value === "boolean") return value ? "Yes" : "No";
    if (typeof value === "number") return String(value);
    if (value === "") return html`<span class="muted">Empty</span>`;
    if (typeof value === "string")
      return html`<span class="text">${value.slice(0, MOST_CHARACTERS)}</span>${more(value.length - MOST_CHARACTERS, "character")}`;
    if (!value || Object.keys(value).length === 0) return html`<span class="muted">None</span>`;
    if (!Array.isArray(value)) {
      const entries = Object.entries(value);
      const shown = entries
        .slice(0, MOST_ITEMS * 2)
        .map(([name, each]) => [inWords(name), show(each, depth + 1)] as const);
      return html`${facts(shown)}${more(entries.length - shown.length, "field")}`;
    }
    const items = value.slice(0, MOST_ITEMS);
    const columns = items.every(isRecord) ? [...new Set(items.flatMap(Object.keys))] : [];
    const list =
      columns.length > 0 && columns.length <= 12
        ? table(
            columns.map(inWords),
            items.map((item) => columns.map((name) => show(item[name], depth + 1))),
          )
        : html`<ul class="values">${items.map((item) => html`<li>${show(item, depth + 1)}</li>`)}</ul>`;
    return html`${list}${more(value.length - items.length, "item")}`;
  };
  return show(JSON.parse(toJson(stored)), 0);
}
