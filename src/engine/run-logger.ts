import { type Logger, type LogLevel, silentLogger } from "../core/logger.js";
import type { Execution } from "./execution.js";

/** A logger that puts the run and step on each line, and keeps the run's secrets off it. */
export function runLogger(execution: Execution, step?: string): Logger {
  const { logger } = execution.env;
  if (logger === silentLogger) return logger;
  const hide = (text: string): string => execution.secrets.hideInMessage(text);
  const at =
    (level: LogLevel) =>
    (first: object | string, second?: string): void => {
      if ((logger as { isLevelEnabled?(level: string): boolean }).isLevelEnabled?.(level) === false) return;
      const fields = typeof first === "string" ? {} : first instanceof Error ? { err: first } : first;
      const place = { runId: execution.run.id, skill: execution.skill.name, step };
      logger[level](
        { ...(clean(fields, hide, 0) as object), ...place },
        hide(typeof first === "string" ? first : (second ?? "")),
      );
    };
  return { debug: at("debug"), info: at("info"), warn: at("warn"), error: at("error") };
}

function clean(value: unknown, hide: (text: string) => string, depth: number): unknown {
  if (typeof value === "string" || value instanceof URL) return hide(String(value));
  if (typeof value !== "object" || value === null || value instanceof Date) return value;
  if (ArrayBuffer.isView(value)) return `[${value.byteLength} bytes]`;
  if (depth > 5) return "[nested]";
  if (Array.isArray(value)) return value.map((item) => clean(item, hide, depth + 1));
  const fields =
    value instanceof Error ? { ...value, type: value.name, message: value.message, stack: value.stack } : value;
  return Object.fromEntries(Object.entries(fields).map(([name, field]) => [name, clean(field, hide, depth + 1)]));
}
