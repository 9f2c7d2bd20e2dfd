import { Mastra } from "@mastra/core/mastra";
import { createStep, createWorkflow } from "@mastra/core/workflows";
import { z } from "zod";
import { Input, STEPS, work } from "./work.js";

export async function open(store) {
  const storage = store.startsWith("postgres")
    ? new (await import("@mastra/pg")).PostgresStore({ id: "bench", connectionString: store })
    : new (await import("@mastra/libsql")).LibSQLStore({ id: "bench", url: `file:${store}` });
  // `work` checks each output already, and no contender should pay for that twice.
  const schemas = { inputSchema: z.any(), outputSchema: z.any() };
  const steps = STEPS.map((id) =>
    createStep({ id, ...schemas, execute: async ({ inputData }) => work(id, inputData) }),
  );
  const empty = createWorkflow({ id: "five", ...schemas, inputSchema: Input });
  const five = steps.reduce((workflow, step) => workflow.then(step), empty).commit();
  const mastra = new Mastra({ workflows: { five }, storage, logger: false });
  const run = async (inputData) => (await (await mastra.getWorkflow("five").createRun()).start({ inputData })).result;
  return { run, close: () => storage.close() };
}
