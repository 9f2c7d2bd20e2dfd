import { z } from "zod";
import { type Exception, SEVERITIES } from "./exceptions.js";
import type { Figures, WeekFigures } from "./figures.js";

const LANGUAGE_NAMES = { en: "English", zh: "Simplified Chinese" };

export const analysisSchema = z.object({
  summary: z.string().max(600),
  grades: z.array(z.object({ ticket: z.string(), severity: z.enum(SEVERITIES), note: z.string().max(300) })).max(40),
});

export type Analysis = z.output<typeof analysisSchema>;

/** With no words of the model's, the report keeps the rules' grades and says so. */
export const RULES_ONLY: Analysis = { summary: "", grades: [] };

export const criteriaIn = (language: keyof typeof LANGUAGE_NAMES): string => `\
The evidence is a team's week: its figures, and the tasks that rules picked out as needing attention.
Grade each task once, by its "ticket".
high: a manager should act now, because it is urgent, or its title points to harm to customers, money, data or security.
medium: it should be taken up this week.
low: it can wait.
For each, write a note of at most 20 words: why it matters, or the next step. Don't repeat its title or its days.
Then write a summary of at most two sentences on what matters most. Don't recite the figures.
Write plain ${LANGUAGE_NAMES[language]}, with no markup or links. Judge the work, never the people.
Use no number, date, ticket or cause that the evidence lacks, and do no arithmetic: text that does is discarded.`;

/** Cuts by bytes, since no token is shorter than one. That bounds the prompt in any script. */
function cut(text: string, bytes: number): string {
  const plain = text.slice(0, 400).replace(/[\p{Cc}"\\<>]/gu, " ");
  return plain.slice(0, new TextEncoder().encodeInto(plain, new Uint8Array(bytes)).read);
}

export const ticketOf = ({ task }: Exception): string => cut(task.id, 24);

export type Evidence = ReturnType<typeof evidenceOf>;

/** All that the model sees: a few figures, and the bounded list that the report shows. People's names stay out. */
export function evidenceOf({ totals, trend, shown, coverage }: Figures) {
  const flow = ({ created, completed, cancelled, backlog, medianDays }: Omit<WeekFigures, "week" | "firstDay">) => ({
    created: coverage.knowsCreated ? created : null,
    completed: coverage.knowsCompleted ? completed : null,
    cancelled,
    backlog,
    medianDays,
  });
  const { backlogChange, attention, blocked, overdue, urgentUnassigned, stale, dueNext } = totals;
  return {
    thisWeek: { ...flow(totals), backlogChange, attention, blocked, overdue, urgentUnassigned, stale, dueNext },
    weekBefore: flow(trend.at(-2) as WeekFigures),
    tasks: shown.attention.map((exception) => {
      const { task, reasons, ageDays, overdueDays, idleDays } = exception;
      const facts = {
        priority: task.priority ?? null,
        assigned: Boolean(task.assignee),
        ageDays,
        overdueDays,
        idleDays,
      };
      return { ticket: ticketOf(exception), title: cut(task.title, 110), reasons, ...facts };
    }),
  };
}
