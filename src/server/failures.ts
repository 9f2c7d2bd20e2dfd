import type { ContentfulStatusCode } from "hono/utils/http-status";
import { messageOf, SkillError } from "../core/errors.js";
import type { Logger } from "../core/logger.js";
import { Secrets } from "../core/secrets.js";

const STATUS_BY_CODE: [RegExp, ContentfulStatusCode][] = [
  [/^unauthorized$/, 401],
  [/^foreign_/, 403],
  [/^unknown_/, 404],
  [/_conflict$|^run_held$|^lesson_limit$/, 409],
  [/^body_too_large$/, 413],
  [/^invalid_(skill|config)$|^missing_dependency$/, 500],
  [/^invalid_|^store_refused$/, 400],
  [/^store_|^runtime_closed$|^server_busy$/, 503],
];

export interface Failure {
  status: ContentfulStatusCode;
  code: string;
  message: string;
}

/** What a caller may be told of an error. An unexpected one goes to the log only. */
export function toFailure(error: unknown, logger: Logger): Failure {
  if (error instanceof SkillError) {
    const { code, message } = error;
    return { status: STATUS_BY_CODE.find(([pattern]) => pattern.test(code))?.[1] ?? 422, code, message };
  }
  logger.error(new Secrets().addEnvironment(process.env).hideInMessage(`A request failed: ${messageOf(error)}`));
  return { status: 500, code: "internal_error", message: "Something went wrong. The server's log has the cause." };
}
