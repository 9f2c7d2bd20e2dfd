import { inspect } from "node:util";

const BRAND = Symbol.for("skillwright.error");

/**
 * An error with a stable code. The runtime throws it for misuse. A step throws it to fail its run
 * with that code; such a failure is not retried unless it is marked `retryable`.
 */
export class SkillError extends Error {
  override readonly name = "SkillError";
  readonly code: string;
  readonly retryable: boolean;

  constructor(code: string, message: string, options: { cause?: unknown; retryable?: boolean } = {}) {
    super(message, options);
    this.code = code;
    this.retryable = options.retryable ?? false;
    Object.defineProperty(this, BRAND, { value: true });
  }

  // A host can load the package twice, so `instanceof` goes by brand.
  static override [Symbol.hasInstance](value: unknown): boolean {
    // biome-ignore lint/complexity/noThisInStatic: a subclass must keep the ordinary check
    if (this !== SkillError) return Function.prototype[Symbol.hasInstance].call(this, value);
    return typeof value === "object" && value !== null && BRAND in value;
  }
}

/** The message of anything thrown, with its cause: `fetch` says only "fetch failed" by itself. */
export function messageOf(error: unknown): string {
  const text = (value: unknown): string => (typeof value === "string" ? value : inspect(value));
  if (!(error instanceof Error)) return text(error);
  const message = text(error.message);
  const cause = error instanceof SkillError || !(error.cause instanceof Error) ? "" : text(error.cause.message);
  return message.includes(cause) ? message : `${message}: ${cause}`;
}

/** Names the valid choices in an error, without flooding it. */
export function listChoices(choices: readonly string[], most = 20): string {
  if (choices.length === 0) return "none";
  const rest = choices.length - most;
  return choices.slice(0, most).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}
