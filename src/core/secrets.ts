const MASK = "[secret]";
const SECRET_NAME =
  /(token|secret|password|passwd|credentials?|(api|access|private|secret).?key|authorization|webhook(.?url)?|^key|^auth|[_-]pass)$/i;
const SHORTEST_IN_MESSAGES = 6;
// Data is changed only for a secret too long to turn up in it by chance.
const SHORTEST_IN_DATA = 12;
const MOST_FIELDS_SEARCHED = 500;

const CREDENTIAL_PATTERNS = [
  /(\bBearer\s+)(?=[\w.~+/=-]*[\d_.=-][\w=])[\w.~+/=-]{8,}/gi,
  /(\bAuthorization["']?\s*[:=]\s*["']?(?:Basic|token)\s+)[\w.~+/=-]{8,}/gi,
  /(:\/\/[^\s/:@]{0,200}:)[^\s/@]{1,200}(?=@)/g,
  /([?&](?:access_token|api_?key|token|key|secret|sign|password)=)[^\s&"']+/gi,
];

/** The secret values that a run knows of, so that they can be kept out of rows and logs. */
export class Secrets {
  readonly #named: string[] = [];
  /** Service strings that look like tokens but aren't named as such. They are hidden in messages only. */
  readonly #suspected: string[] = [];

  constructor(inherited?: Secrets) {
    if (!inherited) return;
    this.#named.push(...inherited.#named);
    this.#suspected.push(...inherited.#suspected);
  }

  add(secret: string): this {
    if (secret.length >= SHORTEST_IN_MESSAGES && !this.#named.includes(secret)) {
      this.#named.push(secret);
      // A longer secret may contain a shorter one.
      this.#named.sort((a, b) => b.length - a.length);
    }
    return this;
  }

  addEnvironment(environment: Record<string, string | undefined>): this {
    for (const name of Object.keys(environment)) {
      const value = SECRET_NAME.test(name) && environment[name];
      // GOOGLE_APPLICATION_CREDENTIALS and its like hold a path, not a secret.
      if (value && !/^\/.*[/.]/.test(value)) this.add(value);
    }
    return this;
  }

  /** Searches services breadth first, clients' own fields included, without calling any getter. */
  addServices(services: object): this {
    const queue = [services];
    let budget = MOST_FIELDS_SEARCHED;
    for (const holder of queue) {
      for (const name of Object.keys(holder)) {
        if (budget-- === 0) return this;
        const value: unknown = Object.getOwnPropertyDescriptor(holder, name)?.value;
        if (typeof value === "string") this.#consider(name, value);
        else if (isSearchable(value) && !queue.includes(value)) queue.push(value);
      }
    }
    return this;
  }

  /** For text that people read: errors, risks and log lines. */
  hideInMessage(message: string): string {
    let text = message;
    for (const secret of [...this.#named, ...this.#suspected]) {
      for (const form of new Set([secret, inJson(secret), encodeURIComponent(secret)]))
        text = text.replaceAll(form, MASK);
    }
    return CREDENTIAL_PATTERNS.reduce((rest, pattern) => rest.replace(pattern, `$1${MASK}`), text);
  }

  /** For a stored value's text, which stays parseable. */
  hideInData(json: string): string {
    let text = json;
    for (const secret of this.#named) {
      if (secret.length < SHORTEST_IN_DATA) break;
      if (!Number.isNaN(Number(secret))) continue;
      const form = inJson(secret);
      text = text.replaceAll(form, MASK);
      // devalue writes "<" as an escape.
      if (form.includes("<")) text = text.replaceAll(form.replaceAll("<", "\\u003C"), MASK);
    }
    return text;
  }

  #consider(name: string, value: string): void {
    if (SECRET_NAME.test(name)) this.add(value.replace(/^(Bearer|Basic|token)\s+/i, ""));
    else if (/^[\w+=.-]{16,}$/.test(value)) this.#suspected.push(value);
  }
}

const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);

const isSearchable = (value: unknown): value is object =>
  typeof value === "object" && value !== null && !Array.isArray(value) && !ArrayBuffer.isView(value);
