import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { cli, ROOT, tempProject } from "../support/project.js";
import { typeErrors } from "../support/typescript.js";

const pages = ["README.md", ...readdirSync(join(ROOT, "docs")).map((name) => `docs/${name}`)]
  .filter((path) => path.endsWith(".md"))
  .map((path) => ({ path, text: readFileSync(join(ROOT, path), "utf8") }));

test("every TypeScript sample compiles against the built package", async () => {
  const samples = pages.flatMap(({ path, text }) =>
    [...text.matchAll(/^```ts\n([\s\S]*?)^```/gm)].map(({ 1: code, index }) => {
      const line = text.slice(0, index).split("\n").length;
      return [`${path.replace("/", "-")}-line-${line}.ts`, `${code}\nexport {};`];
    }),
  );
  // The README's service calls the README's skill.
  const dir = tempProject({ ...Object.fromEntries(samples), "skills/ticket_triage/skill.ts": samples[0][1] });
  expect(await cli(dir, ["sync"])).toMatchObject({ code: 0 });
  for (const name of ["@anthropic-ai", "@hono", "@opentelemetry", "hono", "openai", "pino", "vitest"]) {
    symlinkSync(join(ROOT, "node_modules", name), join(dir, "node_modules", name));
  }
  expect(samples.length).toBeGreaterThan(10);
  expect(await typeErrors(dir)).toEqual([]);
});

test("every link between pages leads somewhere, and the README lists every page", () => {
  const links = pages.flatMap(({ path, text }) =>
    [...text.replace(/```[\s\S]*?```|`[^`\n]*`/g, "").matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, target]) => ({
      from: path,
      to: join(dirname(path), target),
    })),
  );
  expect(links.filter(({ to }) => !existsSync(join(ROOT, to)))).toEqual([]);
  const listed = links.filter(({ from }) => from === "README.md").map(({ to }) => to);
  expect(pages.map(({ path }) => path).filter((path) => path !== "README.md" && !listed.includes(path))).toEqual([]);
});
