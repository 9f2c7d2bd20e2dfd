import type { Analysis, Evidence } from "./analysis.js";

type Metric = keyof Evidence["thisWeek"];
type Task = Evidence["tasks"][number];

/** The words that tie a number to one figure, so that a 9 elsewhere in the data doesn't excuse "9 completed". */
const METRIC_WORDS: [Metric, RegExp][] = [
  ["completed", /\b(complet|finish|ship|resolv|deliver)\w*|\b(done|closed)\b|完成|交付|解决|关闭/gi],
  ["created", /\b(created|opened|new|added|filed|raised)\b|新增|新建|创建/gi],
  ["cancelled", /\bcancell?ed\b|取消/gi],
  ["blocked", /\bblock\w*|阻塞|受阻/gi],
  ["overdue", /\b(overdue|late)\b|逾期|超期/gi],
  ["urgentUnassigned", /\b(unassigned|unowned)\b|未分配|无人负责/gi],
  ["stale", /\b(stale|stalled)\b|停滞/gi],
  ["backlog", /\b(backlog|open)\b|积压|未完成/gi],
];
const ENGLISH =
  "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split(
    " ",
  );
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");
const CHINESE = "一二三四五六七八九";

const TICKET = /\b[A-Z][A-Z\d_]*-\d+\b|#\d+/g;
const NUMBER = /\d+(?:,\d{3})*(?:\.\d+)?/g;
const CLAUSE_END = /[,;!?。、]\s*(?!\d{3}\b)|\.(?!\d)|\b(?:and|but|while|with)\b/i;
const DAYS = /^[\s-]*(days?\b|天)/i;
const SHARE = /^\s*(%|percent|times\b|倍|(hour|week|month|year)s?\b|周|个月|小时)/i;
const EARLIER = /\b(last|previous|prior|before|from|against|versus|vs)\b|上周|前一周/i;

/** What is wrong with the model's words: each number and ticket in them must be the data's. */
export function checkProse({ summary, grades }: Analysis, evidence: Evidence): string[] {
  const problems = checkText(summary, evidence);
  for (const { ticket, note } of grades) {
    const task = evidence.tasks.find((each) => each.ticket === ticket);
    problems.push(
      ...(task ? checkText(note, evidence, task) : [`it grades ${ticket.slice(0, 40)}, which is not on its list`]),
    );
  }
  return [...new Set(problems)];
}

function checkText(written: string, evidence: Evidence, subject?: Task): string[] {
  let text = written.normalize("NFKC");
  const tasks = subject ? [subject] : [];
  for (const task of evidence.tasks) {
    const ticket = task.ticket.replace(/[^\p{L}\p{N}]/gu, (sign) => `\\u{${sign.codePointAt(0)?.toString(16)}}`);
    // A short bare number is a ticket only where it is marked as one.
    const mark = /^\d{1,3}$/.test(task.ticket) ? "(?:#|(?:ticket|task|issue|任务|工单|编号) ?#?)" : "#?";
    const without = text.replace(new RegExp(`(?<![\\w-])${mark}${ticket}(?!\\w)`, "giu"), " it ");
    if (without !== text) tasks.push(task);
    text = without;
  }
  const titles = (subject ? tasks : evidence.tasks).map(({ title }) => title.normalize("NFKC")).join("\n");
  const problems = /https?:|www\./i.test(text) ? ["it holds a link"] : [];
  const inTitles = new Set(titles.match(TICKET));
  text = text.replace(TICKET, (ticket) => {
    if (!inTitles.has(ticket)) problems.push(`it names ${ticket}, which is not on its list`);
    return " it ";
  });

  const days = (tasks.length > 0 ? tasks : evidence.tasks).flatMap((task) => [
    task.ageDays,
    task.overdueDays,
    task.idleDays,
  ]);
  if (!subject) days.push(evidence.thisWeek.medianDays, evidence.weekBefore.medianDays);
  const figures = [...Object.values(evidence.thisWeek), ...Object.values(evidence.weekBefore), evidence.tasks.length];
  const quoted = titles.match(NUMBER)?.map(toNumber) ?? [];

  for (const clause of inDigits(text).split(CLAUSE_END)) {
    for (const { 0: digits, index } of clause.matchAll(NUMBER)) {
      const [before, after] = [clause.slice(0, index), clause.slice(index + digits.length)];
      // Part of a name, such as "v2" or "2FA", that a title has too.
      const word = (/[a-z]*$/i.exec(before)?.[0] ?? "") + digits + (/^[a-z%]*/i.exec(after)?.[0] ?? "");
      if (word !== digits && titles.toLowerCase().includes(word.toLowerCase())) continue;
      const metric = metricNear(before, after);
      let allowed: (number | null)[];
      if (DAYS.test(after)) allowed = days;
      else if (SHARE.test(after)) allowed = [];
      else if (metric) allowed = valuesOf(metric, evidence, EARLIER.test(clause));
      else allowed = [...(subject ? days : figures), ...quoted];
      if (!allowed.some((value) => value !== null && Math.abs(value) === toNumber(digits))) {
        problems.push(`the data doesn't bear out the ${digits} in "${clause.trim().slice(0, 80)}"`);
      }
    }
  }
  return problems;
}

const toNumber = (digits: string): number => Number(digits.replaceAll(",", ""));

function valuesOf(metric: Metric, { thisWeek, weekBefore }: Evidence, comparing: boolean): (number | null)[] {
  const earlier = comparing ? (weekBefore as Partial<typeof thisWeek>)[metric] : null;
  return [thisWeek[metric], earlier ?? null, metric === "backlog" ? thisWeek.backlogChange : null];
}

/** The figure whose word is nearest to a number, with no other number between them. */
function metricNear(before: string, after: string): Metric | undefined {
  const [ahead, behind] = [/^\D{0,30}/.exec(after)?.[0] ?? "", /\D{0,30}$/.exec(before)?.[0] ?? ""];
  const distances = METRIC_WORDS.flatMap(([metric, words]) => [
    ...[...ahead.matchAll(words)].map(({ index }) => ({ metric, distance: index })),
    ...[...behind.matchAll(words)].map(({ 0: word, index }) => ({
      metric,
      distance: behind.length - index - word.length + 0.5 - word.length / 100,
    })),
  ]);
  return distances.sort((a, b) => a.distance - b.distance)[0]?.metric;
}

/** Writes "nine" and "九项" in digits. "One" and "一" are more often articles, and are left. */
function inDigits(text: string): string {
  const english = new RegExp(
    `\\b(?:(${TENS.join("|")})(?:-(one|${ENGLISH.join("|")}))?|(${ENGLISH.join("|")}))\\b(?!-factor)`,
    "gi",
  );
  const small = (word = ""): number => ["", "one", ...ENGLISH].indexOf(word.toLowerCase());
  const digit = (sign = ""): number => (sign === "两" ? 2 : sign ? CHINESE.indexOf(sign) + 1 : 0);
  return text
    .replace(english, (_, tens, unit, alone) =>
      String(tens ? (TENS.indexOf(tens.toLowerCase()) + 2) * 10 + small(unit) : small(alone)),
    )
    .replace(/\b(a )?dozens?\b/gi, "12")
    .replace(
      /(?:([二三四五六七八九])?十([一二三四五六七八九])?|([两二三四五六七八九]))(?=[个项条件天])/g,
      (_, tens, unit, alone) => String(alone ? digit(alone) : (digit(tens) || 1) * 10 + digit(unit)),
    );
}
