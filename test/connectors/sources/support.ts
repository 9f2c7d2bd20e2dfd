import { assignTasks } from "skillwright/connectors";
import { FetchTaskRecords } from "skillwright/skills";
import { skillOf, testRuntime } from "../../support/runtime.js";

export const idIn = (type: string, number: number) => (type === "github" ? String(number) : `OPS-${number}`);

export const fetchFrom = (team, input = {}) =>
  testRuntime([FetchTaskRecords], { services: { sources: { team } } }).runSkill("fetch_task_records", {
    input: { source: "live:team", ...input },
  });

const assigning = skillOf("assigning", { assign: (step) => assignTasks(step, "live:team", step.input) });
export const assigningRuntime = (team) => testRuntime([assigning], { services: { sources: { team } } });
export const assignIn = async (team, input) =>
  (await assigningRuntime(team).runSkill("assigning", { input })).artifacts.assign;
