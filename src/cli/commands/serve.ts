import { statSync } from "node:fs";
import { type Command, InvalidArgumentError, Option } from "commander";
import { createLogger } from "../../telemetry/logs.js";
import { print, tell } from "../output.js";
import { untilSignal, withRuntime } from "../runtime.js";
import { wholeNumber } from "../values.js";

interface ServeFlags {
  port: number;
  host: string;
  allow?: string[];
  allowHost?: string[];
  maxBody?: number;
  worker: boolean;
}

interface McpFlags {
  allow?: string[];
  profile?: string;
  maxTools?: number;
  protocolFd?: number;
}

export function addServeCommands(program: Command): void {
  const allow = (): Option =>
    new Option("--allow <folder>", "a folder that callers' runs may read and write (repeatable)").argParser(addFolder);
  program
    .command("serve")
    .description("start the console, the HTTP API and a worker")
    .option("--port <port>", "0 takes any free port", portNumber, 4680)
    .option("--host <address>", "the address to listen on", "127.0.0.1")
    .addOption(allow())
    .option("--allow-host <name>", "another name that it is reached by (repeatable)", add)
    .option("--max-body <bytes>", "the largest request body (default: 4 MiB)", wholeNumber)
    .option("--no-worker", "leave queued runs and schedules to other workers")
    .addHelpText("after", "\nThe token is SKILLWRIGHT_TOKEN. Without it, one is made and printed as a link.")
    .action(serve);
  program
    .command("mcp")
    .description("offer the skills as MCP tools, on standard input and output")
    .option("--profile <name>", "offer only this profile's skills")
    .addOption(allow())
    .option("--max-tools <count>", "with more skills than this, offer search and run (default: 30)", wholeNumber)
    .addOption(new Option("--protocol-fd <fd>").argParser(wholeNumber).hideHelp())
    .action(mcp);
}

async function serve({ port, host, allow: folders, allowHost = [], maxBody, worker }: ServeFlags): Promise<void> {
  const signalled = untilSignal();
  const [{ createHandler }, { listen }, { randomBytes }, logger] = await Promise.all([
    import("../../server/handler.js"),
    import("../../server/listen.js"),
    import("node:crypto"),
    createLogger(process.env.SKILLWRIGHT_LOG ?? "warn"),
  ]);
  const given = process.env.SKILLWRIGHT_TOKEN;
  const token = given || randomBytes(24).toString("base64url");
  // The runtime keeps its environment's secrets out of rows and logs.
  process.env.SKILLWRIGHT_TOKEN = token;
  const name = ["0.0.0.0", "::"].includes(host) ? "localhost" : host.includes(":") ? `[${host}]` : host;

  await withRuntime(
    async (runtime) => {
      // A broken store or catalogue should stop the command, not each request.
      await runtime.listSkills();
      const handlerFor = (taken: number): ReturnType<typeof createHandler> => {
        // With its port, the name doesn't make another port's pages trusted.
        const hosts = [new URL(`http://${name}:${taken}`).host, ...allowHost];
        return createHandler(runtime, { token, folders, hosts, maxBodyBytes: maxBody, logger });
      };
      const listener = await listen(handlerFor, host, port);
      if (worker) await runtime.startWorker();
      print(`http://${name}:${listener.port}/${given ? "" : `?token=${token}`}`);
      tell(given ? "Sign in with SKILLWRIGHT_TOKEN." : "Open the link to sign in. Its token is also the API's.");
      tell(folders ? `Runs may use: ${folders.join(", ")}` : "Runs may use no folder. Allow one with --allow FOLDER.");
      await signalled;
      await listener.close(() => runtime.close());
    },
    { logger },
  );
}

async function mcp({ protocolFd, allow: folders, ...options }: McpFlags): Promise<void> {
  const signalled = untilSignal();
  if (protocolFd === undefined) return (await import("../../server/mcp/relay.js")).relayToChild(signalled);
  const { serveMcp } = await import("../../server/mcp/stdio.js");
  const logger = await createLogger(process.env.SKILLWRIGHT_LOG ?? "warn");
  await withRuntime((runtime) => serveMcp(runtime, protocolFd, signalled, { ...options, folders, logger }), { logger });
}

const add = (value: string, earlier: string[] = []): string[] => [...earlier, value];

function addFolder(folder: string, earlier?: string[]): string[] {
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return add(folder, earlier);
  throw new InvalidArgumentError("There is no such folder.");
}

function portNumber(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) < 2 ** 16) return Number(text);
  throw new InvalidArgumentError("It must be a number from 0 to 65535.");
}
