import type { Command } from "commander";
import type { DraftOptions, Lesson } from "../../../experience/types.js";
import { type Flags, show, signed, subcommand } from "../../subcommand.js";

export function lessonLines({ id, skill, step, tenant, shared, status, audience, text, note, runs }: Lesson): string[] {
  const whose = shared ? "every tenant" : tenant && `tenant ${tenant}`;
  const facts = [status, audience === "maintainer" && "advice for the maintainer", whose].filter(Boolean).join(", ");
  return [
    `Lesson ${id} for ${skill}${step ? ` ${step}` : ""} (${facts})`,
    `  ${text}`,
    `  ${note} Runs: ${runs.join(", ")}`,
  ];
}

const one = (lesson: Lesson): string => lessonLines(lesson).join("\n");
const many = (none: string) => (lessons: readonly Lesson[]) => lessons.map(one).join("\n\n") || none;

export function addLessonCommands(program: Command): void {
  const lessons = program.command("lessons").description("list, add, accept and withdraw what skills have learnt");

  subcommand(lessons, "list [skill]", "list the active and proposed lessons", true)
    .option("--tenant <name>")
    .option("--all", "include the withdrawn ones")
    .action(async (skill: string | undefined, flags: Flags & { all?: boolean }) => {
      await show(
        flags,
        async (runtime) => {
          const found = await runtime.listLessons({ skill, tenant: flags.tenant });
          // A mistyped subcommand arrives here as a skill's name.
          if (skill && found.length === 0) await runtime.listRollouts(skill);
          return found.filter(({ status }) => flags.all || status !== "withdrawn");
        },
        many("No lessons."),
      );
    });

  signed(subcommand(lessons, "add <text>", "add a lesson in your own words"))
    .requiredOption("--run <ids...>", "the runs that show the need for it; they give its skill and tenant")
    .option("--step <name>", "the step that it is for (default: every decision and agent step)")
    .action(async (text: string, flags: Flags & { run: string[]; step?: string }) => {
      await show(flags, (runtime) => runtime.addLesson({ text, runs: flags.run, step: flags.step, by: flags.by }), one);
    });

  for (const [name, method, description] of [
    ["accept", "acceptLesson", "make a proposed or withdrawn lesson active"],
    ["withdraw", "withdrawLesson", "keep a lesson out of later runs"],
    ["promote", "promoteLesson", "give an active lesson to every tenant"],
  ] as const) {
    signed(subcommand(lessons, `${name} <id>`, description)).action(async (id: string, flags: Flags) => {
      await show(flags, (runtime) => runtime[method](id, { by: flags.by }), one);
    });
  }

  subcommand(lessons, "learn [skill]", "derive lessons from recent runs, as a worker does hourly")
    .option("--tenant <name>")
    .action(async (skill: string | undefined, flags: Flags) => {
      await show(flags, (runtime) => runtime.learnLessons({ skill, tenant: flags.tenant }), many("Nothing new."));
    });

  subcommand(lessons, "draft <skill>", "have a model word a lesson from the corrections, and try it on them")
    .option("--tenant <name>", "whose corrections (default: those of runs with no tenant)")
    .option("--model <name>", "the model that drafts")
    .option("--with-evidence", "show it the cases' evidence too; only a person can then accept the draft")
    .action(async (skill: string, flags: Flags & Omit<DraftOptions, "skill">) => {
      const none = "No lesson was drafted: there are no corrections, or the model saw no method in them.";
      await show(flags, (runtime) => runtime.draftLessons({ ...flags, skill }), many(none));
    });
}
