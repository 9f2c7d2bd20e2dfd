export type { Diagnostic } from "../core/diagnostic.js";
export { listSkillFiles, readSkillFile } from "./files.js";
export { type AgentSkill, readSkillBody, readSkillFolder, type SkillFolder } from "./read.js";
export { validateSkillFolder } from "./validate.js";
