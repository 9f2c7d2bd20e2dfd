export { type Candidate, createShortlister, type RoutingEntry, type Shortlister } from "./shortlister.js";
export type * from "./types.js";
