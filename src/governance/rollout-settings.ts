import { z } from "zod";

// YAML reads an unquoted 2 as a number. An unquoted 1.10 would become 1.1, so only whole numbers pass.
const version = z.union([z.string().min(1), z.int().transform(String)], 'Must be a version in quotes, such as "1.2".');
const percent = z.union(
  [
    z.number(),
    z
      .string()
      .regex(/^\d+(\.\d+)?\s*%?$/)
      .transform(Number.parseFloat),
  ],
  "Must be a percentage, such as 10.",
);

/** The `rollouts` of index/policy.yaml and of `createRuntime`, by skill name. */
export const rolloutsSchema = z.record(
  z.string(),
  z.strictObject({
    /** The version on trial. */
    canary: version,
    /** Its share of new runs, from 0 to 100. */
    percent: percent.pipe(z.number().min(0).max(100)),
    /** The version that gets the rest. Default: the newest one before the canary that was not rolled back. */
    stable: version.optional(),
    /** How many runs each version needs before the two are compared. Default 20. */
    minRuns: z.int().min(1).max(500).default(20),
  }),
);

export type RolloutSetting = z.output<typeof rolloutsSchema>[string];
