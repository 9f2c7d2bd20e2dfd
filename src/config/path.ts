import { existsSync } from "node:fs";
import { join } from "node:path";

/** index/NAME.yaml, or NAME.yml if the project has only that: a file must not be ignored for its ending. */
export function configPath(projectDir: string, name: string): string {
  const path = (ending: string): string => join(projectDir, "index", `${name}.${ending}`);
  return path(existsSync(path("yml")) && !existsSync(path("yaml")) ? "yml" : "yaml");
}
