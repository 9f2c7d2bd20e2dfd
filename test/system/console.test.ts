import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { eventually, startNode } from "../support/processes.js";
import { CLI, ROOT, tempProject } from "../support/project.js";

const SCRIPTED_PAGE = `
import { z } from "zod";
export default class Page {
  name = "scripted_page";
  description = "Use to get a page with a script in it.";
  input = z.object({});
  procedure = ["page"];
  page() { return "<!doctype html><p>as written</p><script>document.body.textContent = 'script ran'</script>"; }
}`;

async function openConsole() {
  const dir = tempProject({
    "data/tasks.csv": readFileSync(join(ROOT, "skills/weekly_report_generator/sample.csv")),
    "skills/scripted_page/skill.js": SCRIPTED_PAGE,
  });
  const server = startNode(dir, [CLI, "serve", "--port", "0", "--allow", "data"]);
  await eventually(() => expect(server.stdout).toContain("token="));
  const browser = await chromium.launch({
    executablePath: execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
    args: ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(90_000);
  await page.goto(server.stdout.trim());
  return page;
}

test("runs the weekly report from its form, approves it from the inbox, sees it finish and opens it", async () => {
  const page = await openConsole();
  const complaints = [];
  page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
  const link = (name, within = page) => within.getByRole("link", { name, exact: true });
  expect(page.url()).not.toContain("token");

  await link("Skills").click();
  await link("Weekly report generator").click();
  await page.getByLabel("Source", { exact: true }).fill("data/tasks.csv");
  await page.getByText("More options").click();
  await page.getByLabel("Title", { exact: true }).fill("Platform <team>");
  await page.getByLabel("Approval").selectOption("Yes");
  await page.getByRole("button", { name: "Run", exact: true }).click();
  await page.locator(".lead").getByText("Needs an answer").waitFor();

  // This tab is never reloaded: it has to follow the run by itself.
  const inbox = await page
    .context()
    .browser()
    .newPage({ storageState: await page.context().storageState() });
  await inbox.goto(new URL("/", page.url()).href);
  await inbox.getByRole("button", { name: "Yes" }).press("Enter");
  await page.locator(".lead").getByText("Finished").waitFor();
  await inbox.goto(new URL("/", page.url()).href);
  await inbox.getByText("Nothing needs you").waitFor();

  expect(await page.frameLocator("iframe").locator("body").innerText()).toContain("Platform <team>");
  const [report] = await Promise.all([page.context().waitForEvent("page"), link("Open in a new tab").click()]);
  expect(await report.locator("body").innerText()).toContain("Platform <team>");
  expect(complaints).toEqual([]);
});

test("a script in an HTML artifact runs neither in its frame nor in its own tab", async () => {
  const page = await openConsole();
  await page.goto(new URL("/skills/scripted_page", page.url()).href);
  await page.getByRole("button", { name: "Run", exact: true }).click();
  expect(await page.frameLocator("iframe").locator("p").innerText()).toBe("as written");
  await page.goto(`${page.url()}/artifacts/page`);
  expect(await page.locator("body").innerText()).toBe("as written");
});
