import { defineConfig } from "vitest/config";

const project = (name: string, include: string[], exclude: string[], testTimeout: number) => ({
  extends: true as const,
  test: { name, include, exclude: [...exclude, "**/node_modules/**"], testTimeout, hookTimeout: testTimeout },
});

export default defineConfig({
  test: {
    // Tests import the built package, as users do; Node loads it, so there is one copy of it.
    server: { deps: { external: [/\/dist\//] } },
    projects: [
      project("unit", ["test/**/*.test.ts"], ["test/system/**", "test/live/**", "test/bench/**"], 60_000),
      project("system", ["test/system/**/*.test.ts"], [], 600_000),
      project("live", ["test/live/**/*.test.ts"], [], 120_000),
    ],
  },
});
