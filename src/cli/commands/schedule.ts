import type { Command } from "commander";
import type { Schedule, Slot } from "../../schedule/types.js";
import { attend } from "../attend.js";
import { EXIT, print, printJson, printQueued, table, tell } from "../output.js";
import { withRuntime } from "../runtime.js";
import { subcommand } from "../subcommand.js";
import { wholeNumber } from "../values.js";

interface Flags {
  json?: boolean;
}

type Format = (time: Date, schedule: Schedule) => string;

export function addScheduleCommands(program: Command): void {
  const schedule = program.command("schedule").description("list, pause, resume, run and backfill schedules");
  const command = (usage: string, description: string): Command =>
    subcommand(schedule, usage, description, usage.startsWith("list"));

  command("list [name]", "list the schedules, or show one with its past slots (the default)")
    .alias("show")
    .option("--limit <slots>", "how many past slots", wholeNumber, 20)
    .action((name: string | undefined, flags: Flags & { limit: number }) =>
      withRuntime(async ({ schedules }) => {
        const found = name === undefined ? await schedules.list() : [await schedules.get(name)];
        const [one] = name === undefined ? [] : found;
        const slots = one ? await schedules.history(one.name, flags) : [];
        if (found.some(({ problem }) => problem)) process.exitCode = EXIT.misuse;
        if (flags.json) return printJson(one ? { ...one, slots } : found);
        const format = await loadFormat();
        print(one ? detail(one, slots, format) : overview(found, format));
        for (const warning of warnings(found, format)) tell(warning);
      }),
    );

  for (const [action, description] of [
    ["pause", "stop a schedule's slots from running"],
    ["resume", "go on from the next slot; those of the pause are skipped"],
  ] as const) {
    command(`${action} <name>`, description).action((name: string, flags: Flags) =>
      withRuntime(async ({ schedules }) => {
        const changed = await schedules[action](name);
        return flags.json ? printJson(changed) : print(overview([changed], await loadFormat()));
      }),
    );
  }

  command("run <name>", "make an extra run now")
    .option("--detach", "leave the run to a worker")
    .action((name: string, flags: Flags & { detach?: boolean }) =>
      withRuntime(async (runtime) => {
        const { runId } = await runtime.schedules.runNow(name);
        if (!flags.detach) return attend(runtime, () => runtime.waitFor(runId), flags.json);
        printQueued(runId, flags.json);
      }),
    );

  command("backfill <name>", "have a worker run the past slots that have had no run")
    .requiredOption("--from <date>", "the first day or time, in the schedule's zone, such as 2027-01-04")
    .option("--to <date>", "the last day or time (default: now)")
    .option("--dry-run", "only list the slots")
    .action((name: string, flags: Flags & { from: string; to?: string; dryRun?: boolean }) =>
      withRuntime(async ({ schedules }) => {
        const slots = await schedules.backfill(name, flags);
        if (flags.json) return printJson({ slots });
        if (slots.length === 0) return print("That range has no slot that lacks a run.");
        const [format, owner] = await Promise.all([loadFormat(), schedules.get(name)]);
        const heading = flags.dryRun ? "These slots would run:" : "A worker will run these slots:";
        print([heading, ...slots.map((time) => `  ${format(time, owner)}`)].join("\n"));
      }),
    );
}

async function loadFormat(): Promise<Format> {
  const { formatSlot } = await import("../../schedule/timetable.js");
  return (time, { definition }) => formatSlot(time, definition?.timezone ?? "UTC") + (definition ? "" : " UTC");
}

const inWords = ({ words, definition }: Schedule): string => (definition ? `${words} (${definition.timezone})` : "-");

function nextTimes(schedule: Schedule, format: Format): string[] {
  if (schedule.paused) return ["paused"];
  return schedule.definition ? schedule.next.map((time) => format(time, schedule)) : ["broken"];
}

function overview(schedules: readonly Schedule[], format: Format): string {
  if (schedules.length === 0) return "There are no schedules. Add one to index/schedules.yaml.";
  const rows = schedules.map((each) => [
    each.name,
    each.definition?.skill ?? "-",
    inWords(each),
    nextTimes(each, format)[0] ?? "-",
    each.last ? `${each.last.status}, ${format(each.last.time, each)}` : "-",
  ]);
  return table([["NAME", "SKILL", "WHEN", "NEXT", "LAST"], ...rows]);
}

function detail(schedule: Schedule, slots: readonly Slot[], format: Format): string {
  const { name, definition } = schedule;
  const facts = table([
    ["Schedule", name],
    ["Skill", definition?.skill ?? "-"],
    ["When", inWords(schedule)],
    ["Next", nextTimes(schedule, format).join(", ")],
    ["Missed", definition?.missed ?? "-"],
    ["Overlap", definition?.overlap ?? "-"],
    ["Notifies", definition?.notify.join(", ") || "nobody"],
  ]);
  const rows = slots.map(({ time, status, origin, runId, pruned, reason }) => [
    format(time, schedule),
    status,
    origin,
    runId ? runId + (pruned ? " (pruned)" : "") : (reason ?? ""),
  ]);
  return rows.length > 0 ? `${facts}\n\n${table([["SLOT", "STATUS", "FROM", "RUN OR REASON"], ...rows])}` : facts;
}

function warnings(schedules: readonly Schedule[], format: Format): string[] {
  const problems = schedules.flatMap(({ name, problem }) => (problem ? [`Problem with ${name}: ${problem}`] : []));
  const sound = schedules.filter(({ definition }) => definition);
  const late = sound.find(({ overdue }) => overdue);
  const unseen = sound.find(({ started }) => !started);
  const advice = "Is `skillwright worker` running?";
  if (late?.overdue) return [...problems, `${late.name} was due at ${format(late.overdue, late)}. ${advice}`];
  return unseen ? [...problems, `No worker has read ${unseen.name} yet. ${advice}`] : problems;
}
