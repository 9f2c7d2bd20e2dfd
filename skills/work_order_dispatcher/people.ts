import { Info } from "luxon";
import { SkillError, type StepContext } from "skillwright";
import { isTotalsRow, placeOf, readTable, readYaml } from "skillwright/connectors";
import type { Roster } from "./availability.js";
import { parseLeave, parseShifts } from "./roster-text.js";
import { type Input, MOST_PEOPLE } from "./schemas.js";

export interface Person extends Roster {
  name: string;
  /** How else the tracker may show them. */
  aliases: string[];
  /** In lower case. */
  skills: string[];
  capacity: number;
  /** Work that the orders' source doesn't show. */
  heldElsewhere: number;
}

const NAMES = {
  name: "name person fullname assignee technician employee 姓名 人员 名字",
  aliases: "aliases alias id login username email 别名 账号 邮箱",
  skills: "skills skill skillset trades qualifications 技能 工种",
  capacity: "capacity maxorders maxload maxopen limit 容量 上限 最大工单数",
  held: "held load currentload workload 当前负载 已有工单",
  shifts: "shifts shift hours workinghours schedule 班次 排班 工作时间",
  timezone: "timezone tz zone 时区",
  leave: "leave leaves vacation holiday holidays timeoff pto absences 休假 请假",
};
type Field = keyof typeof NAMES;
const FIELD_BY_NAME = new Map(
  Object.entries(NAMES).flatMap(([field, names]) => names.split(" ").map((name) => [name, field as Field])),
);

export const fold = (text: string): string => text.normalize("NFKC").trim().toLowerCase();
const fieldOf = (column: string): Field | undefined => FIELD_BY_NAME.get(fold(column).replace(/[^\p{L}]/gu, ""));

interface Entry {
  fields: [column: string, value: unknown][];
  place: string;
}

type Context = Pick<StepContext, "resolvePath" | "addRisk" | "run"> & { input: Input };

export async function readPeople({ input, run, resolvePath, addRisk }: Context): Promise<Person[]> {
  const { people } = input;
  const entries =
    typeof people === "string"
      ? await readEntries(resolvePath(people))
      : people.map((record, index) => ({ fields: Object.entries(record), place: `people[${index}]` }));
  if (entries.length === 0 || entries.length > MOST_PEOPLE) {
    throw invalid(typeof people === "string" ? people : "people", `it must exist and list 1 to ${MOST_PEOPLE} people`);
  }
  const ignored = new Set(
    entries.flatMap(({ fields }) => fields.flatMap(([column]) => (fieldOf(column) || column === "" ? [] : column))),
  );
  if (ignored.size > 0) {
    const message = `These fields of the people were not used: ${[...ignored].slice(0, 20).join(", ")}. Known: ${Object.keys(NAMES).join(", ")}.`;
    addRisk({ code: "fields_ignored", severity: "medium", message });
  }

  const seen = new Set<string>();
  return entries.map(({ fields, place }) => {
    try {
      const person = toPerson(fields, input.timezone ?? run.trigger.timezone);
      if (seen.size === seen.add(fold(person.name)).size) throw new Error(`${person.name} is listed twice`);
      return person;
    } catch (error) {
      throw invalid(place, (error as Error).message);
    }
  });
}

const invalid = (place: string, problem: string): SkillError =>
  new SkillError("invalid_people", `${place}: ${problem}.`);

async function readEntries(path: string): Promise<Entry[]> {
  if (!/\.(ya?ml|json)$/i.test(path)) {
    const table = await readTable(path, { knownColumns: (cells) => cells.filter(fieldOf).length });
    return table.rows
      .filter(({ cells }) => !isTotalsRow(cells))
      .map(({ line, cells }) => ({
        fields: table.header.map((column, at) => [column, cells[at]]),
        place: placeOf(table, line),
      }));
  }
  const file = await readYaml(path);
  const { people } = file.data as { people?: object };
  // A list of people, or a mapping from their names.
  const list = people ?? (file.data as object);
  return Object.entries(list).map(([key, value]) => ({
    fields: Object.entries({
      ...(!Array.isArray(list) && { name: key }),
      ...(typeof value === "object" ? value : { name: value }),
    }),
    place: `${path}, line ${file.lineOf([...(people ? ["people"] : []), key])}`,
  }));
}

/** A shift or a leave that is written as fields, as the text that it would be in a cell. */
function asText(value: unknown): string {
  if (value instanceof Date) return value.toISOString();
  if (typeof value !== "object" || value === null) return String(value ?? "");
  if (Array.isArray(value)) return value.map(asText).join("; ");
  const {
    days = [],
    day = days,
    start,
    from = start,
    end,
    to = end,
    timezone: _,
    ...rest
  } = value as Record<string, unknown>;
  if (Object.keys(rest).length > 0)
    throw new Error(`"${Object.keys(rest)[0]}" is not one of days, start, end, from, to and timezone`);
  return `${[day].flat().join(",")} ${[from, to].map(asText).filter(Boolean).join(" to ")}`;
}

function toPerson(fields: Entry["fields"], defaultZone: string | undefined): Person {
  const values = (field: Field): unknown[] =>
    fields.flatMap(([column, value]) => (fieldOf(column) === field ? value : []));
  const text = (field: Field): string =>
    values(field)
      .map(asText)
      .filter((each) => each.trim() !== "")
      .join("; ")
      .trim();
  const list = (field: Field): string[] =>
    text(field)
      .split(/[;,|、，；\n]/)
      .map(fold)
      .filter(Boolean);
  const count = (field: Field, preset = ""): number => {
    const written = fold(text(field)) || preset;
    if (/^\d+([.,]00?)?$/.test(written)) return Number.parseInt(written, 10);
    throw new Error(`${field} must be a whole number of orders${written ? `, not "${written}"` : ""}`);
  };

  const name = text("name") || asText(values("aliases")[0]).trim();
  if (!name) throw new Error("a person needs a name");
  const shifts = parseShifts(text("shifts"));
  const leave = parseLeave(text("leave"));
  const zones = new Set(
    [text("timezone"), ...values("shifts").map((shift) => (shift as { timezone?: string })?.timezone)].filter(Boolean),
  );
  const [timezone = defaultZone ?? (shifts.length + leave.length > 0 ? "" : "UTC")] = zones;
  if (zones.size > 1 || !Info.normalizeZone(timezone).isValid || timezone === "") {
    throw new Error(
      `${name} needs one timezone, such as Asia/Shanghai${timezone ? `, not "${[...zones].join(", ")}"` : ", for the shifts and leave"}`,
    );
  }
  const skills = [...new Set(list("skills"))];
  return {
    name,
    aliases: list("aliases"),
    skills,
    capacity: count("capacity"),
    heldElsewhere: count("held", "0"),
    timezone,
    shifts,
    leave,
  };
}
