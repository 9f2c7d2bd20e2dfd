import { posix } from "node:path";
import type { IFileSystem } from "just-bash";

const LOCAL_REQUIRE = /\brequire\(\s*["'](\.[^"']*)["']\s*\)/g;

const LOADER = `
const loaded = {};
const load = (file) => {
  if (loaded[file]) return loaded[file].exports;
  const module = (loaded[file] = { exports: {} });
  const { links, folder, body } = modules[file];
  const localRequire = (name) => (links[name] ? load(links[name]) : require(name));
  localRequire.main = Object.values(loaded)[0];
  body(module.exports, localRequire, module, file, folder);
  return module.exports;
};`;

/** The program that does what `node ...args` would. just-bash alone has no local require() or process.exitCode. */
export async function nodeProgram([first = "", ...rest]: string[], fs: IFileSystem, cwd: string): Promise<string> {
  const inline = first === "-e";
  if (!inline && (first === "" || first.startsWith("-"))) throw new Error("this node takes only a file, or -e CODE");
  const file = posix.resolve(cwd, inline ? "[eval]" : first);
  const source = inline ? (rest.shift() ?? "") : await fs.readFile(file);
  const isModule = file.endsWith(".mjs") || (!inline && /^(import|export)[\s{*]/m.test(source));
  return [
    `process.argv = ${JSON.stringify(["node", ...(inline ? [] : [file]), ...rest])};`,
    isModule ? `await import(${JSON.stringify(file)});` : await bundle(file, source, fs),
    // An async main() gets the chance to set the code. There are no timers to wait for.
    "for (let turn = 0; turn < 1000; turn++) await null;",
    "if (process.exitCode) process.exit(process.exitCode);",
  ].join("\n");
}

async function bundle(entry: string, entrySource: string, fs: IFileSystem): Promise<string> {
  const sources = new Map([[entry, entrySource]]);
  const modules: string[] = [];
  for (const [file, source] of sources) {
    const folder = posix.dirname(file);
    const links: Record<string, string> = {};
    for (const [, name = ""] of source.matchAll(LOCAL_REQUIRE)) {
      const found = await locate(posix.resolve(folder, name), fs);
      if (!found) continue;
      links[name] = found;
      if (!sources.has(found)) sources.set(found, await fs.readFile(found));
    }
    const code = file.endsWith(".json") ? `module.exports = ${source}` : source.replace(/^#!.*/, "");
    const body = `body(exports, require, module, __filename, __dirname) {${code}\n}`;
    modules.push(`${JSON.stringify(file)}: { ...${JSON.stringify({ links, folder })}, ${body} }`);
  }
  return `const modules = {${modules.join(",\n")}};${LOADER}\nload(${JSON.stringify(entry)});`;
}

async function locate(base: string, fs: IFileSystem): Promise<string | undefined> {
  for (const file of [base, `${base}.js`, `${base}.json`, `${base}/index.js`]) {
    if ((await fs.exists(file)) && (await fs.stat(file)).isFile) return file;
  }
  return undefined;
}
