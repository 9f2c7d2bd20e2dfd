import { projectCatalog } from "../../catalog/project.js";
import {
  checkChannels,
  checkSources,
  readTasks,
  type SourceCheck,
  type TaskOptions,
  type TaskSet,
} from "../../connectors/index.js";
import { Secrets } from "../../core/secrets.js";
import { createRuntime } from "../../runtime.js";
import type { Schedule } from "../../schedule/types.js";
import { defaultStore } from "../../store/open.js";
import { examine, type Finding, type Verdict } from "./finding.js";
import { checkModel } from "./model.js";
import { findStore } from "./store.js";

export interface Diagnosis {
  /** False if anything that is set up is broken. */
  ok: boolean;
  findings: Finding[];
  /** How the file was understood. */
  file?: Omit<TaskSet, "tasks"> & { tasks: number };
}

/** Checks a project's set-up. It sends no message, generates nothing and changes nothing. */
export async function diagnose(projectDir: string, path?: string, options?: TaskOptions): Promise<Diagnosis> {
  let file: Diagnosis["file"];
  const checkFile = async (): Promise<Verdict[]> => {
    if (path === undefined) return [];
    const { tasks, ...found } = await readTasks(path, options);
    file = { ...found, tasks: tasks.length };
    const isDoubtful =
      tasks.length === 0 || found.notes.some(({ kind }) => ["partial", "unknown_status"].includes(kind));
    return [
      { name: found.source.name, status: isDoubtful ? "warning" : "ok", message: `Tasks read: ${tasks.length}.` },
    ];
  };
  const found = await Promise.all([
    examine("model", checkModel),
    examine("skills", () => checkSkills(projectDir)),
    checkStoreAndSchedules(projectDir),
    examine("sources", async () => verdictsOf(await checkSources({ projectDir }), "sources")),
    examine("channels", async () => verdictsOf(await checkChannels({ projectDir }), "channels")),
    examine("file", checkFile),
  ]);
  const secrets = new Secrets().addEnvironment(process.env);
  const findings = found.flat().map((each) => ({ ...each, message: secrets.hideInMessage(each.message) }));
  return { ok: findings.every(({ status }) => status !== "error"), findings, file };
}

const none = (file: string): Verdict[] => [
  { status: "ok", message: `None are set up. They go in index/${file}.yaml.` },
];

function verdictsOf(checks: readonly SourceCheck[], file: string): Verdict[] {
  if (checks.length === 0) return none(file);
  return checks.map(({ name, ok, message }) => ({ name, status: ok ? "ok" : "error", message }));
}

async function checkSkills(projectDir: string): Promise<Verdict[]> {
  const catalog = await projectCatalog(projectDir);
  const [entries, problems] = [await catalog.entries(), await catalog.problems()];
  const own = entries.filter(({ bundled }) => !bundled);
  // The index can be right about a skill whose imports are gone.
  const loads = await Promise.all(
    own
      .filter(({ kind }) => kind === "class")
      .map(({ name }) => examine("skills", () => catalog.load(name).then(() => []))),
  );
  return [
    { status: "ok", message: `Found ${own.length} of the project's and ${entries.length - own.length} bundled.` },
    ...problems.map(({ level, path, message }) => ({
      status: level,
      message: message.includes(path) || path.endsWith("skills.yaml") ? message : `${path}: ${message}`,
    })),
    ...loads.flat(),
  ];
}

async function checkStoreAndSchedules(projectDir: string): Promise<Finding[]> {
  const location = defaultStore(projectDir);
  // The model has a check of its own, and its settings must not fail these.
  const model = { nameFor: () => "none", generate: () => Promise.reject(new Error("A check generates nothing.")) };
  const runtimes = [createRuntime({ projectDir, model, store: ":memory:" })];
  const store = await examine("store", async () => {
    const { label, exists } = await findStore(location);
    if (!exists) return { status: "ok", message: `${label} will be set up by the first run.` };
    const runtime = createRuntime({ projectDir, model, store: location });
    await runtime.listRuns({ limit: 1 });
    runtimes.push(runtime);
    return { status: "ok", message: `${label} can be read.` };
  });
  const schedules = await examine("schedules", async () => {
    const listed = (await runtimes.at(-1)?.schedules.list()) ?? [];
    return listed.length > 0 ? listed.map(verdictOfSchedule) : none("schedules");
  });
  await Promise.all(runtimes.map((runtime) => runtime.close()));
  return [...store, ...schedules];
}

function verdictOfSchedule({ name, problem, paused, started, overdue, next }: Schedule): Verdict {
  const advice = "Start `skillwright worker`.";
  if (problem) return { name, status: "error", message: problem };
  if (paused) return { name, status: "warning", message: "It is paused." };
  if (overdue) return { name, status: "error", message: `Nothing ran its slot of ${overdue.toISOString()}. ${advice}` };
  if (!started) return { name, status: "warning", message: `No worker has seen it yet. ${advice}` };
  return { name, status: "ok", message: `Its next slot is ${next[0]?.toISOString() ?? "never"}.` };
}
