/** One command, as the supervisor sends it to the process that runs it. */
export interface Job {
  kind: "native" | "portable";
  command: string;
  args: readonly string[];
  stdin: string;
  workspace: string;
  readOnly: readonly { name: string; path: string }[];
  env: Record<string, string>;
  timeoutMs: number;
  memoryMb: number;
  diskMb: number;
  outputBytes: number;
}

export type Cap = "time" | "memory" | "disk" | "output";

/** What that process sends back beside the command's own output. */
export type Report = { stopped: Cap } | { unavailable: string };

export interface Ending {
  exitCode: number;
  /** Set when the sandbox's own engine met a cap before the supervisor did. */
  stopped?: Cap;
}

/** Where the portable sandbox shows a read-only folder or, without a name, the workspace. */
export const portablePath = (name?: string): string => (name === undefined ? "/workspace" : `/mnt/${name}`);
