import { existsSync, readFileSync } from "node:fs";
import { isCollection, isScalar, parseDocument, YAMLSeq } from "yaml";
import { policyPath, replaceFile } from "./files.js";

/** Adds to a skill's list in index/policy.yaml, and keeps the file's comments and order. */
export function addExamples(projectDir: string, name: string, list: string, examples: readonly string[]): void {
  const path = policyPath(projectDir);
  const document = parseDocument(existsSync(path) ? readFileSync(path, "utf8") : "");
  // A key may be there with nothing under it, and one item may stand for a list.
  for (const at of [["skills"], ["skills", name]]) {
    if (!isCollection(document.getIn(at, true))) document.setIn(at, document.createNode({}));
  }
  const before = document.getIn(["skills", name, list], true);
  const items = before instanceof YAMLSeq ? before : new YAMLSeq();
  if (isScalar(before) && before.value !== null) items.add(before);
  for (const example of examples) items.add(document.createNode(example));
  document.setIn(["skills", name, list], items);
  replaceFile(path, document.toString({ lineWidth: 0, flowCollectionPadding: false }));
}
