import { type Logger, silentLogger } from "../core/logger.js";

/** A pino logger on stderr. With no level it is silent, and pino is not loaded. */
export async function createLogger(level: string | undefined): Promise<Logger> {
  if (!level || level === "silent") return silentLogger;
  const { default: pino } = await import("pino");
  return pino<never>({ level }, pino.destination({ fd: 2, sync: true }));
}
