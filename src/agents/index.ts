export type { SkillFolderRef, Tool, ToolContext } from "../core/agent.js";
export { instructionSkill } from "./instruction-skill.js";
export type { Journal } from "./journal.js";
export { type AgentOptions, type AgentTally, runAgent } from "./loop.js";
export { type SkillSet, type SkillSetOptions, skillSet } from "./skill-set.js";
export { callTool, describeTools, type ToolResult } from "./tools.js";
