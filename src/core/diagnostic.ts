/** Something wrong with a skill's folder. After an error the skill can't be used; after a warning it can. */
export interface Diagnostic {
  level: "error" | "warning";
  code: string;
  /** The file or folder that it is about. */
  path: string;
  message: string;
}

export type Warn = (code: string, message: string) => void;
