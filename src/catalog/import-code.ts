import { existsSync, readFileSync, realpathSync } from "node:fs";
import Module, { type ResolveFnOutput } from "node:module";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { unmarked } from "./share-javascript.js";

type Import = (file: string) => unknown;
type Resolve = (specifier: string, context: object) => ResolveFnOutput;
/** Node 20 lacks it, and so do its types. */
type RegisterHooks = (hooks: { resolve(specifier: string, context: object, next: Resolve): ResolveFnOutput }) => void;

const esmImports = new Map<string, Promise<Import>>();
let commonJsImport: Promise<Import> | undefined;

/** A file's default export. TypeScript goes through tsx, in a namespace, so the host's own imports are left alone. */
export async function importDefault(file: string, projectDir: string): Promise<unknown> {
  const exported = (await (await importerFor(file, projectDir))(file)) as { default?: { default?: unknown } };
  // What a compiler made into CommonJS has its default export one level down.
  return exported.default?.default ?? exported.default ?? (typeof exported === "function" ? exported : undefined);
}

function importerFor(file: string, projectDir: string): Import | Promise<Import> {
  // Under a host that runs on tsx, a namespace would give the skill second copies of the host's modules.
  const hostHasTsx = /(^|[\s=/\\])tsx($|[\s/\\])/.test([...process.execArgv, process.env.NODE_OPTIONS].join(" "));
  if (!file.endsWith("ts") || hostHasTsx) return (path) => import(pathToFileURL(path).href);
  if (file.endsWith(".cts") || (file.endsWith(".ts") && !isEsmFolder(dirname(realpathSync(file))))) {
    commonJsImport ??= registerCommonJs();
    return commonJsImport;
  }
  const importer = esmImports.get(projectDir) ?? registerEsm(projectDir, `skillwright-${esmImports.size}`);
  esmImports.set(projectDir, importer);
  return importer;
}

async function registerEsm(projectDir: string, namespace: string): Promise<Import> {
  const { register } = await import("tsx/esm/api");
  const tsconfig = join(projectDir, "tsconfig.json");
  const scope = register({ namespace, tsconfig: existsSync(tsconfig) && tsconfig });
  // Our hook must see tsx's result, and tsx uses the synchronous kind where it can, which wraps the other.
  const { registerHooks } = Module as { registerHooks?: RegisterHooks };
  if (registerHooks) registerHooks({ resolve: (specifier, context, next) => unmarked(next(specifier, context)) });
  else Module.register("./share-javascript.js", import.meta.url);
  return (file) => scope.import(pathToFileURL(file).href, import.meta.url);
}

async function registerCommonJs(): Promise<Import> {
  const { register } = await import("tsx/cjs/api");
  const scope = register({ namespace: "skillwright" });
  return (file) => scope.require(file, file);
}

function isEsmFolder(dir: string): boolean {
  const manifest = join(dir, "package.json");
  if (existsSync(manifest)) return JSON.parse(new TextDecoder().decode(readFileSync(manifest))).type === "module";
  return dir !== dirname(dir) && isEsmFolder(dirname(dir));
}
