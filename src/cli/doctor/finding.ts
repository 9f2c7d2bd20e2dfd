import { messageOf } from "../../core/errors.js";

export type Area = "model" | "store" | "skills" | "schedules" | "sources" | "channels" | "file";

export interface Finding {
  area: Area;
  /** Which source, channel or schedule. */
  name?: string;
  /** "error": something that is set up is broken. "warning": it works, or isn't set up, but deserves a look. */
  status: "ok" | "warning" | "error";
  message: string;
}

export type Verdict = Omit<Finding, "area">;

/** A check that throws has found an error, and doesn't stop the others. */
export async function examine(area: Area, check: () => Promise<Verdict | Verdict[]>): Promise<Finding[]> {
  try {
    return [await check()].flat().map((verdict) => ({ area, ...verdict }));
  } catch (error) {
    return [{ area, status: "error", message: messageOf(error) }];
  }
}
