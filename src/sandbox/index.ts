export { type ConfinedFolder, confinedFolder } from "./folder.js";
export {
  type CommandOptions,
  type CommandResult,
  openSandbox,
  type Sandbox,
  type SandboxKind,
  type SandboxOptions,
} from "./sandbox.js";
export { fileTools, shellTool } from "./tools.js";
