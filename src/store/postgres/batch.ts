import { createHash } from "node:crypto";
import type { ClientBase, Connection, FieldDef, Submittable } from "pg";
import type { Parameter, Statement, StatementResult } from "../database.js";

export const ANSWER_TIMEOUT_MS = 60_000;

// Postgres text cannot hold NUL, so it travels behind a noncharacter, which then needs escaping too.
const escapeText = (text: string): string =>
  text.includes("\0") || text.includes("\uffff")
    ? text.replaceAll("\uffff", "\uffff1").replaceAll("\0", "\uffff0")
    : text;
const unescapeText = (text: string): string =>
  text.includes("\uffff") ? text.replaceAll("\uffff0", "\0").replaceAll("\uffff1", "\uffff") : text;

function toWire(parameter: Parameter): string | Buffer | null {
  if (typeof parameter === "string") return escapeText(parameter);
  if (typeof parameter === "number") return String(parameter);
  return parameter ? Buffer.from(parameter.buffer, parameter.byteOffset, parameter.byteLength) : null;
}

/** By type id. Values come out as SQLite gives them, whatever parsers the host has set on `pg`. */
const PARSERS: Record<number, (text: string) => unknown> = {
  16: (boolean) => Number(boolean === "t"),
  17: (bytes) => Buffer.from(bytes.slice(2), "hex"),
  ...Object.fromEntries([20, 21, 23, 700, 701, 1700].map((numeric) => [numeric, Number])),
};

const translations = new Map<string, { name: string; text: string }>();

function translate(sql: string): { name: string; text: string } {
  let translation = translations.get(sql);
  if (!translation) {
    let count = 0;
    const text = sql.replace(/'[^']*'|\?/g, (match) => (match === "?" ? `$${++count}` : match));
    // Named by content, so a name means one statement on a connection that a pooler shares.
    translation = { name: `skillwright_${createHash("sha256").update(text).digest("hex").slice(0, 20)}`, text };
    translations.set(sql, translation);
  }
  return translation;
}

/**
 * Statements that go to the server together and commit together, in one round trip. The server never
 * waits for this process between them, so a process that freezes leaves no transaction open.
 */
export class Batch implements Submittable {
  /** Sent ahead of the commit, so they may be complete although the commit's outcome is unknown. */
  readonly results: StatementResult[] = [];
  // pg reads these two.
  readonly query_timeout = ANSWER_TIMEOUT_MS;
  callback: (error?: Error) => void = () => {};
  readonly #statements: readonly Statement[];
  readonly #prepared: Set<string>;
  #fields: FieldDef[] = [];
  #rows: Record<string, unknown>[] = [];

  /** `prepared` names the statements that the connection has, and is added to. */
  constructor(statements: readonly Statement[], prepared: Set<string>) {
    this.#statements = statements;
    this.#prepared = prepared;
  }

  /** Gives the error that ended it, if one did. */
  runOn(client: ClientBase): Promise<Error | undefined> {
    return new Promise((resolve) => {
      this.callback = resolve;
      client.query(this);
    });
  }

  submit(connection: Connection): void {
    connection.stream.cork();
    for (const [sql, ...parameters] of this.#statements) {
      const { name, text } = translate(sql);
      if (!this.#prepared.has(name)) {
        connection.close({ type: "S", name }, true);
        connection.parse({ name, text, types: [] }, true);
        this.#prepared.add(name);
      }
      connection.bind({ statement: name, values: parameters.map(toWire) }, true);
      connection.describe({ type: "P" }, true);
      connection.execute(null, true);
    }
    connection.flush();
    connection.sync();
    connection.stream.uncork();
  }

  handleRowDescription({ fields }: { fields: FieldDef[] }): void {
    this.#fields = fields;
  }

  handleDataRow({ fields: values }: { fields: (string | null)[] }): void {
    const row: Record<string, unknown> = {};
    for (const [index, { name, dataTypeID }] of this.#fields.entries()) {
      const text = values[index] ?? null;
      row[name] = text === null ? null : (PARSERS[dataTypeID] ?? unescapeText)(text);
    }
    this.#rows.push(row);
  }

  handleCommandComplete({ text }: { text: string }): void {
    this.results.push({ changes: Number(text.slice(text.lastIndexOf(" "))) || 0, rows: this.#rows });
    this.#rows = [];
  }

  handleError(error: Error): void {
    // The server skipped whatever followed the error.
    this.#prepared.clear();
    this.callback(error);
  }

  handleReadyForQuery(): void {
    this.callback();
  }
}
