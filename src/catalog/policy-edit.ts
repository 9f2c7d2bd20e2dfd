import { existsSync, readFileSync } from "node:fs";
import { isCollection, isSeq, parseDocument } from "yaml";
import { policyPath, replaceFile } from "./files.js";

/** Adds to a skill's list in index/policy.yaml, and keeps the file's comments and order. */
export function addExamples(projectDir: string, name: string, list: string, examples: readonly string[]): void {
  const path = policyPath(projectDir);
  const document = parseDocument(existsSync(path) ? readFileSync(path, "utf8") : "");
  const keys = ["skills", name, list];
  // A key may be there with nothing under it.
  for (const depth of [0, 1, 2, 3]) {
    const at = keys.slice(0, depth);
    if (!isCollection(document.getIn(at, true))) document.setIn(at, document.createNode(depth === 3 ? [] : {}));
  }
  const items = document.getIn(keys);
  if (isSeq(items)) for (const example of examples) items.add(document.createNode(example));
  replaceFile(path, document.toString({ lineWidth: 0, flowCollectionPadding: false }));
}
