import { randomUUID } from "node:crypto";
import { Annotation, END, START, StateGraph } from "@langchain/langgraph";
import { Input, STEPS, work } from "./work.js";

async function openSaver(store) {
  if (!store.startsWith("postgres")) {
    const saver = (await import("@langchain/langgraph-checkpoint-sqlite")).SqliteSaver.fromConnString(store);
    return { saver, close: () => saver.db.close() };
  }
  const saver = (await import("@langchain/langgraph-checkpoint-postgres")).PostgresSaver.fromConnString(store);
  await saver.setup();
  return { saver, close: () => saver.end() };
}

export async function open(store) {
  const { saver, close } = await openSaver(store);
  const channels = ["input", ...STEPS.map((name) => `${name}Output`)];
  const builder = new StateGraph(Annotation.Root(Object.fromEntries(channels.map((name) => [name, Annotation()]))));
  for (const [index, name] of STEPS.entries()) {
    builder.addNode(name, (state) => ({ [channels[index + 1]]: work(name, state[channels[index]]) }));
    builder.addEdge(STEPS[index - 1] ?? START, name);
  }
  const graph = builder.addEdge(STEPS.at(-1), END).compile({ checkpointer: saver });
  // "sync" commits each step before the next begins.
  const options = () => ({ configurable: { thread_id: randomUUID() }, durability: "sync" });
  return { run: async (input) => (await graph.invoke({ input: Input.parse(input) }, options())).fifthOutput, close };
}
