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
  [/^invalid_(skill|config|store)$|^missing_dependency$|^internal_error$/, 500],
  [/^invalid_|^store_refused$/, 400],
  [/^store_|^runtime_closed$|^server_busy$/, 503],
];

const SERVER_FAULTS: [RegExp, string][] = [
  [/^internal_error$/, "Something went wrong"],
  [/^store_|^invalid_store$/, "The store failed"],
  [/^invalid_skill$/, "A skill's code cannot be used"],
  [/^invalid_config$/, "A settings file cannot be used"],
];

export interface Failure {
  status: ContentfulStatusCode;
  code: string;
  message: string;
}

/** What a caller may be told of an error. A fault of the server can name its paths or its store, so that is logged. */
export function toFailure(error: unknown, logger: Logger): Failure {
  const code = error instanceof SkillError ? error.code : "internal_error";
  const status = STATUS_BY_CODE.find(([pattern]) => pattern.test(code))?.[1] ?? 422;
  const fault = SERVER_FAULTS.find(([pattern]) => pattern.test(code))?.[1];
  if (!fault) return { status, code, message: messageOf(error) };
  logger.error(new Secrets().addEnvironment(process.env).hideInMessage(`A request failed: ${messageOf(error)}`));
  return { status, code, message: `${fault}. The server's log has the cause.` };
}
