import { html } from "hono/html";
import { formatSlot } from "../../../schedule/timetable.js";
import type { Schedule, Slot } from "../../../schedule/types.js";
import type { Gateway } from "../../callers.js";
import type { Page } from "../layout.js";
import {
  badge,
  button,
  card,
  counted,
  empty,
  facts,
  type Html,
  heading,
  inWords,
  notice,
  pager,
  pathTo,
  skillLink,
  table,
  withQuery,
} from "../parts.js";

const RECENT_SLOTS = 12;
const PAGE_SIZE = 50;
const ORIGINS = { timetable: "", backfill: "Filled in later. ", manual: "Run by hand. " };

const slotTime = ({ definition }: Schedule, at: Date): string => formatSlot(at, definition?.timezone ?? "UTC");

export async function schedulesPage({ runtime }: Gateway): Promise<Page> {
  const cards = (await runtime.schedules.list()).map(async (schedule) => {
    const slots = await runtime.schedules.history(schedule.name, { limit: RECENT_SLOTS });
    const missed = slots.filter(({ status }) => status === "missed" || status === "refused").length;
    const marks = slots
      .toReversed()
      .map(
        ({ time, status }) => html`<li class="${status}" title="${slotTime(schedule, time)}: ${inWords(status)}"></li>`,
      );
    const recent = html`<ol class="slots" aria-hidden="true">${marks}</ol>
      ${missed > 0 && html`<strong class="error">${missed} of the last ${counted(slots.length, "slot")} did not run</strong>`}`;
    return html`<section class="card"><header><h2><a href="${pathTo("schedules", schedule.name)}">${inWords(schedule.name)}</a>
      ${schedule.paused && badge("paused")}</h2><div class="actions">${controls(schedule)}</div></header>
      ${summary(schedule, 1, slots.length > 0 ? recent : undefined)}</section>`;
  });
  const nothing = empty(
    "No schedules",
    html`A schedule runs a skill at set times. They are listed in <code>index/schedules.yaml</code>.`,
  );
  return {
    title: "Schedules",
    section: "Schedules",
    body: html`${heading("Schedules", "Skills that run by themselves.")}${cards.length > 0 ? await Promise.all(cards) : nothing}`,
  };
}

export async function schedulePage({ runtime }: Gateway, name: string, before: Date | undefined): Promise<Page> {
  const schedule = await runtime.schedules.get(name);
  const found = await runtime.schedules.history(name, { before, limit: PAGE_SIZE + 1 });
  const slots = found.slice(0, PAGE_SIZE);
  const row = ({ time, status, origin, runId, pruned, reason }: Slot): unknown[] => [
    runId && !pruned
      ? html`<a href="${pathTo("runs", runId)}">${slotTime(schedule, time)}</a>`
      : slotTime(schedule, time),
    badge(status),
    html`${ORIGINS[origin]}${reason}${pruned && "Its run has been deleted."}`,
  ];
  const path = pathTo("schedules", name);
  const older = found.length > PAGE_SIZE ? withQuery(path, { before: slots.at(-1)?.time.toISOString() }) : undefined;
  return {
    title: inWords(name),
    section: "Schedules",
    body: html`${heading(inWords(name), badge(schedule.paused ? "paused" : "active"), controls(schedule))}
      ${card("Timetable", summary(schedule, 3))}
      ${card("Past slots", slots.length > 0 ? table(["Slot", "Status", "Note"], slots.map(row)) : html`<p class="muted">None yet.</p>`)}
      ${pager(before && path, older)}`,
  };
}

function controls({ name, paused, definition }: Schedule): Html | undefined {
  const act = (verb: string, label: string): Html => button(pathTo("schedules", name, verb), label);
  return definition && html`${act("run", "Run now")}${paused ? act("resume", "Resume") : act("pause", "Pause")}`;
}

function summary(schedule: Schedule, upcoming: number, recent?: Html): Html {
  const { definition, words, problem, overdue, next, last } = schedule;
  return html`${problem && notice("bad", problem)}
    ${overdue && notice("bad", `The slot of ${slotTime(schedule, overdue)} has not started. Is a worker running?`)}
    ${facts([
      ["Skill", definition && skillLink(definition.skill)],
      ["When", definition && `${words ?? definition.cron} (${definition.timezone})`],
      [
        "Next",
        next.length > 0 ? next.slice(0, upcoming).map((at) => html`<div>${slotTime(schedule, at)}</div>`) : undefined,
      ],
      ["Last", last && html`${slotTime(schedule, last.time)} ${badge(last.status)}`],
      ["Recent slots", recent],
    ])}`;
}
