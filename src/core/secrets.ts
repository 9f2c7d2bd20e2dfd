const MASK = "[secret]";
const SECRET_NAME =
  /(token|secret|password|passwd|credentials?|(api|access|private|secret).?key|authorization|webhook(.?url)?|[_-]pass)$/i;
const SHORTEST_IN_MESSAGES = 6;
// Data is changed only for a secret too long to turn up in it by chance.
const SHORTEST_IN_DATA = 12;
// For each service, so that a large table or client hides no other's token.
const MOST_FIELDS_SEARCHED = 1000;
const MOST_FIELDS_OF_ONE_OBJECT = 100;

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
    for (const [name, service] of Object.entries(services)) {
      const holders = new Set<object>([{ [name]: service }]);
      let budget = MOST_FIELDS_SEARCHED;
      for (const holder of holders) {
        for (const [field, value] of firstFields(holder)) {
          budget--;
          if (typeof value === "string") this.#consider(field, value);
          else if (typeof value === "object" && value !== null && !ArrayBuffer.isView(value)) holders.add(value);
        }
        if (budget <= 0) break;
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
    // A `key` may as well be a project's, which data must keep, so it counts there only if it looks like a token.
    else if (/^(key|auth)$/i.test(name) && /^(?=.*\d)(?=.*[a-z])\S{20,}$/.test(value)) this.add(value);
    else if (/^[\w+=.-]{16,}$/.test(value) || (/^(key|auth)$/i.test(name) && /^(?=.*[a-z])\S{8,}$/.test(value)))
      this.#suspected.push(value);
  }
}

const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);

function* firstFields(holder: object): Generator<[string, unknown]> {
  let left = MOST_FIELDS_OF_ONE_OBJECT;
  const names = holder instanceof Map || Array.isArray(holder) ? holder.keys() : Object.keys(holder);
  for (const name of names) {
    if (left-- === 0) return;
    if (holder instanceof Map) yield [typeof name === "string" ? name : "", holder.get(name)];
    else yield [String(name), Object.getOwnPropertyDescriptor(holder, name)?.value];
  }
}
