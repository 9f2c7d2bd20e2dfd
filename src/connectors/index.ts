export * from "./channels/index.js";
export { readDay } from "./day.js";
export * from "./sources/index.js";
export * from "./tables/index.js";
export { isTotalsRow } from "./totals.js";
export * from "./trackers/index.js";
export { readYaml } from "./yaml.js";
