import type { CallToolResult, ServerContext, Tool } from "@modelcontextprotocol/server";
import { z } from "zod";
import type { CatalogEntry } from "../../core/catalog.js";
import { SkillError } from "../../core/errors.js";
import { type JsonSchema, parseOrThrow, toJsonSchema } from "../../core/schema.js";
import type { SkillDescription } from "../../engine/describe.js";
import type { RunReport } from "../../engine/report.js";
import { createShortlister, type Shortlister } from "../../routing/shortlister.js";
import type { Gateway } from "../callers.js";
import { requireFile } from "../files.js";
import { objectOf, placedAt, RESULT, resultWith } from "../schemas.js";
import { attended, ownRun, structured, toToolResult } from "./calls.js";

const MOST_FOUND = 8;
const FILE_PAGE_CHARACTERS = 50_000;

export interface OfferedTool {
  definition: Tool;
  /** A tool that drives a run gives its report. */
  call(args: unknown, ctx: ServerContext): Promise<CallToolResult | { report: RunReport }>;
}

function toolOf<Args>(
  head: { name: string; description: string; output?: JsonSchema; readOnly?: boolean },
  input: z.ZodType<Args>,
  call: (args: Args, ctx: ServerContext) => ReturnType<OfferedTool["call"]>,
): OfferedTool {
  const { name, description, output: outputSchema, readOnly: readOnlyHint } = head;
  const definition = {
    name,
    description,
    inputSchema: toJsonSchema(input),
    outputSchema,
    annotations: { readOnlyHint },
  };
  return {
    definition: definition as Tool,
    call: (args, ctx) => call(parseOrThrow(input, args, "invalid_request", `Invalid arguments for ${name}`), ctx),
  };
}

async function run(gateway: Gateway, ctx: ServerContext, name: string, input: unknown): Promise<{ report: RunReport }> {
  const { runId } = await gateway.runtime.startSkill(name, gateway.contextFor("mcp", { input }));
  return { report: await attended(gateway, ctx, runId, () => gateway.runtime.waitFor(runId)) };
}

export function skillTool(gateway: Gateway, { name, notFor }: CatalogEntry, skill: SkillDescription): OfferedTool {
  // A tool's arguments are an object, so any other input goes under `input`.
  const isObject = skill.input.type === "object";
  const definition = {
    name,
    description: skill.description + (notFor.length > 0 ? ` Not for: ${notFor.join("; ")}.` : ""),
    inputSchema: isObject ? skill.input : objectOf({ input: placedAt("#/properties/input", skill.input) }),
    outputSchema: skill.output ? resultWith(placedAt("#/else/properties/artifacts", skill.output)) : RESULT,
  };
  return {
    definition: definition as Tool,
    call: (args, ctx) => run(gateway, ctx, name, isObject ? args : (args as { input?: unknown }).input),
  };
}

/** For a catalogue that would crowd the client's context. */
export function searchTools(gateway: Gateway, entries: readonly CatalogEntry[]): OfferedTool[] {
  let shortlister: Shortlister | undefined;
  const describe = async ({ name }: { name: string }): Promise<object> => {
    const notFor = entries.find((entry) => entry.name === name)?.notFor;
    return gateway.runtime.describeSkill(name).then(
      ({ description, input, output }) => ({ name, description, notFor, input, output }),
      (error) => ({ name, problem: error instanceof SkillError ? error.message : "It cannot be loaded." }),
    );
  };
  const search = `Search ${entries.length} skills for those that fit a task. Gives their input schemas, for run_skill.`;
  return [
    toolOf(
      { name: "search_skills", description: search, readOnly: true },
      z.strictObject({ query: z.string().min(1).max(2000).describe("The task in a few words, or a skill's name.") }),
      async ({ query }) => {
        shortlister ??= createShortlister(entries);
        const named = entries.filter(({ name }) => name === query);
        const found = named.length > 0 ? named : shortlister.shortlist(query, MOST_FOUND);
        return structured({ skills: await Promise.all(found.map(describe)) });
      },
    ),
    toolOf(
      { name: "run_skill", description: "Run a skill that search_skills found.", output: RESULT },
      z.strictObject({ name: z.string(), input: z.unknown().default({}).describe("Fits the skill's input schema.") }),
      async ({ name, input }, ctx) => {
        if (entries.some((entry) => entry.name === name)) return run(gateway, ctx, name, input);
        throw new SkillError("unknown_skill", `No skill named "${name}" is offered. Find one with search_skills.`);
      },
    ),
  ];
}

export function runTools(gateway: Gateway): OfferedTool[] {
  const { runtime } = gateway;
  const runId = z.string();
  return [
    toolOf(
      { name: "answer_question", description: "Give the user's answer to a run that waits for one.", output: RESULT },
      z.strictObject({
        runId,
        value: z.unknown().nonoptional().describe("The answer. It must fit the question's schema."),
        question: z.string().optional().describe("The question's id."),
      }),
      async ({ runId, value, question }, ctx) => {
        await ownRun(gateway, runId);
        return {
          report: await attended(gateway, ctx, runId, () => runtime.answer(runId, value, { question, by: "mcp" })),
        };
      },
    ),
    toolOf(
      { name: "get_run", description: "Read how an earlier run stands now.", output: RESULT, readOnly: true },
      z.strictObject({ runId }),
      async ({ runId }) => toToolResult(await ownRun(gateway, runId)),
    ),
    toolOf(
      { name: "read_run_file", description: "Read one of a run's `files`, such as a report, as text.", readOnly: true },
      z.strictObject({ runId, name: z.string(), offset: z.int().min(0).default(0) }),
      async ({ runId, name, offset }) => {
        await ownRun(gateway, runId);
        const text = new TextDecoder().decode(await requireFile(runtime, runId, name));
        const end = offset + FILE_PAGE_CHARACTERS;
        return structured({ text: text.slice(offset, end), nextOffset: end < text.length ? end : undefined });
      },
    ),
  ];
}
