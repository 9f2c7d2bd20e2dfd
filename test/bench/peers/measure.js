// One measurement of one contender, in a process of its own. It prints a line of JSON.
const [contender, measure, store] = process.argv.slice(2);
const { run, close } = await (await import(`./${contender}.js`)).open(store);

let started = 0;
async function runOnce() {
  const id = started++;
  const output = await run({ id });
  if (output?.id !== id + 5) throw new Error(`${contender} gave a wrong result: ${JSON.stringify(output)}`);
}

/** Keeps `lanes` runs going for a time, and gives each run's duration. */
async function load(lanes, milliseconds) {
  const durations = [];
  const began = performance.now();
  const lane = async () => {
    for (let from = performance.now(); from < began + milliseconds; from = performance.now()) {
      await runOnce();
      durations.push(performance.now() - from);
    }
  };
  await Promise.all(Array.from({ length: lanes }, lane));
  return { durations, seconds: (performance.now() - began) / 1000 };
}

const peakMegabytes = () => process.resourceUsage().maxRSS / 1024;

const measures = {
  async concurrent() {
    // The heap grows with the work done, so memory is read after equal work as well as after equal time.
    const warmUp = async () => {
      while (started < 2000) await runOnce();
    };
    await Promise.all(Array.from({ length: 64 }, warmUp));
    const equalWorkMegabytes = peakMegabytes();
    const { durations, seconds } = await load(64, 4000);
    return { runsPerSecond: durations.length / seconds, equalWorkMegabytes, equalTimeMegabytes: peakMegabytes() };
  },
  async serial() {
    await load(1, 2000);
    const { durations } = await load(1, 2000);
    return { medianMs: durations.sort((a, b) => a - b)[durations.length >> 1] };
  },
  first: async () => ({ firstResultMs: performance.now() }),
  async stored() {
    while (started < 30) await runOnce();
    return { runs: started };
  },
};

await runOnce();
const result = await measures[measure]();
await close();
process.stdout.write(`\n${JSON.stringify(result)}\n`, () => process.exit());
