import { isDeepStrictEqual } from "node:util";
import { parse, stringify } from "devalue";
import { SkillError } from "./errors.js";

const MAX_DEPTH = 200;
const MAX_TEXT_LENGTH = 256 * 2 ** 20;
// These mark devalue's format, and a run's id that stands for its artifacts. No JSON text starts with either.
const RICH = "~";
const ARTIFACTS_OF = "@";

/**
 * A value as the store holds it. Every `read` gives a fresh copy, so a step that changes what it
 * read changes nothing for the next, exactly as after a resume.
 */
export class StoredValue {
  readonly text: string;
  #original: { value: unknown } | undefined;

  constructor(text: string) {
    this.text = text;
  }

  /** Throws `unstorable_value`, naming the path from `label`, for what would not come back equal. */
  static of(value: unknown, label: string): StoredValue {
    const copier = new Copier();
    try {
      const copy = copier.copy(value, 0);
      const text = copier.isJson ? JSON.stringify(copy) : RICH + stringify(copy, { Buffer: reduceBuffer });
      if (text.length > MAX_TEXT_LENGTH) throw new Unstorable("is over 256 MB; write it to a file and return the path");
      const stored = new StoredValue(text);
      stored.#original = { value: copy };
      return stored;
    } catch (error) {
      const reason = error instanceof Unstorable ? error.describe() : ` cannot be stored: ${(error as Error).message}`;
      throw new SkillError("unstorable_value", label + reason);
    }
  }

  /** A child's artifacts are in the store already, so only its id is written. `artifacts` must be nobody else's. */
  static ofChild(runId: string, artifacts: unknown): StoredValue {
    const stored = new StoredValue(ARTIFACTS_OF + runId);
    stored.#original = { value: artifacts };
    return stored;
  }

  get childId(): string | undefined {
    return this.text.startsWith(ARTIFACTS_OF) ? this.text.slice(1) : undefined;
  }

  /** A copy of the value, or of one of its fields. */
  read<T = unknown>(field?: string): T {
    if (!this.#original && field === undefined) return this.#parse() as T;
    const value = this.#value();
    // Copying shares the strings, which makes it several times as fast as parsing.
    return new Copier().copy(field === undefined ? value : (value as Record<string, unknown>)[field], 0) as T;
  }

  /** Where this holds something equal to `wanted`: as a whole (no field), or as one of its fields. */
  find(wanted: unknown): { field?: string } | undefined {
    const value = this.#value();
    if (isIdentical(value, wanted)) return {};
    if (value?.constructor !== Object) return undefined;
    const [field] = Object.entries(value).find(([, each]) => isIdentical(each, wanted)) ?? [];
    return field === undefined ? undefined : { field };
  }

  #value(): unknown {
    this.#original ??= { value: this.#parse() };
    return this.#original.value;
  }

  #parse(): unknown {
    return this.text.startsWith(RICH) ? parse(this.text.slice(1), { Buffer: reviveBuffer }) : JSON.parse(this.text);
  }
}

/** Deep equality in which order counts, that of keys included. */
function isIdentical(a: unknown, b: unknown): boolean {
  if (Object.is(a, b)) return true;
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return false;
  if (Object.getPrototypeOf(a) !== Object.getPrototypeOf(b)) return false;
  if (Array.isArray(a)) return a.length === (b as []).length && a.every((item, at) => isIdentical(item, (b as [])[at]));
  if (a instanceof Map || a instanceof Set) return isIdentical([...a], [...(b as Set<unknown>)]);
  if (Object.getPrototypeOf(a) !== Object.prototype) return isDeepStrictEqual(a, b);
  return isIdentical(Object.keys(a), Object.keys(b)) && isIdentical(Object.values(a), Object.values(b));
}

const reduceBuffer = (value: unknown): false | [string] => Buffer.isBuffer(value) && [value.toString("base64")];
const reviveBuffer = ([base64]: [string]): Buffer => Buffer.from(base64, "base64");

class Unstorable {
  readonly path: (string | number)[] = [];
  readonly reason: string;

  constructor(reason: string) {
    this.reason = reason;
  }

  describe(): string {
    const path = this.path.slice(0, 12).map((key) => (typeof key === "number" ? `[${key}]` : `.${key}`));
    return `${path.join("")} ${this.reason}.`;
  }
}

const ADVICE = "which cannot be stored. Use plain data, Date, Map, Set, BigInt or bytes";

/** Copies a value, refuses what can't be stored, and notices whether plain JSON can hold it. */
class Copier {
  isJson = true;

  copy(value: unknown, depth: number): unknown {
    switch (typeof value) {
      case "string":
      case "boolean":
        return value;
      case "number":
        if (!Number.isFinite(value) || Object.is(value, -0)) this.isJson = false;
        return value;
      case "undefined":
      case "bigint":
        this.isJson = false;
        return value;
      case "object":
        return value === null ? null : this.#copyObject(value, depth + 1);
      default:
        throw new Unstorable(`is a ${typeof value}, ${ADVICE}`);
    }
  }

  #copyObject(value: object, depth: number): unknown {
    if (depth > MAX_DEPTH) throw new Unstorable(`contains itself, or is nested more than ${MAX_DEPTH} deep`);
    let key: string | number = 0;
    try {
      if (Array.isArray(value)) {
        const items: unknown[] = Array.from(value);
        for (key = 0; key < items.length; key++) {
          if (typeof items[key] !== "string") items[key] = this.copy(items[key], depth);
        }
        return items;
      }
      const prototype = Object.getPrototypeOf(value);
      // The last test admits plain objects of another realm, such as Jest's.
      if (prototype === Object.prototype || prototype === null || prototype.constructor?.name === "Object") {
        const fields: Record<string, unknown> = { ...value };
        for (key in fields) {
          const field = fields[key];
          if (typeof field !== "string") fields[key] = this.copy(field, depth);
        }
        return fields;
      }
    } catch (error) {
      if (error instanceof Unstorable) error.path.unshift(key);
      throw error;
    }
    this.isJson = false;
    return this.#copyBuiltIn(value, depth);
  }

  #copyBuiltIn(value: object, depth: number): unknown {
    const kind = value.constructor?.name;
    if (kind === "Map") return new Map(this.copy([...(value as Map<unknown, unknown>)], depth) as [unknown, unknown][]);
    if (kind === "Set") return new Set(this.copy([...(value as Set<unknown>)], depth) as unknown[]);
    if (kind === "Date") return new Date(value as Date);
    if (kind === "URL") return new URL(value as URL);
    if (Buffer.isBuffer(value)) return Buffer.from(value);
    if (kind === "ArrayBuffer" || (ArrayBuffer.isView(value) && kind !== "DataView"))
      return (value as Uint8Array).slice(0);
    throw new Unstorable(`is an instance of ${kind || "a class"}, ${ADVICE}`);
  }
}
