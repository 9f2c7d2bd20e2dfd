import { SkillError } from "../../core/errors.js";

/** A postgres:// URL, taken apart. Only `connectionString` holds the password. */
export interface Address {
  connectionString: string;
  /** Holds the store's tables. */
  schema: string;
  /** Holds pg-boss's tables. */
  jobSchema: string;
  /** Names the store in messages. */
  label: string;
}

export function parseAddress(connectionString: string): Address {
  const [, authority = "", path = "", query = ""] = /\/\/([^/?#]*)([^?]*)(.*)/s.exec(connectionString) ?? [];
  const host = authority.slice(authority.lastIndexOf("@") + 1);
  // A password with a bare "/" would be read as host and database, and shown as those.
  if (
    !/^postgres(ql)?:\/\//.test(connectionString) ||
    /[@#]/.test(path + query) ||
    !URL.canParse(`postgres://${host}`)
  ) {
    throw new SkillError(
      "invalid_store",
      "The store's URL is not like postgres://user:password@host:5432/database. Percent-encode any / ? # or @ in its parts.",
    );
  }
  const schema = new URLSearchParams(query).get("schema") ?? "skillwright";
  if (!/^[a-z_][a-z0-9_]{0,39}$/.test(schema)) {
    throw new SkillError(
      "invalid_store",
      `The store's schema is "${schema}", but must be up to 40 lower-case letters, digits and underscores, with no digit first.`,
    );
  }
  return { connectionString, schema, jobSchema: `${schema}_jobs`, label: `postgres://${host}${path}` };
}
