export type Parameter = string | number | Uint8Array | null;

/** SQL with `?` placeholders. Keep the text constant, because it is prepared once. */
export type Statement = readonly [sql: string, ...parameters: Parameter[]];

export interface StatementResult {
  changes: number;
  /** What a RETURNING clause gave. */
  rows: Record<string, unknown>[];
}

/** The fragments of SQL that differ between databases. */
export interface Dialect {
  name: "sqlite" | "postgres";
  /** The database's time, in milliseconds since 1970. */
  now: string;
  /** A subquery over the strings of one parameter, a JSON array. */
  list: string;
  /** Ends a SELECT, to keep the rows that it reads from changing before the commit. */
  lockRows: string;
  /** The column type for bytes. */
  bytes: string;
}

/** A connection. Failures are SkillErrors whose code starts with "store_". */
export interface Database {
  readonly dialect: Dialect;
  read<Row>(sql: string, ...parameters: Parameter[]): Promise<Row[]>;
  /**
   * Runs the statements in order, all or none, and resolves once they are on disk. Concurrent
   * writes share a commit, so each statement carries its own conditions instead of reading first.
   * Writes that are under way together have no order.
   */
  write(...statements: Statement[]): Promise<StatementResult[]>;
  /** A write to many rows that this process is also writing one by one. It never deadlocks with those. */
  sweep(...statements: Statement[]): Promise<StatementResult[]>;
  close(): Promise<void>;
}
