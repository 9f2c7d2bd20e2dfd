// Recall of the shortlist. Usage: npm run bench -- recall DIR, where DIR has one folder for each set.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { createShortlister } from "skillwright/routing";
import { readSet, recall, SETS } from "./routing-sets.js";

const [dir] = process.argv.slice(2);
console.table(
  readdirSync(dir).map((set) => {
    const { skills, queries } = readSet(join(dir, set));
    const shortlister = createShortlister(skills);
    const k = SETS[set] ?? 10;
    const of = (keep) => Number(recall(shortlister, queries.filter(keep), k).toFixed(2));
    const halves = { "even (tuned on)": of((_, at) => at % 2 === 0), "odd (held out)": of((_, at) => at % 2 === 1) };
    return { set, k, skills: skills.length, requests: queries.length, recall: of(() => true), ...halves };
  }),
);
