import type { YamlFile } from "../config/yaml-file.js";

/** Reads a hand-edited YAML file, whose `check` and `error` name the line. A missing file is an empty one. */
export async function readYaml(path: string): Promise<YamlFile> {
  return new (await import("../config/yaml-file.js")).YamlFile(path);
}
