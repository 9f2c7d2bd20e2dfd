import { Socket } from "node:net";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import type { AnyRuntime } from "../callers.js";
import { type McpOptions, mcpServerFactory } from "./server.js";

/** Serves MCP on a file descriptor until the client hangs up or `stopped` resolves. */
export async function serveMcp(
  runtime: AnyRuntime,
  fd: number,
  stopped: Promise<unknown>,
  options: McpOptions,
): Promise<void> {
  const factory = await mcpServerFactory(runtime, options);
  const pipe = new Socket({ fd });
  const hungUp = new Promise((resolve) => pipe.once("close", resolve));
  const served = serveStdio(factory, {
    transport: new StdioServerTransport(pipe, pipe),
    onerror: (error) => options.logger.warn(error.message),
  });
  await Promise.race([hungUp, stopped]);
  await served.close();
}
