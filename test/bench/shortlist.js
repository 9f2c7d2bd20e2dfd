// A shortlist among 10,000 skills, beside MiniSearch. Usage: npm run bench -- shortlist DIR (as for recall).
import { join } from "node:path";
import MiniSearch from "minisearch";
import { createShortlister } from "skillwright/routing";
import { readSet, SETS } from "./routing-sets.js";

const [dir, size = 10_000] = process.argv.slice(2);
const sets = Object.keys(SETS).map((set) => readSet(join(dir, set)));
const pool = sets.flatMap((set) => set.skills);
// The sets have 4,641 skills between them, so they are repeated under other names.
const skills = Array.from({ length: Number(size) }, (_, id) => ({
  ...pool[id % pool.length],
  id,
  name: `${pool[id % pool.length].name}_${id}`,
}));
const requests = sets.flatMap((set) => set.queries.slice(0, 200).map(({ query }) => query));

const contenders = {
  skillwright() {
    const shortlister = createShortlister(skills);
    return (request) => shortlister.shortlist(request, 10);
  },
  // Its defaults, which are its fastest setting: no prefix and no fuzzy search.
  minisearch() {
    const index = new MiniSearch({ fields: ["name", "description", "category", "examples"] });
    index.addAll(skills);
    return (request) => index.search(request).slice(0, 10);
  },
};

const timed = (work) => {
  const began = performance.now();
  return [work(), performance.now() - began];
};
const rows = Object.entries(contenders).map(([name, build]) => {
  const [search, buildMs] = timed(build);
  for (const request of requests.slice(0, 100)) search(request);
  const times = requests.map((request) => timed(() => search(request))[1]).sort((a, b) => a - b);
  const at = (share) => Number(times[Math.floor(times.length * share)].toFixed(3));
  return { name, buildMs: Math.round(buildMs), p50Ms: at(0.5), p95Ms: at(0.95) };
});
console.table(rows);
console.log(`At p95, ${(rows[1].p95Ms / rows[0].p95Ms).toFixed(1)} times as fast as MiniSearch.`);
