import { expect, test } from "vitest";
import { eventually, startNode, tracedProject } from "../support/processes.js";
import { CLI } from "../support/project.js";

test("serve prints a link on loopback, works on queued runs, and finishes a call when it is stopped", async () => {
  const { dir, calls } = tracedProject();
  const server = startNode(dir, [CLI, "serve", "--port", "0"]);
  await eventually(() => expect(server.stdout).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?token=[\w-]{32}\n$/));
  const { origin, port, searchParams } = new URL(server.stdout);
  const headers = { authorization: `Bearer ${searchParams.get("token")}` };
  const run = (query, input) =>
    fetch(`${origin}/api/skills/traced/runs${query}`, { method: "POST", headers, body: JSON.stringify({ input }) });

  expect((await fetch(`${origin}/api/skills`)).status).toBe(401);
  expect((await run("", "x".repeat(5 * 2 ** 20))).status).toBe(413);
  const { runId } = await (await run("?wait=false", {})).json();
  expect(await (await fetch(`${origin}/api/runs/${runId}/events`, { headers })).text()).toContain('"status":"success"');

  const second = startNode(dir, [CLI, "serve", "--port", port]);
  expect([await second.exited, second.stderr]).toEqual([2, expect.stringContaining("another --port")]);

  const slow = run("", { waitMs: 200 });
  await eventually(() => expect(calls().length).toBeGreaterThan(5));
  server.child.kill("SIGTERM");
  expect((await (await slow).json()).status).toBe("success");
  expect(await server.exited).toBe(0);
});
