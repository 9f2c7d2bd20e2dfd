import { type DecimalMark, isNumber } from "./numbers.js";
import type { Kind } from "./schemas.js";

const MOST_CATEGORIES = 1000;
const LONGEST_CATEGORY = 60;

// In a column of numbers these can only be gaps. Elsewhere "NA" may be Namibia, so they are values.
const NO_NUMBER = /^\s*(#?n\/?a|nan|null|nil|none|\?|-+|—|无)\s*$/i;
const CODE = /^\s*(0\d+|\d{15,}|\+\d{7,})\s*$/;
const DATE =
  /^\s*(\d{1,4}[-/年]\d{1,2}([-/月]|\s*$)|\d{1,4}\.\d\d?\.(\d\d|\d{4})\b|\d\d?:\d\d|(\d\d?[-/ ])?\p{L}{3,9}[-/.,\s]+\d{1,2}\b.*\d\d|\d\d?[-/ ]\p{L}{3,9}[-/.,\s]+\d\d)/u;

const words = (list: string, chinese: string): RegExp => new RegExp(`(^| )(${list})( |$)|${chinese}`);
const NAMED: readonly [Kind, RegExp][] = [
  [
    "identifier",
    words(
      "ids?|uuid|guid|sku|isbn|ean|upc|iban|ssn|zip|zipcode|postcode|postal|plz|phone|telephone|tel|fax|e ?mail|url|ip|(user|order|customer)id|(key|code|no|nr|num|number|#|ref|account|mobile|serial|index)$",
      "(号|码|编码|邮编|电话|手机|邮箱|身份证)$",
    ),
  ],
  ["date", words("date|datetime|timestamp|birthday|dob|(at|on|year)$", "(日期|年份|生日)$")],
  [
    "text",
    words(
      "(name|surname|username|title|subject|summary|comments?|notes?|remarks?|description|address|message|text|feedback|review)$",
      "(姓名|名称|标题|备注|描述|说明|地址|评论|内容)$",
    ),
  ],
];

export interface Column {
  name: string;
  /** The name, made unique and never empty. */
  label: string;
  kind: Kind;
  /** In the source, and among the rows that are kept. */
  missingBefore: number;
  missing: number;
  isEmpty: boolean;
  /** The spellings of an empty cell that the column has, beside blanks. */
  gaps: string[];
  /** For numbers: those marks that fit every cell. */
  marks: DecimalMark[];
  mostCommon?: string;
}

/** Gathers what a column's cells show of its kind, in bounded memory. */
export class ColumnTally {
  readonly #userGaps: readonly string[];
  readonly #missing = { blank: 0, blankDropped: 0, word: 0, wordDropped: 0 };
  readonly #gapWords = new Set<string>();
  #counts: Map<string, number> | undefined = new Map();
  #marks: DecimalMark[] = [".", ","];
  #values = 0;
  #dates = 0;
  #hasCodes = false;
  #last = 0;
  /** How often a value was one more than the last. A column that ever repeats or falls is no running count. */
  #steps = 0;

  constructor(userGaps: readonly string[]) {
    this.#userGaps = userGaps;
  }

  add(cell: string, isKept: boolean): void {
    const text = cell.trim();
    if (text === "" || this.#userGaps.includes(text)) {
      this.#missing[isKept ? "blank" : "blankDropped"]++;
      return;
    }
    const numeric = this.#marks.length > 0;
    const plain = numeric && /^[1-9]\d{0,13}$/.test(text);
    const isGapWord = numeric && !plain && NO_NUMBER.test(text);
    if (isGapWord) {
      this.#missing[isKept ? "word" : "wordDropped"]++;
      this.#gapWords.add(text);
    }
    if (!isKept) return;
    this.#count(cell);
    if (isGapWord) return;
    if (this.#values++ < MOST_CATEGORIES && DATE.test(text)) this.#dates++;
    if (plain) {
      const rise = Number(text) - this.#last;
      this.#steps += rise <= 0 ? Number.NEGATIVE_INFINITY : Number(rise === 1);
      this.#last = Number(text);
    } else if (numeric) {
      this.#hasCodes ||= CODE.test(text);
      this.#marks = this.#marks.filter((mark) => isNumber(text, mark));
    }
  }

  finish(name: string, label: string, stated: Kind | undefined): Column {
    const [mostCommon, times = 0] = [...(this.#counts ?? [])].reduce<[string, number] | []>(
      (best, entry) => (entry[1] > (best[1] ?? 0) ? entry : best),
      [],
    );
    const kind = stated ?? this.#kind(name, times);
    const { blank, blankDropped, word, wordDropped } = this.#missing;
    const withWords = kind === "number";
    const missing = blank + (withWords ? word : 0);
    return {
      name,
      label,
      kind,
      missing,
      isEmpty: this.#values + word === 0,
      missingBefore: missing + blankDropped + (withWords ? wordDropped : 0),
      gaps: [...this.#userGaps, ...(withWords ? this.#gapWords : [])],
      marks: this.#marks,
      ...(kind === "category" && mostCommon !== undefined && { mostCommon }),
    };
  }

  #count(cell: string): void {
    const counts = this.#counts;
    if (!counts) return;
    const times = counts.get(cell);
    // A cell is a slice of the text around it, and would keep all of that in memory.
    counts.set(times ? cell : structuredClone(cell), (times ?? 0) + 1);
    if (counts.size > MOST_CATEGORIES || cell.length > LONGEST_CATEGORY) this.#counts = undefined;
  }

  /** When in doubt it gives a kind that is never filled. */
  #kind(name: string, mostTimes: number): Kind {
    const spoken = name
      .replace(/([a-z])([A-Z])/g, "$1 $2")
      .toLowerCase()
      .replace(/[\s_.\-()]+/g, " ")
      .trim();
    const numeric = this.#values > 0 && this.#marks.length > 0;
    const [named] = NAMED.find(([, pattern]) => pattern.test(spoken)) ?? [];
    if (named && !(named === "text" && numeric)) return named;
    if (numeric)
      return this.#hasCodes || (this.#steps >= 7 && this.#steps > this.#values * 0.8) ? "identifier" : "number";
    if (this.#dates * 2 > Math.min(this.#values, MOST_CATEGORIES)) return "date";

    const values = [...(this.#counts?.keys() ?? [])];
    const share = (pattern: RegExp): number => values.filter((value) => pattern.test(value)).length / values.length;
    if (this.#hasCodes || share(/^\s*(\S*\d{3}\S*|\S+@\S+|\+?[\d ()-]{7,})\s*$/) > 0.5) return "identifier";
    const repeats = mostTimes > 1 && values.length <= 2 + this.#values * (this.#values < 40 ? 0.6 : 0.25);
    const isProse = share(/(\S+\s+){4}\S|[。！？，]|\S{3}[.!?]\s*$|\p{sc=Han}{13}/u) > 0.3;
    return repeats && !isProse && share(/^\s*[-+]?[\d.,]+\s*$/) <= 0.5 ? "category" : "text";
  }
}

export const isMissing = (cell: string, { gaps }: Column): boolean => {
  const text = cell.trim();
  return text === "" || gaps.includes(text);
};
