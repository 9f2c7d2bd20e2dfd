type LogMethod = (fieldsOrMessage: object | string, message?: string) => void;

export type LogLevel = "debug" | "info" | "warn" | "error";

/** The part of pino's interface that the framework and steps use. */
export type Logger = Record<LogLevel, LogMethod>;

const ignore = (): void => {};

export const silentLogger: Logger = { debug: ignore, info: ignore, warn: ignore, error: ignore };
