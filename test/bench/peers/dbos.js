import { DBOS } from "@dbos-inc/dbos-sdk";
import { Input, STEPS, work } from "./work.js";

export async function open(store) {
  async function five(input) {
    let value = Input.parse(input);
    for (const name of STEPS) value = await DBOS.runStep(async () => work(name, value), { name });
    return value;
  }
  const run = DBOS.registerWorkflow(five);
  DBOS.setConfig({ name: "bench", systemDatabaseUrl: store, enableOTLP: false, logLevel: "error" });
  await DBOS.launch();
  return { run, close: () => DBOS.shutdown() };
}
