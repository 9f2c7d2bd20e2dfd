export * from "./channels/index.js";
export * from "./sources/index.js";
export * from "./tables/index.js";
export * from "./trackers/index.js";
export { readYaml } from "./yaml.js";
