export type { Diagnostic } from "./diagnostic.js";
export { listSkillFiles, readSkillFile } from "./files.js";
export { type AgentSkill, readSkillBody, readSkillFolder, type SkillFolder } from "./read.js";
