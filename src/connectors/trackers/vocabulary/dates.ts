/** Month names come from the platform's own data for these languages. An earlier one wins a shared abbreviation. */
export const MONTH_LANGUAGES = "fr es pt de it nl pl ru uk tr cs sv da nb ro hu ca id zh".split(" ");

/** English, which most exports use, and spellings that older Java versions give Jira. January comes first. */
export const MONTHS = [
  "Jan, January",
  "Feb, February",
  "Mar, March, Mrz",
  "Apr, April",
  "May",
  "Jun, June",
  "Jul, July",
  "Aug, August",
  "Sep, Sept, September",
  "Oct, October",
  "Nov, November",
  "Dec, December",
];

export const BEFORE_NOON = [
  "a\\.?\\s?m\\.?",
  "上午",
  "午前",
  "오전",
  "vorm\\.",
  "vormittags",
  "przed południem",
  "утра",
];
export const AFTER_NOON = [
  "p\\.?\\s?m\\.?",
  "下午",
  "午後",
  "오후",
  "nachm\\.",
  "nachmittags",
  "po południu",
  "вечера",
];

/** Hours ahead of UTC. Abbreviations with several meanings, such as CST and IST, are refused instead. */
export const ZONE_NAMES: Record<string, number> = {
  Z: 0,
  UTC: 0,
  GMT: 0,
  CET: 1,
  CEST: 2,
  JST: 9,
  KST: 9,
  EST: -5,
  EDT: -4,
  MST: -7,
  MDT: -6,
  PST: -8,
  PDT: -7,
};
