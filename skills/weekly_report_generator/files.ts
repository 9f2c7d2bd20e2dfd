import { lstat, mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { SkillError } from "skillwright";
import type { Report } from "./render.js";

const MOST_VERSIONS = 10_000;

export const fileNameOf = ({ view }: Report): string => `weekly-report-${view.week}`;

/**
 * Writes both files, and never over another. The same report again keeps its files, so a retry adds
 * none; a different one for the same week gets the next free name, ending in -2, -3 and so on.
 */
export async function writeReport(report: Report, folder: string): Promise<{ htmlFile: string; markdownFile: string }> {
  try {
    await mkdir(folder, { recursive: true });
    for (let version = 1; version <= MOST_VERSIONS; version++) {
      const base = join(folder, fileNameOf(report) + (version === 1 ? "" : `-${version}`));
      const [htmlFile, markdownFile] = [`${base}.html`, `${base}.md`];
      if ((await holds(markdownFile, report.markdown)) === false) continue;
      if ((await claim(htmlFile, report.html)) && (await claim(markdownFile, report.markdown)))
        return { htmlFile, markdownFile };
    }
    throw new Error(`it has ${MOST_VERSIONS} reports for this week`);
  } catch (cause) {
    const problem = `The report cannot be written to ${folder}: ${(cause as Error).message}`;
    throw new SkillError("report_not_written", `${problem}. Set \`outDir\` to another folder.`, { cause });
  }
}

/** Whether the file has exactly this text, or undefined if there is none. */
async function holds(path: string, text: string): Promise<boolean | undefined> {
  const stats = await lstat(path).catch(() => undefined);
  return stats?.isFile() && stats.size === Buffer.byteLength(text) && Buffer.from(text).equals(await readFile(path));
}

async function claim(path: string, text: string): Promise<boolean> {
  try {
    await writeFile(path, text, { flag: "wx" });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    return (await holds(path, text)) === true;
  }
}
