// The least that the job takes on SQLite: the same rows, written by hand, each synced to disk.
import Sqlite from "better-sqlite3";
import { Input, STEPS, work } from "./work.js";

export async function open(store) {
  const database = new Sqlite(store).exec(`
    PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
    CREATE TABLE runs (id INTEGER PRIMARY KEY, status TEXT, input TEXT);
    CREATE TABLE steps (run INTEGER, name TEXT, output TEXT, PRIMARY KEY (run, name));`);
  const start = database.prepare("INSERT INTO runs (status, input) VALUES ('running', ?)");
  const addStep = database.prepare("INSERT INTO steps VALUES (?, ?, ?)");
  const finish = database.prepare("UPDATE runs SET status = 'success' WHERE id = ?");
  async function run(input) {
    let value = Input.parse(input);
    const id = start.run(JSON.stringify(value)).lastInsertRowid;
    for (const name of STEPS) {
      value = work(name, value);
      addStep.run(id, name, JSON.stringify(value));
    }
    finish.run(id);
    return value;
  }
  return { run, close: () => database.close() };
}
