import { expect, test } from "vitest";
import { cli, tempProject } from "../support/project.js";

test("it gives a file's records, its mapping, and a risk for what it didn't understand", async () => {
  const dir = tempProject({ "tasks.csv": "Key,Summary,Status,Description\nA-1,T,Done,Why\nA-2,U,Frobbed,\n" });
  const { stdout } = await cli(dir, ["run", "fetch_task_records", "--source", "tasks.csv", "--descriptions", "--json"]);
  const { artifacts, risks } = JSON.parse(stdout);
  expect(artifacts.tasks).toEqual([
    { id: "A-1", title: "T", status: "Done", state: "done", description: "Why" },
    { id: "A-2", title: "U", status: "Frobbed", state: "unknown" },
  ]);
  expect(artifacts.mapping.columns).toEqual({
    id: ["Key"],
    title: ["Summary"],
    status: ["Status"],
    description: ["Description"],
  });
  expect(risks).toMatchObject([
    { code: "source_unknown_status", message: expect.stringMatching(/Frobbed.*`statuses`/) },
  ]);
});
