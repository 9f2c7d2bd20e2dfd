// fetch_task_records from a local server with GitHub's paging, beside a loop that only fetches and parses the same pages.
import { fork } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { fileURLToPath } from "node:url";
import { createRuntime } from "skillwright";
import { FetchTaskRecords } from "skillwright/skills";

const issue = (number) => ({
  id: number,
  number,
  title: `Task ${number}`,
  body: "Steps to reproduce. ".repeat(200),
  state: number % 3 ? "closed" : "open",
  assignees: [{ login: `dev-${number % 40}` }],
  labels: [{ name: "bug" }],
  html_url: `https://github.example/acme/app/issues/${number}`,
  created_at: new Date(1.7e12 + number * 6e5).toISOString(),
  updated_at: new Date(1.71e12 + number * 6e5).toISOString(),
});

// The repository's name is its number of issues.
function serve(request, response) {
  const url = new URL(request.url, `http://${request.headers.host}`);
  const after = Number(url.searchParams.get("after"));
  url.searchParams.set("after", after + 100);
  if (after + 100 < url.pathname.split("/")[3]) response.setHeader("link", `<${url}>; rel="next"`);
  response.end(JSON.stringify(Array.from({ length: 100 }, (_, index) => issue(after + index + 1))));
}

async function time(work) {
  const began = performance.now();
  await work();
  return Math.round(performance.now() - began);
}

if (process.send) {
  const server = createServer(serve).listen(0, "127.0.0.1", () => process.send(server.address().port));
  process.on("disconnect", () => process.exit());
} else {
  const server = fork(fileURLToPath(import.meta.url));
  const url = `http://127.0.0.1:${(await once(server, "message"))[0]}`;
  const runtime = createRuntime({ skills: [FetchTaskRecords], store: ":memory:" });
  for (const count of [100, 10_000, 100_000]) {
    const floor = await time(async () => {
      for (let after = 0; after < count; after += 100)
        await (await fetch(`${url}/repos/acme/${count}/issues?after=${after}`)).json();
    });
    const services = { sources: { app: { type: "github", url, repo: `acme/${count}`, token: "bench-token-0000" } } };
    const whole = await time(async () => {
      const result = await runtime.runSkill("fetch_task_records", { input: { source: "live:app" }, services });
      if (result.artifacts.tasks?.length !== count) throw new Error(result.error?.message ?? "Tasks are missing.");
    });
    const peak = Math.round(process.resourceUsage().maxRSS / 1024);
    console.log(`${count} issues: ${whole} ms; fetching and parsing alone ${floor} ms; peak ${peak} MB`);
  }
  await runtime.close();
  server.disconnect();
}
