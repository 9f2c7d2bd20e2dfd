import type { z } from "zod";
import { type JsonSchema, toJsonSchema } from "../../core/schema.js";
import { type Gateway, RunRequest } from "../callers.js";
import { ERROR, objectOf, placedAt, RESULT, resultWith, TEXT } from "../schemas.js";
import { packageVersion } from "../version.js";
import * as requests from "./requests.js";

interface Operation {
  id: string;
  summary: string;
  query?: z.ZodType;
  headers?: string[];
  body?: JsonSchema;
  /** A JSON schema, or the media type of a reply that isn't JSON. */
  reply: JsonSchema | string;
}

const ref = (name: string): { $ref: string } => ({ $ref: `#/components/schemas/${name}` });
const asJson = (schema: JsonSchema): object => ({ "application/json": { schema } });
const listOf = (items: JsonSchema): JsonSchema => ({ type: "array", items });
const OBJECT = { type: "object" } as const;
const TIME = { type: "string", format: "date-time" } as const;
const RUN_HEAD = { skill: TEXT, version: TEXT, tenant: TEXT, parentId: TEXT, createdAt: TIME, finishedAt: TIME };
const {
  artifacts: _artifacts,
  risks: _risks,
  error: _error,
  ...RUN_STATE
} = RESULT.properties as Record<string, JsonSchema>;

const runOperation = (id: string, summary: string, input: JsonSchema, reply: JsonSchema): Operation => ({
  id,
  summary,
  query: requests.WaitQuery,
  headers: ["Idempotency-Key"],
  body: { ...toJsonSchema(RunRequest), properties: { ...toJsonSchema(RunRequest).properties, input } },
  reply,
});

const OPERATIONS: Record<string, Operation> = {
  "get /skills": {
    id: "listSkills",
    summary: "List the skills.",
    query: requests.SkillsQuery,
    reply: objectOf({ skills: listOf(objectOf({ name: TEXT, version: TEXT, description: TEXT, category: TEXT })) }),
  },
  "get /skills/{name}": {
    id: "describeSkill",
    summary: "Read a skill's schemas and steps.",
    query: requests.SkillQuery,
    reply: objectOf({ name: TEXT, version: TEXT, input: OBJECT, output: OBJECT, steps: listOf(OBJECT) }),
  },
  "post /skills/{name}/runs": runOperation("runSkill", "Run any skill.", {}, ref("Result")),
  "post /route": {
    id: "routeSkill",
    summary: "Choose the skill for a request. Nothing is run.",
    body: toJsonSchema(requests.RouteRequest),
    reply: OBJECT,
  },
  "get /runs": {
    id: "listRuns",
    summary: "List runs, newest first.",
    query: requests.RunsQuery,
    reply: objectOf({ runs: listOf(objectOf({ ...RUN_STATE, ...RUN_HEAD })), next: TEXT }, "runs"),
  },
  "get /runs/{id}": {
    id: "getRun",
    summary: "Read a run's execution report.",
    query: requests.ReportQuery,
    reply: {
      allOf: [ref("Result"), objectOf({ ...RUN_HEAD, input: {}, steps: listOf(OBJECT), files: listOf(OBJECT) })],
    },
  },
  "get /runs/{id}/events": {
    id: "followRun",
    summary: "Follow a run: `step` and `status` events, then one `result`.",
    headers: ["Last-Event-ID"],
    reply: "text/event-stream",
  },
  "get /runs/{id}/files/{name}": { id: "readFile", summary: "Read a file that the run attached.", reply: "*/*" },
  "post /runs/{id}/answer": {
    id: "answer",
    summary: "Answer the run's question.",
    query: requests.WaitQuery,
    body: toJsonSchema(requests.AnswerRequest),
    reply: ref("Result"),
  },
  "post /runs/{id}/retry": {
    id: "retry",
    summary: "Continue a failed run from the step that failed.",
    query: requests.WaitQuery,
    reply: ref("Result"),
  },
  "post /runs/{id}/cancel": { id: "cancel", summary: "Cancel a run and its children.", reply: ref("Result") },
};

/** OpenAPI 3.1, with a typed path for each skill. This loads every skill's code. */
export async function openApiDocument({ runtime }: Gateway, url: string): Promise<object> {
  const operations = { ...OPERATIONS };
  const schemas: Record<string, JsonSchema> = { Result: RESULT, Failure: objectOf({ error: ERROR }, "error") };
  const define = (name: string, schema: JsonSchema): JsonSchema => {
    schemas[name] = placedAt(ref(name).$ref, schema);
    return ref(name);
  };
  for (const { name, description } of await runtime.listSkills()) {
    // One skill that doesn't load must not cost the others their document. Reading or running it says why.
    const skill = await runtime.describeSkill(name).catch(() => undefined);
    const id = name.replace(/[^\w-]/gu, (letter) => `.${letter.codePointAt(0)?.toString(16)}.`);
    const input = skill ? define(`${id}.input`, skill.input) : {};
    const reply = skill?.output ? resultWith(define(`${id}.output`, skill.output)) : ref("Result");
    operations[`post /skills/${encodeURIComponent(name)}/runs`] = runOperation(`run_${id}`, description, input, reply);
  }

  const paths: Record<string, object> = {};
  for (const [route, operation] of Object.entries(operations)) {
    const [method = "", path = ""] = route.split(" ");
    paths[path] = { [method]: describe(path, operation) };
  }
  return {
    openapi: "3.1.0",
    info: { title: "Skillwright", version: packageVersion() },
    servers: [{ url }],
    security: [{ token: [] }],
    paths,
    components: { schemas, securitySchemes: { token: { type: "http", scheme: "bearer" } } },
  };
}

function describe(path: string, { id, summary, query, headers = [], body, reply }: Operation): object {
  const inPath = path.match(/(?<=\{)\w+/g) ?? [];
  const inQuery = Object.entries((query && toJsonSchema(query, "output").properties) ?? {});
  const started = objectOf({ runId: TEXT, created: { type: "boolean" } }, "runId");
  return {
    operationId: id,
    summary,
    parameters: [
      ...inPath.map((name) => ({ name, in: "path", required: true, schema: TEXT })),
      ...inQuery.map(([name, schema]) => ({ name, in: "query", schema })),
      ...headers.map((name) => ({ name, in: "header", schema: TEXT })),
    ],
    requestBody: body && { required: true, content: asJson(body) },
    responses: {
      200: { description: "Done.", content: typeof reply === "string" ? { [reply]: {} } : asJson(reply) },
      202: query === requests.WaitQuery ? { description: "Left to a worker.", content: asJson(started) } : undefined,
      default: { description: "Refused.", content: asJson(ref("Failure")) },
    },
  };
}
