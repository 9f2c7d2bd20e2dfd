import { SkillError } from "../../core/errors.js";
import type { Statement } from "../database.js";
import { FORMAT_VERSION, MIGRATIONS } from "../schema.js";
import type { Address } from "./address.js";
import type { Connections } from "./connections.js";
import { dialect } from "./dialect.js";
import { installJobs, jobTrigger } from "./jobs.js";

const OWN_TABLES = `
  CREATE TABLE formats (version INTEGER NOT NULL PRIMARY KEY);
  CREATE TABLE writers (
    id TEXT NOT NULL PRIMARY KEY,
    commits BIGINT NOT NULL,
    seen_at BIGINT NOT NULL,
    retired BOOLEAN NOT NULL DEFAULT FALSE
  );`;

/** Brings the store to this version's format. Any number of processes may do so at once. */
export async function migrate(connections: Connections, address: Address): Promise<void> {
  const { schema, jobSchema, label } = address;
  const column = async (...statement: Statement): Promise<unknown[]> => {
    const { results, error } = await connections.send([statement]);
    if (error) throw error;
    return results[0]?.rows.flatMap(Object.values) ?? [];
  };
  const readFormat = async (): Promise<number> => {
    const tables = await column("SELECT tablename FROM pg_tables WHERE schemaname = ?", schema);
    if (tables.length === 0) return 0;
    if (!tables.includes("formats") || !tables.includes("writers")) {
      const advice = "Add ?schema=NAME to the URL, to give Skillwright a schema of its own.";
      throw new SkillError(
        "store_foreign",
        `The schema ${schema} of ${label} holds another program's tables. ${advice}`,
      );
    }
    return Number(await column("SELECT max(version) FROM formats"));
  };

  const format = await readFormat();
  if (format > FORMAT_VERSION) {
    const message = `The store ${label} has format ${format}; this Skillwright knows ${FORMAT_VERSION}. Upgrade the package.`;
    throw new SkillError("store_too_new", message);
  }
  if (format === FORMAT_VERSION) return;

  // A user who was given the schemas may lack the right to create one, which even IF NOT EXISTS asks for.
  const existing = await column("SELECT nspname FROM pg_namespace WHERE nspname IN (?, ?)", schema, jobSchema);
  await installJobs(address, !existing.includes(jobSchema));
  const tables = MIGRATIONS.slice(format).map((migration) => migration(dialect));
  try {
    await connections.script(`
      SELECT pg_advisory_xact_lock(hashtext('skillwright ${schema}'));
      ${existing.includes(schema) ? "" : `CREATE SCHEMA IF NOT EXISTS "${schema}";`}
      SET LOCAL search_path = "${schema}";
      ${format === 0 ? OWN_TABLES : ""}
      INSERT INTO formats SELECT generate_series(${format + 1}, ${FORMAT_VERSION});
      ${sortByBytes(tables.join(";"))};
      ${jobTrigger(address)}`);
  } catch (error) {
    // Of those that tried at once, all but the first fail, having changed nothing.
    if ((await readFormat()) !== FORMAT_VERSION) throw error;
  }
}

/** Text then sorts as it does in SQLite, whatever the database's language. Paging by id relies on it. */
const sortByBytes = (tables: string): string => tables.replace(/\bTEXT\b/g, 'TEXT COLLATE "C"');
