import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { ROOT } from "../../support/project.js";
import { trackerStandIn } from "../../support/trackers.js";
import { assignIn, fetchFrom } from "./support.js";

const spec = JSON.parse(
  readFileSync(join(ROOT, "node_modules/@octokit/openapi/generated/api.github.com.json"), "utf8"),
);

/** Follows references, and turns OpenAPI's `nullable` into JSON Schema. */
function plain(node) {
  if (typeof node !== "object" || node === null) return node;
  if (Array.isArray(node)) return node.map(plain);
  if (node.$ref)
    return plain(
      node.$ref
        .split("/")
        .slice(1)
        .reduce((part, key) => part[key], spec),
    );
  const { nullable, example, examples, ...rest } = node;
  const schema = Object.fromEntries(Object.entries(rest).map(([key, value]) => [key, plain(value)]));
  return nullable ? { anyOf: [schema, { type: "null" }] } : schema;
}

test("what is sent to GitHub's stand-in, and what it answers, fit GitHub's OpenAPI description", async () => {
  const tracker = await trackerStandIn("github");
  tracker.tasks[0].isPullRequest = true;
  await fetchFrom({ ...tracker.settings, labels: ["a b&c"] });
  await assignIn(tracker.settings, [{ id: "2", person: "dev-2" }]);
  const ajv = new Ajv({ strict: false, validateFormats: false, allErrors: true });
  const check = (schema, value) => expect(ajv.validate(schema, value) || ajv.errors).toBe(true);

  const seen = new Set();
  // The later pages' addresses are the server's own.
  for (const { method, url, headers, body } of tracker.requests.filter(({ url }) =>
    url.pathname.startsWith("/repos/"),
  )) {
    const path = url.pathname.replace("acme/app", "{owner}/{repo}").replace(/\d+/, "{issue_number}");
    const { parameters, requestBody, responses } = plain(spec.paths[path][method.toLowerCase()]);
    for (const [name, value] of url.searchParams) {
      const { schema } = parameters.find((each) => each.name === name && each.in === "query");
      check(schema, schema.type === "integer" ? Number(value) : value);
    }
    if (body) check(requestBody.content["application/json"].schema, body);
    const response = await fetch(url, {
      method,
      headers: { authorization: headers.authorization },
      body: JSON.stringify(body),
    });
    const { schema } = responses[response.status].content["application/json"];
    check(schema, await response.json());
    expect(ajv.validate(schema, schema.type === "array" ? [{}] : {})).toBe(false);
    seen.add(`${method} ${path}`);
  }
  expect(seen.size).toBe(3);
  expect(tracker.requests[0].url.searchParams.get("labels")).toBe("a b&c");
});
