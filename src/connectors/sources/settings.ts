import { z } from "zod";
import { duration, headerText, secureUrl, text, withAnyCaseType } from "../settings.js";

const url = secureUrl("a token is sent there");
const common = { token: headerText, timeout: duration("60s"), maxWait: duration("2m") };
const key = text.regex(/^\w[\w-]*$/, "Must be a key, such as OPS.");

const jira = { url, project: key.optional(), jql: text.max(8000).optional(), ...common };
const isBounded = ({ project, jql }: { project?: string; jql?: string }): boolean => Boolean(project ?? jql);
const UNBOUNDED = "Give `project`, `jql` or both.";

const settingsSchema = z.discriminatedUnion("type", [
  z.strictObject({
    type: z.literal("github"),
    url: url.default("https://api.github.com"),
    repo: text.regex(/^[\w-]+\/(?!\.\.?$)[\w.-]+$/, "Write it like owner/name."),
    labels: z.array(text.regex(/^[^,]*$/, "GitHub can't filter by a label with a comma.")).optional(),
    ...common,
  }),
  z.strictObject({ type: z.literal("jira"), email: text, ...jira }).refine(isBounded, UNBOUNDED),
  z.strictObject({ type: z.literal("jira-data-center"), ...jira }).refine(isBounded, UNBOUNDED),
  z.strictObject({ type: z.literal("linear"), url: url.default("https://api.linear.app"), team: key, ...common }),
]);

export const sourceSchema = withAnyCaseType(settingsSchema);

/** An entry of index/sources.yaml or of `services.sources`. */
export type SourceSettings = z.input<typeof settingsSchema>;

export type Settings<Type = string> = Extract<z.output<typeof sourceSchema>, { type: Type }>;
